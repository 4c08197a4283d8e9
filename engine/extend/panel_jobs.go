package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"jig/engine/extend/panel"
	"jig/engine/extend/tool"
	"jig/engine/sys/ipc"
	"jig/models"
)

// StartJob starts a tool as a job of the host's, and returns its id.
func (e *Engine) StartJob(ctx context.Context, call models.ToolCall) (string, error) {
	if err := tool.CheckArgs(call.Args); err != nil {
		return "", err
	}
	r, err := e.askPanels(ctx, opening(ipc.PanelStart, call))
	return r.Job, err
}

// RunJob starts a job and follows it from its first event. With no host the job
// runs here, and ends with ctx; started is told which.
func (e *Engine) RunJob(ctx context.Context, call models.ToolCall, started func(id string, hosted bool), each func([]models.JobEvent)) error {
	if err := tool.CheckArgs(call.Args); err != nil {
		return err
	}
	m, hosted := opening(ipc.PanelRun, call), true
	pass := func(r ipc.PanelReply) {
		if r.More && r.Events == nil {
			started(r.Job, hosted)
		}
		each(r.Events)
	}
	if err := e.tellPanels(ctx, m, pass); !errors.Is(err, ipc.ErrNoDaemon) {
		return err
	}
	board := e.newBoard(nil)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer board.Shut("its command has ended")
	go shutOnForget(ctx, board, call.PanelPlace)
	hosted = false
	return board.Serve(ctx, os.Getpid(), m, pass)
}

// shutOnForget stands in for the socket, which a job with no host lacks.
func shutOnForget(ctx context.Context, board *panel.Manager, place models.PanelPlace) {
	for tick := time.Tick(500 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if approved, _ := board.Approvals.Find(place.Folder, place.Dir); approved.V == 0 {
				board.Shut("its approval was revoked")
			}
		}
	}
}

// AttachJob replays a job's recent events and follows it to its exit.
func (e *Engine) AttachJob(ctx context.Context, id string, each func([]models.JobEvent)) error {
	return hostless(id, e.tellPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelAttach, Job: id}, func(r ipc.PanelReply) { each(r.Events) }))
}

// TailJob waits for a job's events past a number. It may skip all but the newest.
func (e *Engine) TailJob(ctx context.Context, id string, after int) ([]models.JobEvent, error) {
	r, err := e.askPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelTail, Job: id, After: after})
	return r.Events, hostless(id, err)
}

// CancelJob ends a job and its process group.
func (e *Engine) CancelJob(ctx context.Context, id string) error {
	_, err := e.askPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelCancel, Job: id})
	return hostless(id, err)
}

func hostless(job string, err error) error {
	if errors.Is(err, ipc.ErrNoDaemon) {
		return fmt.Errorf("there is no job %.40q: jobs live in the app or the daemon, and neither is running", job)
	}
	return err
}
