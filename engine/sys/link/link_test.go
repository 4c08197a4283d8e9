package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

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
