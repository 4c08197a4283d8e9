// Package git runs git for jig, and runs nothing that a repository configures.
// Hooks, monitors, diff and merge helpers are always off. A command that only reads
// also has no network and no untrusted filter, so it works in any repository, and
// it never takes index.lock. A checkout needs the network and filters, so it is
// refused until the user has trusted the programs that the repository names.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/models"
)

const (
	// listLimit bounds output that is useless if it is cut.
	listLimit       = 1 << 30
	checkoutTimeout = 30 * time.Minute
	remoteProtocols = "git:http:https:ssh"
)

// Client is safe for concurrent use.
type Client struct {
	run     proc.Runner
	trusted func(models.Repo, models.Program) bool

	mu sync.Mutex
	// The caches are keyed by a worktree's git directory.
	listings map[string]listing
	heads    map[string]models.Commit
	flags    map[string]indexFlags
}

// New returns a client that asks trusted before a repository's program may run.
func New(run proc.Runner, trusted func(models.Repo, models.Program) bool) *Client {
	return &Client{run: run, trusted: trusted, listings: map[string]listing{}, heads: map[string]models.Commit{}, flags: map[string]indexFlags{}}
}

// Handle runs git in one worktree, under the config that it had when it was
// opened. Open one for each job, and do not keep it.
type Handle struct {
	Location
	Settings Settings

	client    *Client
	off       []Setting
	untrusted []models.Program
	// index, if set, stands in for the worktree's. ownIndex is set for a lasting copy, which git may keep up to date.
	index    string
	ownIndex bool
	// objects holds the variables that point git at other object folders, and folders lists those.
	objects, folders []string
}

// Open returns a handle on the worktree that holds dir.
func (c *Client) Open(ctx context.Context, dir string) (*Handle, error) {
	loc, err := Locate(dir)
	if err != nil {
		return nil, err
	}
	return c.At(ctx, loc)
}

// At returns a handle on exactly loc: git looks for no other repository.
func (c *Client) At(ctx context.Context, loc Location) (*Handle, error) {
	h := &Handle{Location: loc, client: c}
	var err error
	if h.Settings, err = c.settings(ctx, h); err != nil {
		return nil, err
	}
	h.off, h.untrusted = audit(h.Settings, func(p models.Program) bool { return c.trusted != nil && c.trusted(loc.Repo, p) })
	return h, nil
}

// Cmd is one run of git, at the top of the worktree.
//
// A command that compares the working tree must pass --ignore-submodules=dirty,
// or git runs inside submodules under config that nobody has audited.
type Cmd struct {
	Args  []string
	Stdin []byte
	// Input, if set, is read in place of Stdin, and may take as long as a checkout.
	Input io.Reader
	// Stdout, if set, receives the output in place of the Result.
	Stdout io.Writer
	// Limit, if set, cuts the output there. Otherwise cut output is an error.
	Limit int
	// Checkout allows the network, which LFS and partial clones need to write
	// files. It fails with *UntrustedError while anything is untrusted.
	Checkout bool
	// RemoteOnly keeps a checkout from cloning this machine's own repositories.
	RemoteOnly bool
}

// Run runs git. A non-zero exit gives a *proc.ExitError beside the Result.
func (h *Handle) Run(ctx context.Context, c Cmd) (proc.Result, error) {
	cmd := proc.Cmd{
		Argv:     []string{"git", "--no-pager", "--git-dir=" + h.GitDir},
		Dir:      cmp.Or(h.Root, h.GitDir),
		Stdout:   c.Stdout,
		Limit:    cmp.Or(c.Limit, listLimit),
		Distrust: []string{cmp.Or(h.Root, h.GitDir)},
	}
	if h.Root != "" {
		cmd.Argv = append(cmd.Argv, "--work-tree="+h.Root)
	}
	cmd.Env = append(environment(cmd.Dir, c.Checkout), h.objects...)
	if c.Checkout && c.RemoteOnly {
		cmd.Env = append(proc.Without(cmd.Env, "GIT_ALLOW_PROTOCOL"), "GIT_ALLOW_PROTOCOL="+remoteProtocols)
	}
	for _, setting := range alwaysOff {
		cmd.Argv = append(cmd.Argv, "-c", setting)
	}
	// -c would cut a key at an "=" in a name that the repository chose.
	for i, setting := range append(h.filtersAtHome(), h.off...) {
		name := fmt.Sprint("JIG_GIT_VALUE_", i)
		cmd.Argv = append(cmd.Argv, "--config-env="+setting.Key+"="+name)
		cmd.Env = append(cmd.Env, name+"="+setting.Value)
	}
	cmd.Argv = append(cmd.Argv, c.Args...)
	if h.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+h.index)
	}
	if h.ownIndex {
		cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=1")
	}
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	if c.Input != nil {
		cmd.Stdin, cmd.Timeout = c.Input, checkoutTimeout
	}
	if c.Checkout {
		if err := h.Trusted(); err != nil {
			return proc.Result{}, err
		}
		cmd.Timeout = checkoutTimeout
	}
	res, err := h.client.run(ctx, cmd)
	switch {
	case errors.Is(err, proc.ErrNotFound):
		err = fmt.Errorf("%w; install git and put it on PATH", err)
	case err == nil && res.Truncated && c.Limit == 0:
		err = fmt.Errorf("git %s printed more than jig can hold", c.Args[0])
	}
	return res, err
}

// Text runs git and returns its output without the final newline.
func (h *Handle) Text(ctx context.Context, args ...string) (string, error) {
	res, err := h.Run(ctx, Cmd{Args: args})
	return res.Text(), err
}

// Feed is Text with input.
func (h *Handle) Feed(ctx context.Context, input string, args ...string) (string, error) {
	res, err := h.Run(ctx, Cmd{Args: args, Stdin: []byte(input)})
	return res.Text(), err
}

// environment returns all that git gets to see when it runs in dir.
func environment(dir string, network bool) []string {
	names := []string{"GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL", "GIT_EXEC_PATH"}
	protocols := "none"
	if network {
		protocols = "file:" + remoteProtocols
		names = append(names, "SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_LFS_SKIP_SMUDGE",
			"GIT_SSL_CAINFO", "SSL_CERT_FILE", "SSL_CERT_DIR", "DBUS_SESSION_BUS_ADDRESS",
			"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST", "GH_CONFIG_DIR",
			"HTTPS_PROXY", "https_proxy", "http_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy")
	}
	// git finds git-lfs and ssh by itself, so the worktree must not supply them.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool {
		return !filepath.IsAbs(entry) || fspath.Within(fspath.Real(entry), dir)
	})
	return append(proc.Without(proc.BaseEnv(names...), "PATH", "LC_ALL"),
		"PATH="+strings.Join(path, string(filepath.ListSeparator)), "LC_ALL=C", "GIT_ALLOW_PROTOCOL="+protocols,
		"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GIT_EDITOR=false", "GIT_SEQUENCE_EDITOR=false",
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1")
}

// SaidNo reports whether git answered a question with exit code 1.
func SaidNo(err error) bool {
	var exit *proc.ExitError
	return errors.As(err, &exit) && exit.Code == 1
}

// Records splits output whose records each end in NUL.
func Records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
