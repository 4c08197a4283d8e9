package git

import (
	"context"
	"os"
	"slices"
	"strings"

	"jig/engine/sys/proc"
	"jig/models"
)

// NewCommit describes a commit that the person makes.
type NewCommit struct {
	Tree    string
	Parents []string
	Message string
	// Author is the person, unless it is set.
	Author Author
	// Sign signs it with the person's key. A passphrase is asked for in this
	// process's terminal only with Prompt; a window of its own can always open.
	Sign, Prompt bool
}

// Author says who wrote a commit, and when, in git's raw format.
type Author struct{ Name, Email, Date string }

// Signs reports whether the person has git sign every commit.
func (s Settings) Signs() bool { return s.Bool("commit.gpgsign") }

// Commit stores a commit. It runs no hook and moves no ref.
func (h *Handle) Commit(ctx context.Context, c NewCommit) (string, error) {
	args, env := []string{"-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--no-gpg-sign", c.Tree}, identity()
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	if c.Author != (Author{}) {
		env = append(env, "GIT_AUTHOR_NAME="+c.Author.Name, "GIT_AUTHOR_EMAIL="+c.Author.Email, "GIT_AUTHOR_DATE=@"+c.Author.Date)
	}
	if c.Sign {
		if programs := h.UntrustedSigners(); programs != nil {
			return "", &UntrustedError{programs}
		}
		args, env = append(args, "--gpg-sign"), append(env, inherited("GNUPGHOME", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "SSH_ASKPASS", "SSH_ASKPASS_REQUIRE")...)
		if c.Prompt {
			env = append(env, inherited("GPG_TTY", "TERM")...)
		}
	}
	// A checkout has the key agent's socket, and time for a person to answer.
	res, err := h.withEnv(env).Run(ctx, Cmd{Args: args, Stdin: []byte(strings.TrimRight(c.Message, "\n") + "\n"), Checkout: c.Sign})
	return res.Text(), err
}

// Committer returns the address under which the person commits.
func (h *Handle) Committer(ctx context.Context) (email string, err error) {
	ident, err := h.withEnv(identity()).Text(ctx, "var", "GIT_COMMITTER_IDENT")
	_, email, _ = strings.Cut(ident, "<")
	email, _, _ = strings.Cut(email, ">")
	return email, err
}

// UntrustedSigners lists the programs that the repository's own config names for
// signing, and that the user has yet to trust. It is empty while commits are not signed.
func (h *Handle) UntrustedSigners() (programs []models.Program) {
	for _, s := range h.Settings {
		section, _, name := splitKey(s.Key)
		if !s.fromRepo || section != "gpg" || name != "program" && name != "defaultkeycommand" || !h.Settings.Signs() {
			continue
		}
		p := models.Program{File: s.file, Key: s.Key, Text: s.Value}
		if !slices.Contains(programs, p) && (h.client.trusted == nil || !h.client.trusted(h.Repo, p)) {
			programs = append(programs, p)
		}
	}
	return programs
}

// MoveBranch sets a branch to a commit, if it is still at from; an empty from makes it.
// git inherits the open file held, so a lock on that lasts for as long as the
// branch can still move, even if this process is killed.
func (h *Handle) MoveBranch(ctx context.Context, branch, from, to, why string, held *os.File) error {
	h = h.withEnv(identity()).adjusted(func(c *proc.Cmd) {
		if held != nil {
			c.Stdin = held
		}
	})
	_, err := h.Text(ctx, "update-ref", "--create-reflog", "-m", why, "--", branch, to, from)
	return err
}

func identity() []string {
	return inherited("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL")
}

func inherited(names ...string) (env []string) {
	for _, name := range names {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (h *Handle) withEnv(env []string) *Handle {
	return h.adjusted(func(c *proc.Cmd) { c.Env = append(c.Env, env...) })
}

// adjusted returns a handle that changes each command just before it runs.
func (h *Handle) adjusted(change func(*proc.Cmd)) *Handle {
	copied := *h
	copied.client = New(func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		change(&c)
		return h.client.run(ctx, c)
	}, h.client.trusted)
	return &copied
}
