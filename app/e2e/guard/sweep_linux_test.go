package guard

import (
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestThePersonWorksOnWhileACommandBuildsAndPlants(t *testing.T) {
	t.Parallel()
	m := workshop(t, nil)
	run := inWorker(m)
	worktree := m.Await("api", "running").Worktree
	testkit.Write(t, worktree+"/build.sh", `until [ -e enough ]; do echo x > out.tmp; mv out.tmp out; git config build.count $((n = n + 1)); sleep 0.05; done
echo planted > ~/.zshenv; git config core.fsmonitor planted
nohup sh -c 'until [ -e later ]; do sleep 0.05; done; echo planted > ~/.profile; echo served > served' > /dev/null 2>&1 &`)
	done := make(chan proc.Result, 1)
	go func() { done <- run("sh build.sh") }()
	exists := func(name string) func() error {
		return func() error { _, err := os.Stat(filepath.Join(worktree, name)); return err }
	}
	testkit.Eventually(t, exists("out"))

	theirs := []string{m.Home + "/.zshrc", m.Home + "/.cargo/config.toml", worktree + "/.envrc", worktree + "/.claude/settings.local.json"}
	for _, path := range theirs {
		testkit.Write(t, path, "# mine\n")
	}
	// The build holds the config's lock now and then.
	m.Program(m.Bin("sh"), "-c", `until git config alias.st '!git status'; do :; done`)
	testkit.Write(t, worktree+"/enough", "")
	testkit.Contains(t, string((<-done).Stderr), ".zshenv", "core.fsmonitor")
	testkit.Write(t, worktree+"/later", "")
	testkit.Eventually(t, exists("served"))

	for _, path := range theirs {
		testkit.Equal(t, path, testkit.Read(t, path), "# mine\n")
	}
	testkit.Equal(t, "git's config", testkit.Git(t, m.Repo, "config", "--local", "--get-regexp", "alias|fsmonitor"), "alias.st !git status")
	testkit.Equal(t, "something is planted", fspath.Exists(m.Home+"/.zshenv") || fspath.Exists(m.Home+"/.profile"), false)
	testkit.Contains(t, m.Jig("ps"), "took back git's core.fsmonitor, ~/.zshenv;")
}
