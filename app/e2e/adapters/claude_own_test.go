package adapters

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

var claudeCases = []struct {
	name string
	run  func(*rig.Session)
}{
	{"a command runs though Claude Code's own sandbox is on", func(s *rig.Session) {
		testkit.Contains(s.T, s.Turn(s.Bash("uname"))(), "Linux")
	}},
	{"it writes a plan, shows it and goes on", func(s *rig.Session) {
		told := s.Turn(scripted.Use("EnterPlanMode", struct{}{}))()
		plan := regexp.MustCompile(`/[\w/.-]+/plans/[\w-]+\.md`).FindString(told)
		exit := scripted.Use("ExitPlanMode", struct{}{})
		end := s.Turn(s.Write(plan, "# Shed\n\n- Paint it **red**.\n"), exit, s.Write(plan, "Paint the shed green.\n"), exit, s.Write(s.Tree+"/shed.txt", "green\n"))
		s.App.Await("review request")
		s.App.Press("2")
		s.App.Await("wants to go on with this plan", "• Paint it red.")
		s.App.Answer("N")
		s.App.Type("make it green")
		s.App.Press("Enter")
		s.App.AwaitGone("Why not?")
		s.Answer("y", "Paint the shed green.")
		testkit.Contains(s.T, end(), "sent the plan back in jig, saying: make it green")
		testkit.Equal(s.T, "the work", testkit.Read(s, s.Tree+"/shed.txt"), "green\n")
	}},
	{"it keeps its memory", func(s *rig.Session) {
		memory := filepath.Join(s.M.Home, ".claude/projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(s.M.Repo, "-"), "memory")
		s.Turn(s.Write(memory+"/MEMORY.md", "Sheds are green.\n"), s.Bash("echo Doors too. >> "+memory+"/MEMORY.md"))()
		testkit.Equal(s.T, "the memory", testkit.Read(s, memory+"/MEMORY.md"), "Sheds are green.\nDoors too.\n")
	}},
	{"an allowed edit raises no second prompt", func(s *rig.Session) {
		s.Turn(s.Write(s.Tree+"/lefthook.yml", "colors: false\n"), s.Write(s.Tree+"/.npmrc", "fund=false\n"))()
		testkit.Equal(s.T, "the file", testkit.Read(s, s.Tree+"/.npmrc"), "fund=false\n")
	}},
	{"the user's own rule still asks", func(s *rig.Session) {
		end := s.Turn(s.Write(s.Tree+"/careful.txt", "so\n"))
		s.App.Await("in its own dialog")
		s.AnswerAgent("Do you want to create careful.txt", "1")
		end()
	}},
	{"a skill asks once", func(s *rig.Session) {
		end := s.Turn(s.Write(s.Tree+"/.claude/skills/paint/SKILL.md", "Use a brush.\n"))
		s.Answer("y", "SKILL.md")
		end()
		end = s.Turn(s.Bash("echo Or a roller. >> .claude/skills/paint/SKILL.md"))
		s.Answer("y", "roller")
		end()
		testkit.Equal(s.T, "the skill", testkit.Read(s, s.Tree+"/.claude/skills/paint/SKILL.md"), "Use a brush.\nOr a roller.\n")
	}},
	{"a public key can be read", func(s *rig.Session) {
		testkit.Contains(s.T, s.Turn(s.Bash("cat ~/.ssh/id_ed25519.pub"))(), "ssh-ed25519 public-half")
	}},
	{"a token in its instructions", func(s *rig.Session) { rig.AwaitTold(s.T, s.Model, "Deploy with [redacted:") }},
	{"a token in a file that the person names", func(s *rig.Session) {
		testkit.Write(s, s.Tree+"/named.txt", "named "+rig.Planted+"\n")
		s.Model.Then(scripted.Say("ended"))
		agent := s.M.Open(120, 35, s.M.Bin("jig"), "attach", "api")
		defer agent.Close()
		agent.Await("❯")
		agent.Type("read @named.txt now")
		agent.Await("named.txt now")
		agent.Answer("Enter")
		rig.AwaitTold(s.T, s.Model, "named [redacted:")
		s.M.Await("api", "idle")
	}},
	{"a token pasted into a file that it wrote", func(s *rig.Session) {
		s.Turn(s.Write(s.Tree+"/settings.txt", "token goes here\n"))()
		testkit.Write(s, s.Tree+"/settings.txt", "pasted "+rig.Planted+"\n")
		s.Keeps("pasted", s.Bash("true"))
	}},
}

func TestClaudeWorksAsItDoesWithoutJig(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.ClaudeDriver(), func(m *rig.Machine) {
		testkit.Write(t, m.Home+"/.claude/settings.json", `{"sandbox":{"enabled":true},"permissions":{"ask":["Edit(**/careful.txt)"]}}`)
		testkit.Write(t, m.Home+"/.claude/CLAUDE.md", "Deploy with "+rig.Planted+"\n")
		testkit.Write(t, m.Home+"/.ssh/id_ed25519.pub", "ssh-ed25519 public-half\n")
	})
	for _, c := range claudeCases {
		if !t.Run(c.name, func(t *testing.T) { s.T, s.M.T = t, t; c.run(s) }) {
			break
		}
	}
	s.M.T = t
	testkit.Equal(t, "the timeline says that the mod did not load", strings.Contains(testkit.Read(t, s.M.State("events", filepath.Base(s.Tree), "events.jsonl")), "did not load"), false)
}
