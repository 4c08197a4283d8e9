package leaks

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func timeline(s *rig.Session) string {
	return testkit.Read(s, s.M.State("events", filepath.Base(s.Tree), "events.jsonl"))
}

// typeInto submits a line at the agent's own prompt, where jig does not disarm an @.
func typeInto(s *rig.Session, ready, line string) *rig.Terminal {
	window := s.M.Open(120, 35, s.M.Bin("jig"), "attach", "api")
	window.Await(ready)
	window.Type(line)
	window.Await(line)
	window.Answer("Enter")
	return window
}

// runShell returns all that a line prints, whatever its exit code.
func runShell(m *rig.Machine, line string) string {
	res, _ := proc.Run(context.Background(), proc.Cmd{Argv: []string{m.Bin("sh"), "-c", line}, Dir: m.Repo, Env: m.Env, Timeout: 2 * time.Minute})
	return string(res.Stdout) + string(res.Stderr)
}

// failingJig returns a program that is jig, but for the events that match the cases of a shell's switch.
func failingJig(t *testing.T, m *rig.Machine, cases string) string {
	program := filepath.Join(m.Root, "failing-jig")
	testkit.Must(t, store.WriteProgram(program, []byte(`#!/bin/sh
[ "$1" = hook ] || exec jig "$@"
event=$(cat)
case $event in `+cases+` esac
printf %s "$event" | jig "$@"
`)))
	return program
}
