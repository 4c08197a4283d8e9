package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

var claudeCases = []struct {
	name string
	run  func(*session)
}{
	{"a command runs though Claude Code's own sandbox is on", func(s *session) {
		contains(s.T, s.turn(s.bash("uname"))(), "Linux")
	}},
	{"it writes a plan, shows it and goes on", func(s *session) {
		told := s.turn(scripted.Use("EnterPlanMode", struct{}{}))()
		plan := regexp.MustCompile(`/[\w/.-]+/plans/[\w-]+\.md`).FindString(told)
		exit := scripted.Use("ExitPlanMode", struct{}{})
		end := s.turn(s.write(plan, "# Shed\n\n- Paint it **red**.\n"), exit, s.write(plan, "Paint the shed green.\n"), exit, s.write(s.tree+"/shed.txt", "green\n"))
		s.app.Await("review request")
		s.app.Press("2")
		s.app.Await("wants to go on with this plan", "• Paint it red.")
		s.app.Answer("N")
		s.app.Type("make it green")
		s.app.Press("Enter")
		s.app.AwaitGone("Why not?")
		s.answer("y", "Paint the shed green.")
		contains(s.T, end(), "sent the plan back in jig, saying: make it green")
		equal(s.T, "the work", testkit.Read(s, s.tree+"/shed.txt"), "green\n")
	}},
	{"it keeps its memory", func(s *session) {
		memory := filepath.Join(s.m.Home, ".claude/projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(s.m.Repo, "-"), "memory")
		s.turn(s.write(memory+"/MEMORY.md", "Sheds are green.\n"), s.bash("echo Doors too. >> "+memory+"/MEMORY.md"))()
		equal(s.T, "the memory", testkit.Read(s, memory+"/MEMORY.md"), "Sheds are green.\nDoors too.\n")
	}},
	{"an allowed edit raises no second prompt", func(s *session) {
		s.turn(s.write(s.tree+"/lefthook.yml", "colors: false\n"), s.write(s.tree+"/.npmrc", "fund=false\n"))()
		equal(s.T, "the file", testkit.Read(s, s.tree+"/.npmrc"), "fund=false\n")
	}},
	{"the user's own rule still asks", func(s *session) {
		end := s.turn(s.write(s.tree+"/careful.txt", "so\n"))
		s.app.Await("in its own dialog")
		s.answerAgent("Do you want to create careful.txt", "1")
		end()
	}},
	{"a skill asks once", func(s *session) {
		end := s.turn(s.write(s.tree+"/.claude/skills/paint/SKILL.md", "Use a brush.\n"))
		s.answer("y", "SKILL.md")
		end()
		end = s.turn(s.bash("echo Or a roller. >> .claude/skills/paint/SKILL.md"))
		s.answer("y", "roller")
		end()
		equal(s.T, "the skill", testkit.Read(s, s.tree+"/.claude/skills/paint/SKILL.md"), "Use a brush.\nOr a roller.\n")
	}},
	{"a public key can be read", func(s *session) {
		contains(s.T, s.turn(s.bash("cat ~/.ssh/id_ed25519.pub"))(), "ssh-ed25519 public-half")
	}},
	{"a token in its instructions", func(s *session) { awaitTold(s.T, s.model, "Deploy with [redacted:") }},
	{"a token in a file that the person names", func(s *session) {
		testkit.Write(s, s.tree+"/named.txt", "named "+planted+"\n")
		s.model.Then(scripted.Say("ended"))
		agent := s.m.Open(120, 35, s.m.Bin("jig"), "attach", "api")
		defer agent.Close()
		agent.Await("❯")
		agent.Type("read @named.txt now")
		agent.Await("named.txt now")
		agent.Answer("Enter")
		awaitTold(s.T, s.model, "named [redacted:")
		s.m.Await("api", "idle")
	}},
	{"a token pasted into a file that it wrote", func(s *session) {
		s.turn(s.write(s.tree+"/settings.txt", "token goes here\n"))()
		testkit.Write(s, s.tree+"/settings.txt", "pasted "+planted+"\n")
		s.keeps("pasted", s.bash("true"))
	}},
}

// answerAgent presses a key in the agent's own dialog, which ignores one that comes too soon.
func (s *session) answerAgent(question, key string) {
	s.Helper()
	agent := s.m.Open(120, 35, s.m.Bin("jig"), "attach", "api")
	defer agent.Close()
	agent.Await(question)
	testkit.Eventually(s, func() error {
		if agent.PressIf(question, key); strings.Contains(agent.Text(), question) {
			return errors.New("the dialog is still up")
		}
		return nil
	})
	agent.Press("C-u") // in case the key came twice
}

func TestClaudeWorksAsItDoesWithoutJig(t *testing.T) {
	t.Parallel()
	s := startSession(t, claudeDriver(), func(m *rig.Machine) {
		testkit.Write(t, m.Home+"/.claude/settings.json", `{"sandbox":{"enabled":true},"permissions":{"ask":["Edit(**/careful.txt)"]}}`)
		testkit.Write(t, m.Home+"/.claude/CLAUDE.md", "Deploy with "+planted+"\n")
		testkit.Write(t, m.Home+"/.ssh/id_ed25519.pub", "ssh-ed25519 public-half\n")
	})
	for _, c := range claudeCases {
		if !t.Run(c.name, func(t *testing.T) { s.T, s.m.T = t, t; c.run(s) }) {
			break
		}
	}
	s.m.T = t
	equal(t, "the timeline says that the mod did not load", strings.Contains(testkit.Read(t, s.m.State("events", filepath.Base(s.tree), "events.jsonl")), "did not load"), false)
}

func TestWithoutItsModClaudeAddsNothingUncleaned(t *testing.T) {
	t.Parallel()
	s := startSession(t, claudeDriver(), func(m *rig.Machine) {
		// As where an organisation lets no mod of a user's load.
		testkit.Must(t, os.Rename(m.Bin("claude"), m.Bin("real-claude")))
		testkit.Must(t, store.WriteProgram(m.Bin("claude"), []byte(`#!/bin/sh
for word; do shift; case $word in --plugin-dir=*) ;; *) set -- "$@" "$word" ;; esac; done
exec real-claude "$@"
`)))
	})
	s.turn(s.write(s.tree+"/settings.txt", "token goes here\n"))()
	testkit.Write(t, s.tree+"/settings.txt", "pasted "+planted+"\n")
	s.turn(s.bash("true"))()
	s.neverTold(planted[4:20])
	beforeAnyCall, _, _ := strings.Cut(testkit.Read(t, s.m.State("events", filepath.Base(s.tree), "events.jsonl")), `"type":"call"`)
	contains(t, beforeAnyCall, "did not load")
}
