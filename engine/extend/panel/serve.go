package panel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"jig/engine/sys/ipc"
)

// Serve does what a message from the process pid asks. Whoever calls it has
// admitted that process, and deals with offers.
func (b *Manager) Serve(ctx context.Context, pid int, m ipc.PanelMessage, send func(ipc.PanelReply)) (err error) {
	env := strings.FieldsFunc(string(m.Env), func(r rune) bool { return r == 0 })
	var r ipc.PanelReply
	var reader *Reader
	switch m.Verb {
	case ipc.PanelList:
		r.Listings = b.Listings()
	case ipc.PanelShow, ipc.PanelOpen:
		r.Panel, err = b.Open(ctx, m.PanelPlace, env, m.Verb == ipc.PanelShow)
	case ipc.PanelApprove:
		err = b.Approve(ctx, m.Approval, pid)
	case ipc.PanelDecline:
		b.Decline(m.PanelPlace)
	case ipc.PanelClose:
		b.Close(m.PanelPlace)
	case ipc.PanelForget:
		err = b.Forget()
	case ipc.PanelCall:
		r.Result, err = b.Call(ctx, m.ToolCall, env, nil)
	case ipc.PanelStart, ipc.PanelRun:
		reader, err = b.Start(ctx, m.ToolCall, env)
	case ipc.PanelAttach:
		reader, err = b.Attach(m.Job)
	case ipc.PanelTail:
		r.Events, err = b.Tail(ctx, m.Job, m.After)
	case ipc.PanelCancel:
		err = b.Cancel(ctx, m.Job)
	default:
		err = fmt.Errorf("the jig that is running cannot %.20q a panel; quit it, and start the newer one", m.Verb)
	}
	if err != nil {
		return err
	}
	if reader != nil {
		defer reader.Close()
		r.Job, r.More = reader.Job(), m.Verb != ipc.PanelStart
	}
	for send(r); r.More; send(r) {
		r.Events, err = reader.Next(ctx)
		if r.More = err == nil; !r.More && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}
