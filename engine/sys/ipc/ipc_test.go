package ipc_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// echo allows every request, with its own name as the reason.
type echo struct {
	ipc.Handler
	name string
}

func (e echo) Ask(_ context.Context, _ int, r models.Request, _ models.Call) (models.Answer, error) {
	return models.Answer{Request: r.ID, Choice: models.AllowOnce, Reason: e.name}, nil
}

func (echo) CheckPerson(int) error { return nil }

func serve(t *testing.T, dirs store.Dirs, name string) (stop func()) {
	l, err := ipc.Listen(dirs)
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { l.Serve(ctx, echo{name: name}); close(done) }()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return stop
}

func ask(t *testing.T, dirs store.Dirs, admit error) (string, error) {
	answer, err := ipc.Client{Dirs: dirs, Admit: func(int) error { return admit }}.Ask(t.Context(), models.Request{ID: "1"}, models.Call{})
	return answer.Reason, err
}

func TestTwoStateFoldersNeverShareAnEngine(t *testing.T) {
	runtime := testkit.Dir(t)
	one, two := store.Dirs{State: testkit.Dir(t), Runtime: runtime}, store.Dirs{State: testkit.Dir(t), Runtime: runtime}
	serve(t, one, "gone")()
	if left, _ := os.ReadDir(runtime); len(left) > 0 {
		t.Errorf("a clean exit left %v", left)
	}
	serve(t, two, "two")
	if got, err := ask(t, one, nil); !errors.Is(err, ipc.ErrNoDaemon) {
		t.Errorf("with no host of its own: got %q, %v", got, err)
	}
	serve(t, one, "one")
	if got, err := ask(t, one, nil); got != "one" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := ipc.Listen(one); !errors.Is(err, ipc.ErrRunning) {
		t.Errorf("a second host: got %v", err)
	}
}

func TestAHookTakesNoAnswerFromAHostThatItDoesNotAdmit(t *testing.T) {
	dir := testkit.Dir(t)
	dirs, refusal := store.Dirs{State: dir, Runtime: dir}, errors.New("a worker")
	serve(t, dirs, "impostor")
	if got, err := ask(t, dirs, refusal); !errors.Is(err, refusal) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAMessageThatIsNotUnderstoodGetsAReasonAndHarmsNobody(t *testing.T) {
	dir := testkit.Dir(t)
	dirs := store.Dirs{State: dir, Runtime: dir}
	serve(t, dirs, "host")
	for message, want := range map[string]string{`{"v":2,"op":"ask","request":{},"call":{}}`: "another version", `{"v":3,"op":"ask"}`: "not a whole message", "nonsense": "invalid"} {
		conn, err := net.Dial("unix", filepath.Join(dir, "daemon.sock"))
		testkit.Must(t, err)
		fmt.Fprintln(conn, message)
		if reply, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(reply, want) {
			t.Errorf("%s: got %q", message, reply)
		}
		testkit.Must(t, conn.Close())
	}
	if got, err := ask(t, dirs, nil); got != "host" {
		t.Errorf("afterwards: got %q, %v", got, err)
	}
}
