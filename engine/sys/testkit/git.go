package testkit

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/proc"
)

// Git runs git in dir, blind to this machine's config, and returns its output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	res, err := proc.Run(context.Background(), proc.Cmd{
		Argv: append([]string{Need(t, "git", "install git")}, args...),
		Dir:  dir,
		Env: []string{
			// Not /dev/null itself: as root, `git config --global` would rename a file over it.
			"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null/none",
			"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
			"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
		},
	})
	if err != nil {
		t.Fatalf("git %q in %s: %v", args, dir, err)
	}
	return res.Text()
}

// Repo makes a repository at dir with one commit on main, and returns dir.
func Repo(t testing.TB, dir string) string {
	t.Helper()
	Must(t, os.MkdirAll(dir, 0o755))
	Git(t, dir, "init", "-q", "-b", "main")
	Commit(t, dir, "README.md", "hello\n", "Start")
	return dir
}

// Remote gives the repository a bare origin beside it, and returns its path.
func Remote(t testing.TB, repo string) string {
	t.Helper()
	remote := repo + "-origin.git"
	branch := Git(t, repo, "branch", "--show-current")
	Git(t, repo, "init", "-q", "--bare", "-b", branch, remote)
	Git(t, repo, "remote", "add", "origin", remote)
	Git(t, repo, "push", "-q", "-u", "origin", branch)
	Git(t, repo, "remote", "set-head", "origin", branch)
	return remote
}

// Commit writes one file, commits it and returns the commit's hash.
func Commit(t testing.TB, dir, file, content, subject string) string {
	t.Helper()
	Write(t, filepath.Join(dir, file), content)
	Git(t, dir, "add", "--", file)
	Git(t, dir, "commit", "-q", "-m", subject)
	return Git(t, dir, "rev-parse", "HEAD")
}
