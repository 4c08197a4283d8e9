package git

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/sys/proc"
)

const cloneTimeout = 5 * time.Minute

// Clone checks out the newest commit at an address into a new folder. It runs no
// hook, fetches no submodule, and takes only a protocol that proves the host.
func Clone(ctx context.Context, address, to string) error {
	parent := filepath.Dir(to)
	argv := []string{"git", "--no-pager"}
	for _, setting := range alwaysOff {
		argv = append(argv, "-c", setting)
	}
	argv = append(argv, "clone", "--quiet", "--depth=1", "--no-tags", "--no-local", "--no-recurse-submodules", "--template=", "--", address, to)
	env := append(proc.Without(environment(parent, true), "GIT_ALLOW_PROTOCOL"), "GIT_ALLOW_PROTOCOL=file:https:ssh")
	_, err := proc.Run(ctx, proc.Cmd{Argv: argv, Dir: parent, Env: env, Timeout: cloneTimeout})
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	said := err.Error()
	if u, bad := url.Parse(address); bad == nil && u.User != nil {
		said = strings.ReplaceAll(said, u.User.String()+"@", "")
	}
	return fmt.Errorf("%s\nCheck the address, which must be https or ssh, and that `git ls-remote` reaches it without a prompt", said)
}

// Origin returns the address of a repository's origin as host:owner/repo, or ""
// if it has none on a host. Like Locate, it starts no program.
func Origin(checkout string) string {
	gitDir := filepath.Join(checkout, ".git")
	urls := readSettings(filepath.Join(gitDir, "config")).All("remote.origin.url")
	if urls == nil {
		// Its git directory may be elsewhere, or it may be bare.
		at, err := Locate(checkout)
		urls = readSettings(filepath.Join(at.Repo.GitDir, "config")).All("remote.origin.url")
		if err != nil || urls == nil {
			return ""
		}
	}
	// git fetches from the first.
	host, path, _ := strings.Cut(urls[0], ":")
	if rest, isURL := strings.CutPrefix(path, "//"); isURL {
		host, path, _ = strings.Cut(rest, "/")
		host = (&url.URL{Host: host[strings.LastIndexByte(host, '@')+1:]}).Hostname()
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if host == "" || path == "" || strings.Contains(host, "/") {
		return ""
	}
	return host + ":" + strings.TrimSuffix(strings.Trim(path, "/"), ".git")
}
