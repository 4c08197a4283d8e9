package soak

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

// machine has a small disk for its home, which holds the state, the worktrees
// and the repositories.
func machine(t *testing.T) (m *rig.Machine) {
	if !testkit.Granted(testkit.MayMount) {
		testkit.Skip(t, "the soak needs user namespaces to mount its disk")
	}
	t.Cleanup(func() { // after the machine's own, which needs the disk
		if m != nil {
			_, _ = syscall.Unmount(m.Home, syscall.MNT_DETACH), os.RemoveAll(m.Root)
		}
	})
	m = rig.New(t)
	gitconfig := filepath.Join(m.Home, ".gitconfig")
	text := testkit.Read(t, gitconfig)
	if err := syscall.Mount("soak", m.Home, "tmpfs", 0, fmt.Sprintf("size=%dm", 48+int(length.Seconds()/2))); err != nil {
		testkit.Skip(t, "the soak cannot mount its disk: "+err.Error())
	}
	testkit.Write(t, gitconfig, text)
	return m
}

// own returns the processes of this machine whose command lines start with text.
func (s *soak) own(text string) (found []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		read := func(name string) []byte {
			data, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), name))
			return bytes.ReplaceAll(data, []byte{0}, []byte{' '})
		}
		if pid > 1 && bytes.HasPrefix(read("cmdline"), []byte(text)) && slices.Contains(strings.Fields(string(read("environ"))), "HOME="+s.m.Home) {
			found = append(found, pid)
		}
	}
	return found
}

// The starts of the command lines of the processes that faults are aimed at.
const (
	appLine    = "jig ps -gw"
	daemonLine = "jig daemon start"
)

// pick returns one of the processes, and never the one that is being spared.
// With none it returns 0, which cannot be signalled.
func (s *soak) pick(roll *rand.Rand, among []int) int {
	if among = slices.DeleteFunc(among, func(pid int) bool { return pid == s.spared }); len(among) == 0 {
		return 0
	}
	return among[roll.IntN(len(among))]
}

// fault reports whether it found something to act on.
type fault struct {
	name string
	do   func(*rand.Rand) bool
}

func (s *soak) faults(ctx context.Context) []fault {
	kill := func(among func() []int) func(*rand.Rand) bool {
		return func(roll *rand.Rand) bool {
			return proc.Signal(s.pick(roll, among()), syscall.SIGKILL) == nil
		}
	}
	hosts := func() []int {
		return slices.DeleteFunc(append(s.own(appLine), s.own(daemonLine)...), func(pid int) bool { return pid != ipc.Host(s.dirs) })
	}
	return []fault{
		{"host killed", kill(hosts)},
		{"host killed on a full disk", func(roll *rand.Rand) bool { return s.whileFull(ctx, roll, func() bool { return kill(hosts)(roll) }) }},
		{"app killed", kill(func() []int { return s.own(appLine) })},
		{"all screens and hosts killed", func(*rand.Rand) bool {
			if s.spared != 0 {
				return false
			}
			for _, pid := range append(s.own(appLine), s.own(daemonLine)...) {
				_ = proc.Signal(pid, syscall.SIGKILL)
			}
			s.startDaemon()
			return true
		}},
		{"terminal killed", kill(func() []int { return s.own(s.binary + " _terminal") })},
		{"tmux killed", kill(func() []int {
			res, _ := proc.Run(ctx, proc.Cmd{Argv: []string{"tmux", "display-message", "-p", "#{pid}"}, Env: s.m.Env})
			return slices.DeleteFunc(s.own(""), func(pid int) bool { return strconv.Itoa(pid) != res.Text() })
		})},
		{"disk filled", func(roll *rand.Rand) bool { return s.whileFull(ctx, roll, func() bool { return true }) }},
		{"app frozen", func(roll *rand.Rand) bool {
			pid := s.pick(roll, s.own(appLine))
			if proc.Signal(pid, syscall.SIGSTOP) != nil {
				return false
			}
			pause(ctx, roll, time.Second)
			return proc.Signal(pid, syscall.SIGCONT) == nil
		}},
		{"client stopped reading", func(*rand.Rand) bool {
			s.deaf.Go(func() { _ = s.client().Watch(ctx, func(models.Snapshot) { <-ctx.Done() }) })
			return true
		}},
	}
}

// startDaemon is a race with the apps, which the daemon may lose.
func (s *soak) startDaemon() { s.m.Open(90, 5, strings.Fields(daemonLine)...) }

// fillDisk takes every free block. Again takes those that have been freed since.
func fillDisk(m *rig.Machine) (again, free func()) {
	ballast, err := os.Create(filepath.Join(m.Home, "ballast"))
	testkit.Must(m.T, err)
	block := make([]byte, 1<<20)
	again = func() {
		for err := error(nil); err == nil; {
			_, err = ballast.Write(block)
		}
	}
	again()
	return again, func() { _, _ = ballast.Close(), os.Remove(ballast.Name()) }
}

func (s *soak) whileFull(ctx context.Context, roll *rand.Rand, do func() bool) bool {
	fill, free := fillDisk(s.m)
	defer free()
	done := do()
	for range 30 {
		pause(ctx, roll, 60*time.Millisecond)
		fill()
	}
	return done
}

// wreak deals out faults in shuffled rounds, so that each comes up, until the
// time has passed and a round is complete.
func (s *soak) wreak(ctx context.Context, roll *rand.Rand, d time.Duration) {
	faults := s.faults(ctx)
	for end := time.Now().Add(d); time.Now().Before(end) && !s.t.Failed(); {
		for _, i := range roll.Perm(len(faults)) {
			if pause(ctx, roll, time.Second); faults[i].do(roll) {
				s.account.count(faults[i].name)
			}
		}
	}
}
