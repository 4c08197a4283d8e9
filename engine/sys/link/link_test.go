package link

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"jig/engine/sys/store"
	"jig/models"
)

type part struct{ cancelled chan struct{} }

func (part) Echo(prefix string, in io.Reader, out io.Writer, tell func(int, string)) (int64, error) {
	tell(1, prefix)
	n, _ := io.Copy(out, in)
	return n, fmt.Errorf("wrapped: %w", &models.UnsavedError{Name: "api"})
}

func (p part) Wait(ctx context.Context, _ io.Reader, started func()) {
	started()
	<-ctx.Done()
	close(p.cancelled)
}

func (part) Distrust() error { return &models.UntrustedError{} }
func (part) Panic()          { panic("a bug") }

// connect returns a link that goes through a shared one, as a command's does through the daemon's.
func connect(t *testing.T, serve func(context.Context, io.ReadWriteCloser)) (l *Link, cut func()) {
	open := func(serve func(context.Context, io.ReadWriteCloser)) *Link {
		near, far := net.Pipe()
		go serve(t.Context(), far)
		l, err := Open(t.Context(), near)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(l.Close)
		return l
	}
	shared := open(serve)
	return open(shared.Share), shared.Close
}

func TestACallCarriesValuesStreamsAndItsError(t *testing.T) {
	l, _ := connect(t, Parts{"P": part{}}.Serve)
	sent := strings.Repeat("\xff\x00line\n", 500_000)
	var got strings.Builder
	var n int
	var told string
	err := l.Call(t.Context(), "P.Echo", &n, "a", Input{strings.NewReader(sent)}, Output{&got}, func(i int, text string) { told = fmt.Sprint(i, text) })
	if unsaved, _ := errors.AsType[*models.UnsavedError](err); unsaved == nil || unsaved.Name != "api" || n != len(sent) || got.String() != sent || told != "1a" {
		t.Errorf("got %d bytes, %d echoed, %q and %v", n, got.Len(), told, err)
	}
	for method, want := range map[string]string{"P.Distrust": "not trusted", "P.Panic": "a bug", "P.none": "has no", "Q.Echo": "has no", "P.Echo": "wrong number"} {
		if err := l.Call(t.Context(), method, nil); err == nil || !strings.Contains(err.Error(), want) || errors.As(err, new(*models.UntrustedError)) {
			t.Errorf("%s gave %v", method, err)
		}
	}
}

func TestACallEndsAtBothEndsWhenItIsCancelledOrCut(t *testing.T) {
	for _, want := range []error{context.Canceled, ErrBroken} {
		p := part{make(chan struct{})}
		l, end := connect(t, Parts{"P": p}.Serve)
		ctx, cancel := context.WithCancel(t.Context())
		if errors.Is(want, context.Canceled) {
			end = cancel
		}
		silent, keyboard := io.Pipe()
		t.Cleanup(func() { _ = keyboard.Close() })
		if err := l.Call(ctx, "P.Wait", nil, Input{silent}, end); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		<-p.cancelled
		cancel()
	}
}

func TestInputThatOneCallLeavesUnreadHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, _ := connect(t, Parts{"P": part{make(chan struct{})}}.Serve)
		go func() {
			_ = l.Call(t.Context(), "P.Wait", nil, Input{bytes.NewReader(make([]byte, 8*callBuffer))}, func() {})
		}()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var n int
		if err := l.Call(ctx, "P.Echo", &n, "a", Input{bytes.NewReader(make([]byte, 100_000))}, Output{}, func(int, string) {}); n != 100_000 {
			t.Errorf("got %d bytes and %v", n, err)
		}
	})
}

func TestServingEndsOnlyOnceEachCallHasTidiedUp(t *testing.T) {
	var tidied atomic.Bool
	near, far := net.Pipe()
	go func() {
		l, _ := Open(t.Context(), near)
		_ = l.Call(t.Context(), "P.Tidy", nil, l.Close)
	}()
	Parts{"P": tidy{&tidied}}.Serve(t.Context(), far)
	if !tidied.Load() {
		t.Error("the process would have ended first")
	}
}

type tidy struct{ tidied *atomic.Bool }

func (p tidy) Tidy(ctx context.Context, started func()) {
	started()
	<-ctx.Done()
	time.Sleep(50 * time.Millisecond) // the tidying
	p.tidied.Store(true)
}

func TestAShortAnswerCannotFillTheMemory(t *testing.T) {
	for _, item := range []string{"{}", "null", "0", `""`} {
		var got struct{ Workers []models.Worker }
		if err := decode([]byte(`{"Workers":[`+strings.Repeat(item+",", 1<<20)+"{}]}"), &got); err == nil || got.Workers != nil {
			t.Errorf("a list of %s gave %d workers and %v", item, len(got.Workers), err)
		}
	}
	honest, got := make([]models.Worker, 1000), []models.Worker{}
	honest[0].Task = strings.Repeat(`{[,\"`, 1<<18)
	if err := decode(store.Marshal(honest), &got); err != nil || len(got) != len(honest) {
		t.Errorf("got %d workers and %v", len(got), err)
	}
}

func answering(reply func(io.Writer)) func(context.Context, io.ReadWriteCloser) {
	return func(ctx context.Context, stream io.ReadWriteCloser) {
		serve(ctx, stream, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { reply(w) }))
	}
}

func TestAnEndlessAnswerIsRefused(t *testing.T) {
	l, _ := connect(t, answering(func(w io.Writer) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<20))
		}
	}))
	if err := l.Call(t.Context(), "P.Any", nil); err == nil || !strings.Contains(err.Error(), "over 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzOnlyAWholeAnswerIsSuccess(f *testing.F) {
	for _, seed := range []string{`{"arg":2,"values":[1]}`, `{"arg":-1}`, `{"arg":1,"data":"AA=="}`, `{"values":["x"]}`, `{"done":true,"values":["x"]}`} {
		f.Add(seed + "\n")
	}
	f.Fuzz(func(t *testing.T, reply string) {
		l, _ := connect(t, answering(func(w io.Writer) { _, _ = io.WriteString(w, reply) }))
		var n int
		if l.Call(t.Context(), "P.Any", &n, "a", Output{}, func(int) {}, nil) == nil && !strings.Contains(reply, "true") {
			t.Errorf("%q is taken for the end of a call", reply)
		}
	})
}
