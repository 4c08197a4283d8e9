package landing

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestSiblingsStartFromOneCommitAndAreCompared(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	rig.ClaudeDriver().Start(t, m, rig.ClaudeDriver().Bash("echo from claude > cache.txt"))
	rig.PiDriver().Start(t, m, rig.PiDriver().Bash("echo from pi > cache.txt"))
	testkit.Contains(t, m.Jig("__complete", "spawn", "cache", "--agent", "claude,p"), "claude,pi")
	start := testkit.Git(t, m.Repo, "rev-parse", "main")
	m.Configure("worktree.on_create = 'git -C " + m.Repo + " commit -q --allow-empty -m Moved'\n")
	app := m.App(120, 35)
	testkit.Contains(t, m.Jig("spawn", "cache", "--agent", "claude,pi", "--base", "main", "--prompt", "Add a cache"), "Started cache-claude", "Started cache-pi")
	for _, name := range []string{"cache-claude", "cache-pi"} {
		m.AwaitFile(filepath.Join(m.Await(name, "idle").Worktree, "cache.txt"), "from")
		testkit.Equal(t, "where "+name+" starts", testkit.Git(t, m.Repo, "rev-parse", name), start)
	}
	testkit.Equal(t, "the conflicts", strings.TrimSpace(m.Jig("conflicts", "--json")), "[]")
	app.Await("cache-claude", "cache-pi")
	app.Press("=")
	app.Await("Compare cache", "+1 -0 in 1 file", "from claude", "from pi", "tokens")
}

func TestSiblingsStartAllOrNone(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	rig.ClaudeDriver().Start(t, m)
	testkit.Git(t, m.Repo, "branch", "taken-claude-2")
	m.Configure(`worktree.on_create = 'test "$JIG_WORKER" != x-claude-2'` + "\n")
	for args, why := range map[string]string{
		"x --agent claude,nobody":                          `knows no agent "nobody"`,
		"x --agent claude,":                                "lacks an agent's name",
		"x --agent claude,codex --model opus":              "a model belongs to one agent",
		"x --agent claude,codex --agent-arg=-v":            "mean nothing to another",
		"x --agent claude,claude --branch main":            "cannot share one branch",
		"x --agent claude,claude --after y":                "cannot be queued",
		"taken --agent claude,claude":                      "taken-claude-2 already exists",
		strings.Repeat("x", 56) + " --agent claude,claude": "a shorter one",
		"x --agent claude,claude":                          "x-claude-2 could not start, so none of its siblings is kept",
	} {
		m.Refuses(1, why, append([]string{"spawn"}, strings.Fields(args)...)...)
	}
	folders, _ := os.ReadDir(m.State("events"))
	testkit.Equal(t, "the workers' folders", len(folders), 0)
	testkit.Equal(t, "the branches", rig.SortedLines(testkit.Git(t, m.Repo, "branch", "--format=%(refname:short)")), "main; taken-claude-2")
	testkit.Equal(t, "the worktrees", strings.Count(testkit.Git(t, m.Repo, "worktree", "list"), "\n"), 0)
}
