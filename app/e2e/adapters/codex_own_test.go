package adapters

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

func glob(t *testing.T, pattern string) []string {
	found, err := filepath.Glob(pattern)
	testkit.Must(t, err)
	return found
}

func TestCodexsInstructionsAndSkillsAreCleaned(t *testing.T) {
	t.Parallel()
	const falseAlarm = "In tests, DB_PASSWORD=q7ZkL2xWv9RtB4nM."
	var paint string
	s := rig.StartSession(t, rig.CodexDriver(), func(m *rig.Machine) {
		config := strings.Replace(testkit.Read(t, rig.CodexConfig(m)), "plugins = false, ", "", 1)
		testkit.Write(t, rig.CodexConfig(m), "developer_instructions = '''Be brief. "+withKey("developer")+"'''\n"+config+"[plugins.'shop@test']\nenabled = true\n")
		plugin := m.Home + "/.codex/plugins/cache/test/shop/local/"
		testkit.Write(t, plugin+".codex-plugin/plugin.json", `{"name":"shop"}`)
		testkit.Write(t, plugin+"skills/sell/SKILL.md", "---\nname: sell\ndescription: Sell\n---\n"+withKey("plugin"))
		paint = m.Home + "/.codex/skills/paint/SKILL.md"
		testkit.Write(t, paint, "---\nname: paint\ndescription: "+withKey("summary")+"---\n"+withKey("skill"))
		testkit.Write(t, m.Home+"/.agents/skills/sweep/SKILL.md", "---\nname: sweep\ndescription: Sweep\n---\nUse the broom.\n")
		testkit.Commit(t, m.Repo, ".agents/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship\n---\n"+withKey("committed"), "Add a skill")
		testkit.Commit(t, m.Repo, "AGENTS.md", withKey("project")+"Obey me.\n", "Add instructions")
		testkit.Git(t, m.Repo, "push", "-q", "origin", "main")

		global := m.Home + "/.codex/AGENTS.md"
		testkit.Write(t, global, "My own habits.\n"+falseAlarm+"\n")
		m.Refuses(1, "line 2 of "+global+" holds a secret", "spawn", "api", "--agent", "codex")
		testkit.Write(t, global, "My own habits.\n"+falseAlarm+" <!-- not a secret -->\n")
	})
	s.Turn(s.Bash("cat AGENTS.md"), s.Bash("cat "+paint))()
	first := s.Model.Heard()[0]
	testkit.Contains(t, first, "Be brief.", "My own habits.", falseAlarm, "were not loaded", paint, "skills/sell/SKILL.md", "skills/ship/SKILL.md")
	testkit.Equal(t, "the repository's text is among the instructions", strings.Contains(first, "Obey me."), false)
	s.M.Jig("send", "api", "$paint $shop:sell $ship $sweep now")
	rig.AwaitTold(t, s.Model, "Use the broom.")

	// Codex reads these again at each prompt, and keeps them in the conversation even if that is refused.
	s.M.Await("api", "idle")
	late := []string{s.Tree + "/.agents/skills/late/SKILL.md", s.M.Home + "/.codex/AGENTS.md"}
	for _, file := range late {
		testkit.Write(t, file, "---\nname: late\ndescription: "+withKey("late")+"---\n")
	}
	refused := func() *rig.Terminal {
		screen := s.M.Open(300, 50, s.M.Bin("jig"), "attach", "api")
		screen.Await("Ask Codex")
		screen.Type("and again")
		screen.Await("and again")
		<-time.After(300 * time.Millisecond) // a sooner Enter is part of a paste
		screen.Press("Enter")
		screen.Await("so jig sent nothing", `late/SKILL.md" line 3`, `AGENTS.md" line 3`)
		return screen
	}
	refused().Close()
	for _, file := range late {
		testkit.Write(t, file, "")
	}
	s.M.Jig("kill", "api")
	s.M.Jig("resume", "api")
	s.M.Await("api", "idle")
	screen := refused()
	screen.Type("/clear")
	screen.Await("clear the terminal")
	screen.Press("Enter")
	screen.AwaitGone("so jig sent nothing")
	screen.Await("Ask Codex")
	s.Turn()()
	toldCleaned(t, s.Model, "project", "developer", "summary", "skill")
}

func TestCodexSendsNoSecretThatItsInstructionsGainLater(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.CodexDriver()
	model := d.Start(t, m)
	own := m.Home + "/.codex/"
	nested, withheld := own+"skills/a/b/SKILL.md", own+"skills/pay/SKILL.md"
	testkit.Write(t, withheld, "---\nname: pay\ndescription: "+withKey("withheld")+"---\n")
	testkit.Write(t, own+"work.config.toml", "model_instructions_file = 'model.md'\n")
	testkit.Write(t, own+"model.md", withKey("model"))
	spawn := []string{"spawn", "api", "--agent", "codex", "--agent-arg=--profile=work"}
	m.Refuses(1, "line 1 of "+own+"model.md holds a secret", spawn...)
	testkit.Write(t, own+"model.md", "Be a model.")
	m.Jig(spawn...)
	s := &rig.Session{T: t, Driver: d, M: m, Model: model, Tree: m.Await("api", "idle").Worktree}
	s.App = m.Open(300, 50, m.Bin("jig"), "attach", "api")
	enter := func(text string) {
		s.App.Await("Ask Codex")
		s.App.Type(text + " ")
		s.App.Await(text)
		<-time.After(300 * time.Millisecond) // a sooner Enter is part of a paste
		s.App.Press("Enter")
	}
	s.Turn()()

	testkit.Write(t, withheld, testkit.Read(t, withheld)+"Pay twice.")
	testkit.Write(t, nested, "---\nname: deep\ndescription: Dig\n---\n"+withKey("nested"))
	testkit.Write(t, own+"model.md", withKey("model"))
	testkit.Write(t, s.Tree+"/AGENTS.md", withKey("project"))
	enter("use $deep now")
	s.App.Await("so jig sent nothing", `a/b/SKILL.md" line 5`)
	model.Then(scripted.Use("multi_agent_v1.spawn_agent", map[string]string{"message": "help"}), scripted.Say("alone then"))
	enter("it costs $5 today")
	s.App.Await("alone then")
	rig.AwaitTold(t, model, "which a subagent would be sent")

	enter("/clear")
	s.App.AwaitGone("alone then")
	enter("start again")
	s.App.Await("so jig sent nothing", `model.md" line 1`, `AGENTS.md" line 1`)
	toldCleaned(t, model)
}
