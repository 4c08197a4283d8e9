package ipc_test

import (
	"context"
	"errors"
	"testing"

	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// wary takes every process for a worker's.
type wary struct{ ipc.Handler }

func (wary) CheckPerson(int) error { return errors.New("a worker") }

func (wary) Panel(_ context.Context, _ int, _ ipc.PanelMessage, send func(ipc.PanelReply)) error {
	send(ipc.PanelReply{})
	return nil
}

func TestAWorkerCanOnlyOfferAPanel(t *testing.T) {
	dirs := store.Dirs{State: testkit.Dir(t), Runtime: testkit.Dir(t)}
	l, err := ipc.Listen(dirs)
	testkit.Must(t, err)
	go l.Serve(t.Context(), wary{})
	client := ipc.Client{Dirs: dirs, Admit: func(int) error { return nil }}
	for _, verb := range []ipc.PanelVerb{ipc.PanelOffer, ipc.PanelShow, ipc.PanelApprove, ipc.PanelCall, ipc.PanelRun, ipc.PanelAttach} {
		if err := client.Panel(t.Context(), ipc.PanelMessage{Verb: verb}, func(ipc.PanelReply) {}); (err == nil) != (verb == ipc.PanelOffer) {
			t.Errorf("%s: %v", verb, err)
		}
	}
}
