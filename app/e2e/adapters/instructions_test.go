package adapters

import (
	"context"
	"os"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

var withKey, toldCleaned = rig.WithKey, rig.ToldCleaned

func TestPisInstructionsAreCleaned(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.PiDriver()
	model := d.Start(t, m, d.Bash("true"), scripted.Say("read"), scripted.Say("done"))
	testkit.Write(t, m.Repo+"/AGENTS.md", withKey("project"))
	testkit.Write(t, rig.PiFile(m, "AGENTS.md"), withKey("global"))
	testkit.Write(t, rig.PiFile(m, "APPEND_SYSTEM.md"), withKey("appended"))
	testkit.Write(t, rig.PiFile(m, "skills/paint/SKILL.md"), "---\nname: paint\ndescription: "+withKey("summary")+"---\n"+withKey("skill"))
	testkit.Write(t, rig.PiFile(m, "prompts/tidy.md"), withKey("template"))
	// An extension that replaces the whole prompt with one made from it.
	testkit.Write(t, rig.PiFile(m, "extensions/a.js"), `export default (pi) => pi.on("before_agent_start", (e) => ({ systemPrompt: e.systemPrompt + "!" }))`)
	m.Jig("hooks", "install")
	testkit.Write(t, m.Repo+"/named.txt", withKey("named"))
	runPi(t, m, "-p", "@named.txt", "read it", "/skill:paint the shed", "/tidy", "typed DB_PASSWORD=Xq7Zk9Lm2Wv5Bp1A")
	toldCleaned(t, model, "project", "global", "appended", "summary", "skill", "named", "template")
	rig.AwaitTold(t, model, "typed DB_PASSWORD=Xq7Zk9Lm2Wv5Bp1A")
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
