package extend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"jig/engine/extend/panel"
	"jig/engine/extend/program"
	"jig/engine/sys/ipc"
	"jig/models"
)

// StartJob starts a tool as a job of the daemon's, and returns its id.
func (ps *Panels) StartJob(ctx context.Context, call models.ToolCall) (string, error) {
	if err := program.CheckArgs(call.Args); err != nil {
		return "", err
	}
	r, err := ps.ask(ctx, opening(ipc.PanelStart, call))
	return r.Job, err
}

// RunJob starts a job and follows it from its first event. With no daemon the job
// runs here, and ends with ctx; started is told which.
func (ps *Panels) RunJob(ctx context.Context, call models.ToolCall, started func(id string, inDaemon bool), each func([]models.JobEvent)) error {
	if err := program.CheckArgs(call.Args); err != nil {
		return err
	}
	m, inDaemon := opening(ipc.PanelRun, call), true
	pass := func(r ipc.PanelReply) {
		if r.More && r.Events == nil {
			started(r.Job, inDaemon)
		}
		each(r.Events)
	}
	if err := ps.tell(ctx, m, pass); !errors.Is(err, ipc.ErrNoDaemon) {
		return err
	}
	manager := ps.NewManager(nil)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer manager.Shut("its command has ended")
	go shutOnForget(ctx, manager, call.PanelPlace)
	inDaemon = false
	return manager.Serve(ctx, os.Getpid(), m, pass)
}

// shutOnForget stands in for the socket, which a job with no daemon lacks.
func shutOnForget(ctx context.Context, manager *panel.Manager, place models.PanelPlace) {
	for tick := time.Tick(500 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if approved, _ := program.Approved(manager.Approvals, place.Folder, place.Dir); approved.V == 0 {
				manager.Shut("its approval was revoked")
			}
		}
	}
}

// AttachJob replays a job's recent events and follows it to its exit.
func (ps *Panels) AttachJob(ctx context.Context, id string, each func([]models.JobEvent)) error {
	return withoutDaemon(id, ps.tell(ctx, ipc.PanelMessage{Verb: ipc.PanelAttach, Job: id}, func(r ipc.PanelReply) { each(r.Events) }))
}

// TailJob waits for a job's events past a number. It may skip all but the newest.
func (ps *Panels) TailJob(ctx context.Context, id string, after int) ([]models.JobEvent, error) {
	r, err := ps.ask(ctx, ipc.PanelMessage{Verb: ipc.PanelTail, Job: id, After: after})
	return r.Events, withoutDaemon(id, err)
}

// CancelJob ends a job and its process group.
func (ps *Panels) CancelJob(ctx context.Context, id string) error {
	_, err := ps.ask(ctx, ipc.PanelMessage{Verb: ipc.PanelCancel, Job: id})
	return withoutDaemon(id, err)
}

func withoutDaemon(job string, err error) error {
	if errors.Is(err, ipc.ErrNoDaemon) {
		return fmt.Errorf("there is no job %.40q: jobs live in the app or the daemon, and neither is running", job)
	}
	return err
}
