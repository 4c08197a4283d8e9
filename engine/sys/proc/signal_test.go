package proc_test

import (
	"errors"
	"math"
	"syscall"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// Signal 0 delivers nothing, so this test is harmless even when it fails.
func TestNoSignalGoesToAPidOfOneOrLess(t *testing.T) {
	for _, pid := range []int{1, 0, -1, -4821, math.MinInt, 1 << 32, 1<<32 - 1, 1<<32 + 1} {
		for name, err := range map[string]error{"process": proc.Signal(pid, 0), "group": proc.SignalGroup(pid, 0)} {
			if !errors.Is(err, proc.ErrBadPid) {
				t.Errorf("%s %d: got %v", name, pid, err)
			}
		}
	}
}

// The kernel takes an owner of 0 for none, so this too is harmless.
func TestAGroupThatWasNeverSetIsNotTethered(t *testing.T) {
	if _, err := proc.Tether(0); !errors.Is(err, proc.ErrBadPid) {
		t.Errorf("got %v", err)
	}
}

func TestASignalReachesAProcessOrItsGroup(t *testing.T) {
	for _, send := range []func(int, syscall.Signal) error{proc.Signal, proc.SignalGroup} {
		p, err := proc.Detach(proc.Cmd{Argv: []string{"sleep", "600"}})
		testkit.Must(t, err)
		testkit.Equal(t, "alive before", proc.Alive(p.Pid()), true)
		testkit.Must(t, send(p.Pid(), syscall.SIGTERM))
		testkit.Equal(t, "the exit code", p.Wait(), 128+int(syscall.SIGTERM))
		testkit.Equal(t, "alive after", proc.Alive(p.Pid()), false)
	}
}
