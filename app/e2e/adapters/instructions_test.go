package adapters

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// withKey is a line that the model must read, but for its secret.
func withKey(label string) string { return label + " uses " + rig.Planted + "\n" }

func toldCleaned(t *testing.T, model *scripted.Model, labels ...string) {
	t.Helper()
	sent := strings.Join(model.Requests(), "\n")
	for _, label := range labels {
		testkit.Equal(t, "the model read of "+label, strings.Contains(sent, label+" uses [redacted:"), true)
	}
	if before, _, leaked := strings.Cut(sent, rig.Planted[4:20]); leaked {
		t.Errorf("a request holds the secret, after …%s", before[max(0, len(before)-600):])
	}
}

func TestPisInstructionsAreCleaned(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.PiDriver()
	model := d.Start(t, m, d.Bash("true"), scripted.Say("read"), scripted.Say("done"))
	testkit.Write(t, m.Repo+"/AGENTS.md", withKey("project"))
	testkit.Write(t, rig.PiFile(m, "AGENTS.md"), withKey("global"))
	testkit.Write(t, rig.PiFile(m, "APPEND_SYSTEM.md"), withKey("appended"))
	testkit.Write(t, rig.PiFile(m, "skills/paint/SKILL.md"), "---\nname: paint\ndescription: "+withKey("summary")+"---\n"+withKey("skill"))
	// An extension that replaces the whole prompt with one made from it.
	testkit.Write(t, rig.PiFile(m, "extensions/a.js"), `export default (pi) => pi.on("before_agent_start", (e) => ({ systemPrompt: e.systemPrompt + "!" }))`)
	m.Jig("hooks", "install")
	testkit.Write(t, m.Repo+"/named.txt", withKey("named"))
	runPi(t, m, "-p", "@named.txt", "read it", "/skill:paint the shed")
	toldCleaned(t, model, "project", "global", "appended", "summary", "skill", "named")
}

func TestGeminisInstructionsAreCleaned(t *testing.T) {
	t.Parallel()
	t.Run("in two processes", func(t *testing.T) { cleansGeminisInstructions(t, "") })
	t.Run("in one, as in a container", func(t *testing.T) { cleansGeminisInstructions(t, "container") })
}

func cleansGeminisInstructions(t *testing.T, sandbox string) {
	t.Parallel()
	s := rig.StartSession(t, rig.GeminiDriver(), func(m *rig.Machine) {
		m.Setenv("SANDBOX", sandbox)
		m.Setenv("GEMINI_CLI_NO_RELAUNCH", "") // as it starts for a user
		m.Setenv("NODE_OPTIONS", "--no-deprecation")
		testkit.Write(t, m.Home+"/.gemini/GEMINI.md", withKey("global"))
		testkit.Write(t, m.Home+"/.gemini/skills/paint/SKILL.md", "---\nname: paint\ndescription: "+withKey("summary")+"---\nUse a brush.\n")
		testkit.Commit(t, m.Repo, "more.md", withKey("imported"), "Add notes")
		testkit.Commit(t, m.Repo, "GEMINI.md", withKey("project")+"@./more.md\nPaint it red.\n", "Add instructions")
		testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	})
	edit := scripted.Use("replace", map[string]string{"file_path": s.Tree + "/GEMINI.md", "instruction": "recolour", "old_string": "it red", "new_string": "it green"})
	testkit.Contains(t, s.Turn(edit, s.Bash(`echo "options: $NODE_OPTIONS."`))(), "options: --no-deprecation.")
	toldCleaned(t, s.Model, "project", "global", "imported", "summary")
	testkit.Contains(t, testkit.Read(t, s.Tree+"/GEMINI.md"), rig.Planted, "it green")
}

func TestInstalledHooksBringClaudesMod(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.ClaudeDriver()
	model := d.Start(t, m, d.MCP("failing", "get_status", struct{}{}), scripted.Say("done"))
	rig.PlantSecrets(t, d, m)
	testkit.Write(t, m.Repo+"/CLAUDE.md", withKey("project"))
	m.Jig("hooks", "install")
	argv := d.Headless("go")
	argv[0] = m.Bin(argv[0])
	_, err := proc.Run(context.Background(), proc.Cmd{Argv: argv, Dir: m.Repo, Env: m.Env, Timeout: 2 * time.Minute})
	testkit.Must(t, err)
	toldCleaned(t, model, "project")
	rig.AwaitTold(t, model, "refused the key [redacted:")

	m.Jig("hooks", "uninstall")
	left, _ := os.ReadDir(m.Home + "/.claude/skills")
	testkit.Equal(t, "plugins left", len(left), 0)
}
