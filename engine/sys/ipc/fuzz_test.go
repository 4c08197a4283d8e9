package ipc_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"path/filepath"
	"sync/atomic"
	"testing"

	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// shut takes every process for a worker's, and notes what gets past that.
type shut struct{ reached *atomic.Bool }

var errShut = errors.New("no")

func (shut) CheckPerson(int) error       { return errShut }
func (shut) Status() models.DaemonStatus { return models.DaemonStatus{} }

func (shut) Ask(context.Context, int, models.Request, models.Call) (models.Answer, error) {
	return models.Answer{}, errShut
}

func (s shut) Stop() error                                        { s.reached.Store(true); return nil }
func (s shut) Answer(context.Context, models.Answer) error        { return s.Stop() }
func (s shut) Watch(context.Context, func(models.Snapshot)) error { return s.Stop() }

func (s shut) Preview(context.Context, string) (models.Preview, error) {
	return models.Preview{}, s.Stop()
}

func (s shut) Panel(_ context.Context, _ int, m ipc.PanelMessage, _ func(ipc.PanelReply)) error {
	if m.Verb == ipc.PanelOffer {
		return errShut
	}
	return s.Stop()
}

func FuzzNoMessageFromAWorkerReachesWhatOnlyAPersonMayDo(f *testing.F) {
	for _, seed := range []string{
		`{"v":3,"op":"answer","answer":{"request":"1","choice":"once"}}`, `{"v":3,"op":"ask","request":{},"call":{},"answer":{}}`,
		`{"v":3,"op":"panel","panel":{"verb":"offer"}}`, `{"v":3,"op":"status","OP":"stop"}`, `{"v":3,"op":"watch"}{`, "null",
	} {
		f.Add([]byte(seed))
	}
	dir, handler := testkit.Dir(f), shut{new(atomic.Bool)}
	l, err := ipc.Listen(store.Dirs{State: dir, Runtime: dir})
	testkit.Must(f, err)
	go l.Serve(f.Context(), handler)
	f.Fuzz(func(t *testing.T, message []byte) {
		conn, err := net.Dial("unix", filepath.Join(dir, "daemon.sock"))
		testkit.Must(t, err)
		defer conn.Close()
		_, _ = conn.Write(message)
		_ = conn.(*net.UnixConn).CloseWrite()
		text, _ := io.ReadAll(conn)
		var reply struct{ Answer *models.Answer }
		if handler.reached.Load() || len(text) > 0 && (json.Unmarshal(text, &reply) != nil || reply.Answer != nil) {
			t.Errorf("reached the engine: %t; got %q", handler.reached.Load(), text)
		}
	})
}

func (s shut) Host(context.Context, string) (func(context.Context, io.ReadWriteCloser), error) {
	s.reached.Store(true)
	return nil, errShut
}
