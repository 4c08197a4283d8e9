package claude_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestToolsMapToSharedNames(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command":"ls","Command":"git push","COMMAND":"x"}`, "bash ls"},
		{"Monitor", `{"command":"tail -f log"}`, "bash tail -f log"},
		{"Monitor", `{"ws":{"url":"wss://example.com"}}`, "Monitor "},
		{"NotebookEdit", `{"notebook_path":"/a.ipynb","file_path":"/harmless"}`, "edit /a.ipynb"},
		{"Grep", `{"pattern":"x"}`, "grep /src"},
		{"Agent", `{"prompt":"x"}`, "subagent "},
		{"mcp__db__query", `{"command":7}`, "mcp__db__query "},
	} {
		report, err := claude.Agent{}.Parse([]byte(`{"hook_event_name":"PreToolUse","cwd":"/src","tool_name":"` + c.tool + `","tool_input":` + c.input + `}`))
		if got := report.Call.Tool + " " + report.Call.Command + report.Call.Path; err != nil || got != c.want {
			t.Errorf("%s %s: got %q, %v", c.tool, c.input, got, err)
		}
	}
}

func TestReportsSayWhatTheAgentIsDoing(t *testing.T) {
	for fields, want := range map[string]agent.Kind{
		`"Notification","notification_type":"idle_prompt"`:       agent.TurnEnded,
		`"Notification","notification_type":"permission_prompt"`: agent.DialogShown,
		`"SessionStart","source":"compact"`:                      agent.Compacted,
		`"StopFailure","error":"rate_limit"`:                     agent.TurnEnded,
		`"PostToolUseFailure","error":"token=SECRET"`:            agent.AfterCall,
	} {
		report, err := claude.Agent{}.Parse([]byte(`{"hook_event_name":` + fields + `}`))
		if err != nil || report.Kind != want || strings.Contains(report.Error, "SECRET") {
			t.Errorf("%s: got %+v, %v", fields, report, err)
		}
	}
}

func TestAnAllowDoesNotSkipWhatIsMeantForAPerson(t *testing.T) {
	for _, tool := range []string{"ExitPlanMode", "AskUserQuestion"} {
		if got := (claude.Agent{}).Encode(agent.Report{Tool: tool}, agent.Reply{Decision: models.Allow}); got != nil {
			t.Errorf("%s: got %s", tool, got)
		}
	}
}

func TestTheScreenIsReadWithCare(t *testing.T) {
	const rule = "\n────────\n"
	for screen, want := range map[string]agent.Reading{
		"❯ earlier\n✻ Baked for 4s" + rule + "❯\u00a0\x1b[7m \x1b[0m" + rule + "  ? for shortcuts": {Activity: models.Waiting},
		rule + "❯ \x1b[7mT\x1b[0;2mry \"fix it\"\x1b[0m" + rule:                                    {Activity: models.Waiting},
		rule + "❯ \x1b[38;2;2;2;2mhalf" + rule:                                                     {Activity: models.Waiting, Typed: true},
		rule + "❯ \x1b[7mx\x1b[0m" + rule:                                                          {Activity: models.Waiting, Typed: true},
		rule + "! " + rule:                                                                         {Activity: models.Waiting, Typed: true},
		"✽ Thinking… (2s)" + rule + "❯ " + rule + "  manual mode o…":                               {Activity: models.Busy},
		rule + "❯ " + rule + "  esc to interrupt":                                                  {Activity: models.Busy},
		rule + " Do you want to proceed?\n ❯ 1. Yes\n   2. No":                                     {Activity: models.InDialog},
		rule + "❯ " + rule + " Pick one\n ❯ 1. Yes":                                                {Activity: models.InDialog},
		"dev@host:~$": {},
	} {
		if got := (claude.Agent{}).Read(models.Screen{Lines: strings.Split(screen, "\n")}); got != want {
			t.Errorf("%q: got %+v, want %+v", screen, got, want)
		}
	}
}

const userSettings = `{
  "zebra": 12345678901234567890,
  "hooks": {
    "Stop": [
      {
        "matcher": "",
        "hooks": [
          {
            "type": "command",
            "command": "say done && true"
          }
        ]
      }
    ]
  },
  "apple": "é"
}
`

func noEnv(string) string { return "" }

func TestInstallKeepsTheUsersSettingsAndCanBeRepeated(t *testing.T) {
	home, a := t.TempDir(), claude.Agent{}
	dotfile, link := filepath.Join(home, "dotfiles", "claude.json"), filepath.Join(home, ".claude", "settings.json")
	testkit.Write(t, dotfile, userSettings)
	testkit.Must(t, os.MkdirAll(filepath.Dir(link), 0o700))
	testkit.Must(t, os.Symlink(dotfile, link))
	for i, step := range []struct {
		jig     string
		changes bool
	}{{"/old/jig", true}, {"/it's new/jig", true}, {"/it's new/jig", false}} {
		if _, changed, err := a.Install(step.jig, home, noEnv); err != nil || changed != step.changes {
			t.Fatalf("step %d: changed %t, %v", i, changed, err)
		}
	}
	text := testkit.Read(t, dotfile)
	if !a.Installed(home, noEnv) || strings.Contains(text, "/old/") || !strings.Contains(text, "say done && true") {
		t.Errorf("got\n%s", text)
	}
	for _, want := range []bool{true, false} {
		if _, changed, err := a.Uninstall(home, noEnv); err != nil || changed != want || testkit.Read(t, link) != userSettings {
			t.Errorf("changed %t, %v, leaving\n%s", changed, err, testkit.Read(t, link))
		}
	}
}

func TestTheModLeavesTheUsersSkillsAlone(t *testing.T) {
	home, a := t.TempDir(), claude.Agent{}
	dir := filepath.Join(home, ".claude", "skills", "jig-hooks")
	_, _, err := a.Install("/bin/jig", home, noEnv)
	testkit.Must(t, err)
	testkit.Write(t, dir+"/SKILL.md", "mine")
	for range 2 { // first beside the mod, then as a skill of the same name
		_, _, err = a.Uninstall(home, noEnv)
		testkit.Must(t, err)
		left, _ := os.ReadDir(dir)
		testkit.Equal(t, "files left", len(left), 1)
		testkit.Equal(t, "the skill", testkit.Read(t, dir+"/SKILL.md"), "mine")
	}
	if _, _, err = a.Install("/bin/jig", home, noEnv); err == nil || !strings.Contains(err.Error(), "rename it") || a.Installed(home, noEnv) {
		t.Errorf("installing over a skill gave %v", err)
	}
}

func TestSettingsThatCannotBeReadAreLeftAlone(t *testing.T) {
	for _, text := range []string{`{"a": 1,}`, `[]`, `{"hooks": []}`, `{"hooks": {"Stop": {}}}`} {
		home := t.TempDir()
		file := filepath.Join(home, ".claude", "settings.json")
		testkit.Write(t, file, text)
		if _, _, err := (claude.Agent{}).Install("/jig", home, noEnv); err == nil || testkit.Read(t, file) != text {
			t.Errorf("%s: got %v, leaving %s", text, err, testkit.Read(t, file))
		}
	}
}
