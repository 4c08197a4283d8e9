package leaks

import (
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestWhatAPersonRunsInPiIsCleaned(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.PiDriver(), func(*rig.Machine) {})
	testkit.Write(t, s.Tree+"/a.txt", rig.WithKey("printed"))
	window := typeInto(s, "scripted", "!cat a.txt")
	window.Await(rig.Planted)
	s.Turn()()
	rig.AwaitTold(t, s.Model, "printed uses [redacted:")
	s.Turn()()
	window.Type("/compact")
	window.Await("/compact")
	window.Answer("Enter")
	window.Await("Compacted from")
	testkit.Contains(t, strings.Join(s.Model.Requests()[2:], ""), "printed uses [redacted:")
	rig.ToldCleaned(t, s.Model)
}
