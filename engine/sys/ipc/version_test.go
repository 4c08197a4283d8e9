package ipc_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/guard/gate"
	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// firstHost answers as the first release does, and allows every request that it takes.
func firstHost(t *testing.T) ipc.Client {
	dirs := store.Dirs{State: testkit.Dir(t)}
	socket, lock := filepath.Join(dirs.State, "daemon.sock"), filepath.Join(dirs.State, "daemon.lock")
	testkit.Write(t, lock, fmt.Sprintf(`{"v":1,"pid":%d,"socket":%q}`, os.Getpid(), socket))
	unlock, err := store.Lock(t.Context(), lock)
	testkit.Must(t, err)
	t.Cleanup(unlock)
	listener, err := net.Listen("unix", socket)
	testkit.Must(t, err)
	context.AfterFunc(t.Context(), func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var m struct{ V int }
			if _ = json.NewDecoder(conn).Decode(&m); m.V == 1 {
				fmt.Fprintln(conn, `{"v":1,"answer":{"request":"1","choice":"once"},"status":{"state":"running"}}`)
			} else {
				fmt.Fprintln(conn, `{"v":1,"error":"two versions of jig are running (protocols 1 and 2); quit the older one"}`)
			}
			_ = conn.Close()
		}
	}()
	return ipc.Client{Dirs: dirs, Admit: func(int) error { return nil }}
}

func TestAnOlderHostIsAskedOnlyWhatItWouldShowWhole(t *testing.T) {
	client := firstHost(t)
	for name, c := range map[string]struct {
		request models.Request
		call    models.Call
		want    error
	}{
		"a push":              {call: models.Call{Tool: models.ToolBash, Command: "git push", Background: true}},
		"an edit":             {call: models.Call{Path: "a", Edits: []models.Edit{{Old: "x"}}}},
		"a warning":           {request: models.Request{Warning: "It repeats."}, want: ipc.ErrOlderHost},
		"leaving the sandbox": {request: models.Request{Asks: []models.Finding{{Action: gate.ActionOutside}}}, want: ipc.ErrOlderHost},
		"a patch":             {call: models.Call{Changes: []models.Change{{Path: "a"}}}, want: ipc.ErrOlderHost},
		"a fuzzy edit":        {call: models.Call{Edits: []models.Edit{{Fuzzy: true}}}, want: ipc.ErrOlderHost},
		"a connection":        {call: models.Call{Need: &models.Need{}}, want: ipc.ErrOlderHost},
		"a plugin's tool":     {call: models.Call{Tool: models.OwnToolPrefix + "deploy"}, want: ipc.ErrOlderHost},
	} {
		c.request.ID = "1"
		if _, err := client.Ask(t.Context(), c.request, c.call); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnOlderHostCanBeSeenAndStoppedButNotJoined(t *testing.T) {
	client := firstHost(t)
	if status, err := client.Status(t.Context()); err != nil || !status.Older {
		t.Errorf("got %+v, %v", status, err)
	}
	testkit.Must(t, client.Stop(t.Context()))
	for _, err := range []error{client.Watch(t.Context(), nil), client.Panel(t.Context(), ipc.PanelMessage{Verb: ipc.PanelList}, nil)} {
		if !errors.Is(err, ipc.ErrOlderHost) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnOlderHookIsAnsweredAndAnOlderScreenIsToldToRestart(t *testing.T) {
	dir := testkit.Dir(t)
	serve(t, store.Dirs{State: dir, Runtime: dir}, "host")
	const told = `{"v":1,"error":"the jig that is running is newer`
	for message, want := range map[string]string{
		`{"v":1,"op":"ask","request":{"id":"1"},"call":{}}`: `{"v":1,"answer":`,
		`{"v":1,"op":"watch"}`:                              told,
		`{"v":1,"op":"answer","answer":{"request":"1"}}`:    told,
	} {
		conn, err := net.Dial("unix", filepath.Join(dir, "daemon.sock"))
		testkit.Must(t, err)
		fmt.Fprintln(conn, message)
		if reply, _ := bufio.NewReader(conn).ReadString('\n'); !strings.HasPrefix(reply, want) {
			t.Errorf("%s: got %q", message, reply)
		}
		testkit.Must(t, conn.Close())
	}
}
