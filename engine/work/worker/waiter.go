package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

// WaiterCommand is the hidden jig command that calls RunWaiter.
const WaiterCommand = "_wait"

const (
	// A waiter looks at a few files this often, and starts git only once they have changed.
	waiterLooks = time.Second
	// roomLooks paces one that is held, which reads every worker's log each time.
	roomLooks = 3 * time.Second
	// refetchEvery paces its fetches while a merged pull request is not in the base.
	refetchEvery = time.Minute
)

// startWaiter starts the process that holds a queued worker's environment, which
// is this one's. Like a keeper, it holds the worker's lock and takes a request to stop.
func (m *Manager) startWaiter(ctx context.Context, l *Log) error {
	jig, err := m.Jig()
	if err == nil {
		err = l.Folder.Append(models.Event{Type: models.EventQueued})
	}
	if err != nil {
		return err
	}
	waiter, err := proc.Detach(proc.Cmd{Argv: []string{jig, WaiterCommand, l.Folder.ID()}, Dir: "/", Env: os.Environ()})
	if err != nil {
		return err
	}
	go func() { _ = waiter.Wait() }()
	if !await(ctx, 10*time.Millisecond, func() bool { return store.Held(l.Folder.aliveLock()) }) {
		_ = proc.Signal(waiter.Pid(), syscall.SIGTERM)
		return cmp.Or(ctx.Err(), fmt.Errorf("the process that would wait for %s did not start; run `jig doctor`", l.Folder.ID()))
	}
	return nil
}

// RunWaiter starts a queued worker once its predecessor's work has merged.
func (m *Manager) RunWaiter(ctx context.Context, id string) error {
	l, err := m.Load(id)
	if err != nil {
		return err
	}
	listener, err := l.Folder.listen(stopSocket)
	if err != nil {
		return err
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	go serveStop(listener, stop)
	unlock, err := store.Lock(waiting, l.Folder.aliveLock())
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	// The keeper needs both the socket and the lock.
	leave := sync.OnceFunc(func() {
		_ = listener.Close()
		unlock()
	})
	defer leave()
	base, err := m.awaitMerge(waiting, l)
	if err != nil {
		return err
	}
	releaseRoom := func() {}
	if base != "" {
		if releaseRoom, err = m.awaitRoom(waiting, l, base); err != nil {
			return err
		}
		defer releaseRoom()
	}
	// Whoever has claimed it meanwhile may be stopping it.
	release, err := store.Lock(waiting, l.Folder.busyLock())
	if err != nil {
		return err
	}
	defer release()
	if waiting.Err() != nil {
		return waiting.Err()
	}
	if base == "" {
		name := proc.Quote(l.Origin.Name)
		return l.Folder.Append(models.Event{Type: models.EventQueued, Text: fmt.Sprintf(
			"%s was removed before its work merged; `jig resume %s` starts without that work, and `jig rm %[2]s` drops the task", l.Origin.After, name)})
	}
	return m.startQueued(ctx, l, base, func() {
		leave()
		releaseRoom()
	})
}

// awaitRoom is takeRoom for a queued worker, whose row says why it is held meanwhile.
func (m *Manager) awaitRoom(ctx context.Context, l *Log, base string) (release func(), err error) {
	for said := ""; err == nil; err = pause(ctx, roomLooks) {
		release, err := m.takeRoom(ctx, 1)
		held, isHeld := errors.AsType[*HeldError](err)
		if err == nil {
			return sync.OnceFunc(release), nil
		} else if !isHeld {
			return nil, err
		}
		// The figures in a reason change all the time, and would fill the log.
		if reason := strings.Fields(held.Why)[0]; reason != said {
			said = reason
			_ = l.Folder.Append(models.Event{Type: models.EventHeld, Text: held.Why, Detail: base})
		}
		if l.Folder.Origin() == nil {
			return nil, ErrUnknown
		}
	}
	return nil, err
}

// awaitMerge returns a base that has the predecessor's work, or "" if that was removed unmerged.
func (m *Manager) awaitMerge(ctx context.Context, l *Log) (base string, err error) {
	before, seen := m.byName(l.Origin.Repo, l.Origin.After), ""
	for ; err == nil; err = pause(ctx, waiterLooks) {
		// A removal tells this log before it deletes that one, so they are read in this order.
		gone := before == nil || before.Refresh() != nil || before.Origin == nil
		if err := l.Refresh(); err != nil || l.Origin == nil {
			return "", errors.Join(ErrUnknown, err)
		}
		known := cmp.Or(l.AfterRemoved, &predecessor{})
		if gone = gone || l.AfterRemoved != nil; !gone {
			known.Pull = before.Pull
		}
		merged := known.pullMerged()
		// An agent in mid-turn may have more to commit.
		if !merged && !gone && before.alive() && before.inTurn() {
			continue
		}
		stamp := mergeStamp(l.Origin.Repo, before, merged)
		if stamp != "" && stamp == seen && (merged || !gone) {
			continue
		}
		if seen = stamp; !gone {
			known = new(m.describe(ctx, before))
		}
		base, err := m.Trees.BaseWith(ctx, treeOf(l), known.Tip, known.Pull)
		if base != "" || err == nil && gone && !merged {
			return base, nil
		}
	}
	return "", err
}

// mergeStamp returns a text that changes when it is worth looking again for the work of
// before, which may be nil. It is empty if a change could go unnoticed.
func mergeStamp(repo models.Repo, before *Log, pullMerged bool) string {
	if pullMerged {
		return fmt.Sprint("merged ", time.Now().Truncate(refetchEvery))
	}
	stamp := git.BranchesStamp(repo)
	if stamp != "" && before != nil { // a landing is logged just after its branch has moved
		stamp += before.LastLanded.As
	}
	return stamp
}
