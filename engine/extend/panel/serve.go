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
func (m *Manager) Serve(ctx context.Context, pid int, msg ipc.PanelMessage, send func(ipc.PanelReply)) (err error) {
	env := strings.FieldsFunc(string(msg.Env), func(r rune) bool { return r == 0 })
	var r ipc.PanelReply
	var reader *Reader
	switch msg.Verb {
	case ipc.PanelList:
		r.Listings = m.Listings()
	case ipc.PanelShow, ipc.PanelOpen:
		r.Panel, err = m.Open(ctx, msg.PanelPlace, env, msg.Verb == ipc.PanelShow)
	case ipc.PanelApprove:
		err = m.Approve(ctx, msg.Approval, pid)
	case ipc.PanelDecline:
		m.Decline(msg.PanelPlace)
	case ipc.PanelClose:
		m.Close(msg.PanelPlace)
	case ipc.PanelForget:
		err = m.Forget()
	case ipc.PanelCall:
		r.Result, err = m.Call(ctx, msg.ToolCall, env, nil)
	case ipc.PanelStart, ipc.PanelRun:
		reader, err = m.Start(ctx, msg.ToolCall, env)
	case ipc.PanelAttach:
		reader, err = m.Attach(msg.Job)
	case ipc.PanelTail:
		r.Events, err = m.Tail(ctx, msg.Job, msg.After)
	case ipc.PanelCancel:
		err = m.Cancel(ctx, msg.Job)
	default:
		err = fmt.Errorf("the jig that is running cannot %.20q a panel; quit it, and start the newer one", msg.Verb)
	}
	if err != nil {
		return err
	}
	if reader != nil {
		defer reader.Close()
		r.Job, r.More = reader.Job(), msg.Verb != ipc.PanelStart
	}
	for send(r); r.More; send(r) {
		r.Events, err = reader.Next(ctx)
		r.More = err == nil
		if !r.More && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}
