package soak

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the calls, answers and faults; how they interleave is up to the machine")
	length = flag.Duration("length", 10*time.Second, "how long faults go on, at least")
)

const (
	workers = 50
	config  = "daemon.interval_seconds = 2\nrules = [{ tool = 'bash', command = 'forbidden *', decision = 'deny' }]\n"
)

type soak struct {
	t       *testing.T
	m       *rig.Machine
	binary  string
	dirs    store.Dirs
	repos   []string
	workers []*worker
	lander  *lander
	account *account
	// asking has a place for each request that may wait. With no limit, all
	// workers would soon be waiting and none working.
	asking chan struct{}
	// spared is the host that is being measured, or 0.
	spared int
	deaf   sync.WaitGroup
}

func dice(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

// pause waits for up to most, and reports whether ctx goes on.
func pause(ctx context.Context, roll *rand.Rand, most time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(time.Duration(roll.Int64N(int64(most)))):
	}
	return ctx.Err() == nil
}

func (s *soak) client() ipc.Client {
	return ipc.Client{Dirs: s.dirs, Admit: func(int) error { return nil }}
}

func TestNothingRunsUnaskedAndNothingIsLostWhileThingsBreak(t *testing.T) {
	s := prepare(t)
	awake, leave := context.WithCancel(t.Context())
	var people sync.WaitGroup
	defer people.Wait()
	defer leave()
	for n := range 2 {
		people.Go(func() { s.person(awake, n) })
	}
	s.storm(dice(1), *length/2)

	// A leak shows only in a host that lives, so from now on one does.
	testkit.Eventually(t, func() error {
		status, err := s.client().Status(t.Context())
		s.spared = status.Pid
		return err
	})
	before := s.level(func(now, last level) bool { return now == last })
	s.storm(dice(2), *length/2)
	after := s.level(func(now, _ level) bool {
		return now.goroutines <= before.goroutines+2 && now.descriptors <= before.descriptors+2 && now.megabytes <= 2*before.megabytes
	})
	t.Logf("the host at rest had %+v, and after more faults %+v", before, after)

	for _, w := range s.workers {
		w.checkWork()
		w.checkLog()
	}
	s.lander.audit()
	s.account.pushedTo(s.m.Remote)
	for _, row := range s.m.Workers() {
		if row.State != "running" {
			t.Errorf("a worker that runs and waits for nobody is listed as %+v", row)
		}
	}
	s.account.close("calls allowed", "calls declined", "pushes on the remote", "events checked", "workers landed")
}

func prepare(t *testing.T) *soak {
	m := machine(t)
	s := &soak{
		t: t, m: m, binary: rig.Binary(t), dirs: store.Dirs{State: m.State()}, asking: make(chan struct{}, 6),
		account: newAccount(t),
	}
	m.Configure(config)
	for _, mux := range []string{"tmux", "pty"} {
		repo := filepath.Join(m.Home, "on-"+mux)
		m.Program("git", "clone", m.Remote, repo)
		testkit.Write(t, filepath.Join(repo, "jig.local.toml"), fmt.Sprintf("spawn.mux = %q\n", mux))
		s.repos = append(s.repos, repo)
	}
	for i := range workers {
		s.workers = append(s.workers, s.spawn(i, m, ""))
	}
	for _, row := range m.Workers() {
		w := s.workers[slices.IndexFunc(s.workers, func(w *worker) bool { return w.name == row.Name })]
		w.tree = row.Worktree
		w.revive()
	}
	s.lander = s.newLander()
	s.startDaemon()
	return s
}

// storm has the workers work through faults, and returns once all are at rest.
func (s *soak) storm(roll *rand.Rand, d time.Duration) {
	ctx, calm := context.WithCancel(s.t.Context())
	defer calm()
	var working sync.WaitGroup
	for _, w := range s.workers {
		working.Go(func() { w.work(ctx) })
	}
	working.Go(func() { s.lander.work(ctx) })
	s.wreak(ctx, roll, d)
	calm()
	// A request that is never answered would hold its worker for ever.
	stuck := time.AfterFunc(2*testkit.Patience, func() {
		s.t.Errorf("calls are still waiting: %s", s.m.Run("", "ps", "-g").Stdout)
		for _, pid := range append(s.own("jig hook"), s.own("jig _run")...) {
			_ = proc.Signal(pid, syscall.SIGKILL)
		}
	})
	defer stuck.Stop()
	working.Wait()
	s.deaf.Wait()
	if s.t.Failed() {
		s.t.FailNow()
	}
}

type level struct{ goroutines, descriptors, megabytes int }

// level measures the spared host until settled accepts it, beside the measure before.
func (s *soak) level(settled func(now, last level) bool) (now level) {
	testkit.Eventually(s.t, func() error {
		last := now
		status, err := s.client().Status(s.t.Context())
		if err != nil || status.Pid != s.spared {
			s.t.Fatalf("the host %d has gone: %+v, %v", s.spared, status, err)
		}
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.spared))
		var size, resident int
		_, err = fmt.Sscan(testkit.Read(s.t, fmt.Sprintf("/proc/%d/statm", s.spared)), &size, &resident)
		if now = (level{status.Goroutines, len(open), resident * os.Getpagesize() >> 20}); err == nil && !settled(now, last) {
			err = fmt.Errorf("the host has not levelled off: it has %+v", now)
		}
		return err
	})
	return now
}
