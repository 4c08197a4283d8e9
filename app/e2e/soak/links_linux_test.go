package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

const workersPerHost = 5

func TestNothingRunsUnaskedAndNothingIsLostWhileLinksBreak(t *testing.T) {
	home := &soak{t: t, m: rig.New(t), account: newAccount(t)}
	home.m.Configure(config)
	var hosts []*rig.Host
	for _, name := range []string{"big", "small"} {
		h := home.m.AddHost(name)
		hosts = append(hosts, h)
		there := &soak{t: t, m: h.Machine, account: home.account, repos: []string{home.m.Repo}, asking: make(chan struct{}, 3)}
		for range workersPerHost {
			w := there.spawn(len(home.workers), home.m, name)
			w.tree = h.Worker(w.name).Dir
			w.revive()
			home.workers = append(home.workers, w)
		}
	}
	awake, leave := context.WithCancel(t.Context())
	var people, working, faults sync.WaitGroup
	defer people.Wait()
	defer leave()
	people.Go(func() { home.person(awake, 0) })

	storm, calm := context.WithCancel(t.Context())
	for _, w := range home.workers {
		working.Go(func() { w.work(storm) })
	}
	for i, h := range hosts {
		faults.Go(func() { home.breakLink(storm, dice(20+i), h) })
	}
	<-time.After(*length)
	testkit.Eventually(t, func() error {
		return home.account.lacks("calls allowed", "calls declined", "links cut", "links frozen")
	})
	calm()
	faults.Wait()
	working.Wait()

	for _, w := range home.workers {
		w.checkWork()
		w.checkLog()
	}
	for _, w := range home.workers {
		rig.AwaitRow(t, home.m, w.name, func(r rig.Row) bool { return r.StaleSince == nil && r.State == "running" })
	}
	home.account.pushedTo(home.m.Remote)
	if home.account.lacks("calls unanswered") == nil {
		t.Error("a request did not wait for its link")
	}
	home.account.close("pushes on the remote", "events checked")
}

// breakLink cuts, freezes and slows a link in shuffled rounds, and leaves it whole.
func (s *soak) breakLink(ctx context.Context, roll *rand.Rand, h *rig.Host) {
	faults := []struct {
		name  string
		begin func()
	}{
		{"links cut", h.Cut}, {"links frozen", h.Freeze},
		{"links cut with bytes on their way", func() {
			h.Freeze()
			pause(ctx, roll, time.Second)
			h.Cut()
		}},
		{"apps killed", func() { _ = proc.Signal(s.pick(roll, s.own(appLine)), syscall.SIGKILL) }},
	}
	for ctx.Err() == nil {
		for _, i := range roll.Perm(len(faults)) {
			if !pause(ctx, roll, 8*time.Second) {
				break
			}
			h.Delay.Store(roll.Int64N(int64(50 * time.Millisecond)))
			faults[i].begin()
			s.account.count(faults[i].name)
			// One in ten lasts until an answer's deadline, or the link's, has passed.
			pause(ctx, roll, map[bool]time.Duration{true: 20 * time.Second, false: 2 * time.Second}[roll.IntN(10) == 0])
			h.Mend()
		}
	}
}

// removeAndRestoreAfar repeats each step until the host itself shows it done, since a cut link leaves that unknown.
func (w *worker) removeAndRestoreAfar() {
	listed := func() bool {
		return slices.ContainsFunc(w.m.Workers(), func(r rig.Row) bool { return r.Name == w.name })
	}
	for _, step := range [][]string{{"rm", "--force"}, {"restore"}} {
		testkit.Eventually(w.t, func() error {
			res := w.jig(step...)
			said := string(res.Stderr)
			if done := res.Code == 0 || strings.Contains(said, "no worker") || strings.Contains(said, "already has"); !done || listed() != (step[0] == "restore") {
				return fmt.Errorf("%s %s: %s", step[0], w.name, said)
			}
			return nil
		})
	}
	w.account.count("removals")
}
