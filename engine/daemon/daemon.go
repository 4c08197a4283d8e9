package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"jig/engine/admin/service"
	"jig/engine/daemon/journal"
	"jig/engine/sys/ipc"
	"jig/models"
)

// takeSeat makes this process the host, and has it look after the repository
// that it was started in.
func (e *Engine) takeSeat(ctx context.Context) (*ipc.Listener, error) {
	if err := e.PersonOnly(); err != nil {
		return nil, err
	}
	// The lock is also held for an instant by anyone who looks at it, and by a killed host.
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		seat, err := ipc.Listen(e.dirs)
		if here := e.Here(); err == nil && here.GitDir != "" {
			if err := e.dirs.Track(here); err != nil {
				seat.Close()
				return nil, err
			}
		}
		if !errors.Is(err, ipc.ErrRunning) {
			return seat, err
		}
		if time.Now().After(deadline) {
			if ipc.DaemonPid(e.dirs) != 0 {
				return nil, e.alreadyRunning()
			}
			return nil, err
		}
		switch status, err := e.client().Status(ctx); {
		case err != nil: // a host that does not answer may be dying
		case status.App:
			return nil, fmt.Errorf("%w, inside the app; quit that first", e.alreadyRunning())
		default:
			return nil, e.alreadyRunning()
		}
	}
}

func (e *Engine) alreadyRunning() error {
	if pid := ipc.DaemonPid(e.dirs); pid != 0 {
		return fmt.Errorf("daemon already running (pid %d)", pid)
	}
	return errors.New("daemon already running (in another pid namespace)")
}

// RunDaemon hosts the engine with no screen, until ctx ends or it is told to
// stop. Its log also goes to echo.
func (e *Engine) RunDaemon(ctx context.Context, echo io.Writer) error {
	seat, err := e.takeSeat(ctx)
	if err != nil {
		return err
	}
	h := e.newHost(echo)
	ctx, h.stop = context.WithCancel(ctx)
	h.run(ctx, seat, h.supervisor.Run)
	return nil
}

// TickOnce hosts the engine for one whole tick.
func (e *Engine) TickOnce(ctx context.Context, echo io.Writer, timeout time.Duration) (err error) {
	seat, err := e.takeSeat(ctx)
	if err != nil {
		return err
	}
	h := e.newHost(echo)
	ctx, h.stop = context.WithCancel(ctx)
	late := make(chan error, 1)
	timer := time.AfterFunc(timeout, func() {
		var busy []string
		for _, actor := range h.Status().Actors {
			if !actor.BusySince.IsZero() {
				busy = append(busy, strings.TrimSpace(actor.Name+" "+actor.BusyWith))
			}
		}
		late <- fmt.Errorf("the tick did not end within %s (still busy: %s); try a longer --timeout", timeout, strings.Join(busy, ", "))
		h.stop()
	})
	h.run(ctx, seat, func(ctx context.Context) {
		_, _ = e.Workers(ctx, true) // so that the tick knows what only the screens say
		h.supervisor.Once(ctx)
		err = ctx.Err()
	})
	if !timer.Stop() {
		return <-late
	}
	return err
}

// DaemonStatus asks the host how it is.
func (e *Engine) DaemonStatus(ctx context.Context) (models.DaemonStatus, error) {
	status, err := e.client().Status(ctx)
	switch pid := ipc.DaemonPid(e.dirs); {
	case err == nil:
		status.Pid = pid
		return status, nil
	case ipc.Host(e.dirs) == 0:
		return models.DaemonStatus{State: models.DaemonNotRunning, Actors: []models.Actor{}}, nil
	case errors.Is(err, ipc.ErrNoDaemon) || errors.Is(err, context.DeadlineExceeded):
		return models.DaemonStatus{State: models.DaemonStalled, Pid: pid, Actors: []models.Actor{}}, nil
	default:
		return status, err
	}
}

// StopDaemon asks the daemon to stop, and waits until it has left the socket.
// It reports whether one was running.
func (e *Engine) StopDaemon(ctx context.Context) (ran bool, err error) {
	host := ipc.Host(e.dirs)
	if host == 0 {
		return false, nil
	}
	err = e.client().Stop(ctx)
	if err != nil && !errors.Is(err, ipc.ErrNoDaemon) && !errors.Is(err, context.DeadlineExceeded) {
		return true, err
	}
	for deadline := time.Now().Add(10 * time.Second); ipc.Host(e.dirs) == host; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) || ctx.Err() != nil {
			return true, errors.New("the daemon has not stopped; `jig daemon status` says which process to end")
		}
	}
	return true, nil
}

// Journal returns a reader of the activity log.
func (e *Engine) Journal() *journal.Reader { return &journal.Reader{Dir: e.dirs.Logs()} }

// Log returns the last n lines of the activity log, the newest first.
func (e *Engine) Log(n int) ([]string, error) {
	lines, err := e.Journal().Tail(n)
	slices.Reverse(lines)
	return lines, err
}

// Service returns the installer of the daemon as a service, with the options completed.
func (e *Engine) Service(o service.Options) (service.Installer, service.Options, error) {
	err := e.PersonOnly()
	if err == nil {
		o.Jig, err = e.workers.Jig()
	}
	return service.Installer{Run: e.workers.Run, Getenv: os.Getenv}, o, err
}
