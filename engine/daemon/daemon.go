// Package daemon is the one process that holds the socket, the queue of requests,
// the tick, the polls and the open panels. That is `jig daemon`, or else the first app.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"jig/engine/daemon/hosts"
	"jig/engine/daemon/journal"
	"jig/engine/extend"
	"jig/engine/extend/poll"
	"jig/engine/guard/retention"
	"jig/engine/guard/secret"
	"jig/engine/memory"
	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// Daemon runs the daemon in this process, or reaches the one in another.
type Daemon struct {
	Dirs     store.Dirs
	Client   ipc.Client
	Repos    *work.Repos
	Settings *work.Settings
	Workers  *work.Workers
	Reviews  *work.Reviews
	Checks   *work.Checks
	Radar    *work.Radar
	Remotes  *work.Remotes
	Issues   *work.Issues
	Tickets  *memory.Tickets
	Secrets  *secret.References
	Pruner   retention.Pruner
	Panels   *extend.Panels
	Plugins  *extend.Plugins
	Poller   *poll.Poller
	Hosts    *hosts.Hosts
}

// listen makes this process the daemon, and has it look after the repository
// that it was started in.
func (d *Daemon) listen(ctx context.Context) (*ipc.Listener, error) {
	if err := person.Only(d.Dirs); err != nil {
		return nil, err
	}
	// The lock is also held for an instant by anyone who looks at it, and by a killed daemon.
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		listener, err := ipc.Listen(d.Dirs)
		if here := d.Repos.Here(); err == nil && here.GitDir != "" {
			if err := d.Dirs.Track(here); err != nil {
				listener.Close()
				return nil, err
			}
		}
		if !errors.Is(err, ipc.ErrRunning) {
			return listener, err
		}
		if time.Now().After(deadline) {
			if ipc.DaemonPid(d.Dirs) != 0 {
				return nil, d.alreadyRunning()
			}
			return nil, err
		}
		switch status, err := d.Client.Status(ctx); {
		case err != nil: // a daemon that does not answer may be dying
		case status.App:
			return nil, fmt.Errorf("%w, inside the app; quit that first", d.alreadyRunning())
		default:
			return nil, d.alreadyRunning()
		}
	}
}

func (d *Daemon) alreadyRunning() error {
	if pid := ipc.DaemonPid(d.Dirs); pid != 0 {
		return fmt.Errorf("daemon already running (pid %d)", pid)
	}
	return errors.New("daemon already running (in another pid namespace)")
}

// Run is the daemon with no screen, until ctx ends or it is told to
// stop. Its log also goes to echo.
func (d *Daemon) Run(ctx context.Context, echo io.Writer) error {
	listener, err := d.listen(ctx)
	if err != nil {
		return err
	}
	s := d.newServer(echo)
	ctx, s.stop = context.WithCancel(ctx)
	s.run(ctx, listener, s.supervisor.Run)
	return nil
}

// TickOnce is the daemon for one whole tick.
func (d *Daemon) TickOnce(ctx context.Context, echo io.Writer, timeout time.Duration) (err error) {
	listener, err := d.listen(ctx)
	if err != nil {
		return err
	}
	s := d.newServer(echo)
	ctx, s.stop = context.WithCancel(ctx)
	late := make(chan error, 1)
	timer := time.AfterFunc(timeout, func() {
		var busy []string
		for _, actor := range s.Status().Actors {
			if !actor.BusySince.IsZero() {
				busy = append(busy, strings.TrimSpace(actor.Name+" "+actor.BusyWith))
			}
		}
		late <- fmt.Errorf("the tick did not end within %s (still busy: %s); try a longer --timeout", timeout, strings.Join(busy, ", "))
		s.stop()
	})
	s.run(ctx, listener, func(ctx context.Context) {
		_, _ = d.Workers.List(ctx, true) // so that the tick knows what only the screens say
		s.supervisor.Once(ctx)
		err = ctx.Err()
	})
	if !timer.Stop() {
		return <-late
	}
	return err
}

// Status asks the daemon how it is.
func (d *Daemon) Status(ctx context.Context) (models.DaemonStatus, error) {
	status, err := d.Client.Status(ctx)
	switch pid := ipc.DaemonPid(d.Dirs); {
	case err == nil:
		status.Pid = pid
		return status, nil
	case ipc.Host(d.Dirs) == 0:
		return models.DaemonStatus{State: models.DaemonNotRunning, Actors: []models.Actor{}}, nil
	case errors.Is(err, ipc.ErrNoDaemon) || errors.Is(err, context.DeadlineExceeded):
		return models.DaemonStatus{State: models.DaemonStalled, Pid: pid, Actors: []models.Actor{}}, nil
	default:
		return status, err
	}
}

// Stop asks the daemon to stop, and waits until it has left the socket.
// It reports whether one was running.
func (d *Daemon) Stop(ctx context.Context) (ran bool, err error) {
	pid := ipc.Host(d.Dirs)
	if pid == 0 {
		return false, nil
	}
	err = d.Client.Stop(ctx)
	if err != nil && !errors.Is(err, ipc.ErrNoDaemon) && !errors.Is(err, context.DeadlineExceeded) {
		return true, err
	}
	for deadline := time.Now().Add(10 * time.Second); ipc.Host(d.Dirs) == pid; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) || ctx.Err() != nil {
			return true, errors.New("the daemon has not stopped; `jig daemon status` says which process to end")
		}
	}
	return true, nil
}

// Journal returns a reader of the activity log.
func (d *Daemon) Journal() *journal.Reader { return &journal.Reader{Dir: d.Dirs.Logs()} }

// Log returns the last n lines of the activity log, the newest first.
func (d *Daemon) Log(n int) ([]string, error) {
	lines, err := d.Journal().Tail(n)
	slices.Reverse(lines)
	return lines, err
}

// Watch calls show with each new snapshot until ctx ends. If there is no daemon,
// or it goes, this process becomes the daemon.
func (d *Daemon) Watch(ctx context.Context, show func(models.Snapshot)) error {
	for ctx.Err() == nil {
		listener, err := ipc.Listen(d.Dirs)
		if err == nil {
			s := d.newServer()
			go func() { _ = s.Watch(ctx, show) }()
			s.run(ctx, listener, s.supervisor.Run)
			break
		}
		if !errors.Is(err, ipc.ErrRunning) {
			return err
		}
		if err := d.Client.Watch(ctx, show); !errors.Is(err, ipc.ErrNoDaemon) {
			return err
		}
		time.Sleep(20 * time.Millisecond) // another process is taking over
	}
	return ctx.Err()
}

// Unattended counts the live workers if no daemon is there to answer them.
func (d *Daemon) Unattended() (n int) {
	if ipc.Host(d.Dirs) != 0 {
		return 0
	}
	logs, _ := worker.NewLogs(d.Dirs).Refresh()
	for _, l := range logs {
		if !l.Worker(time.Now(), time.Hour).AgentState.Ended() {
			n++
		}
	}
	return n
}
