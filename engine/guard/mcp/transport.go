package mcp

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// transport runs the SDK's server over a wire. Unlike the SDK's own, it keeps the session after a bad message.
type transport struct {
	wire     *wire
	messages chan jsonrpc.Message
	// live is cancelled by Close.
	live  context.Context
	close context.CancelFunc

	// open holds the ids of the requests without an answer, and unanswered counts them.
	open       sync.Map
	unanswered sync.WaitGroup
}

func newTransport() *transport {
	live, cancel := context.WithCancel(context.Background())
	return &transport{messages: make(chan jsonrpc.Message), live: live, close: cancel}
}

func (t *transport) Connect(context.Context) (sdk.Connection, error) {
	go t.listen()
	return t, nil
}

// listen does the reading in a goroutine of its own, so that Close can interrupt Read.
func (t *transport) listen() {
	defer t.Close()
	for {
		message, err := t.wire.read()
		var bad *badMessage
		if errors.As(err, &bad) {
			t.wire.refuse(bad)
			continue
		}
		if err != nil {
			// The SDK drops its answers at the end of input, which a script sends at once.
			waitAtMost(inBackground(t.unanswered.Wait), shutdownWait)
			return
		}
		if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() {
			t.unanswered.Add(1)
			if _, repeated := t.open.LoadOrStore(r.ID, true); repeated {
				t.unanswered.Done()
			}
		}
		select {
		case t.messages <- message:
		case <-t.live.Done():
			return
		}
	}
}

func (t *transport) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-t.messages:
		return message, nil
	case <-t.live.Done():
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	err := t.wire.write(message)
	if r, ok := message.(*jsonrpc.Response); ok {
		if _, wasOpen := t.open.LoadAndDelete(r.ID); wasOpen {
			t.unanswered.Done()
		}
	}
	return err
}

func (t *transport) Close() error {
	t.close()
	return nil
}

func (t *transport) SessionID() string { return "" }

// idle reports whether every request has had its answer.
func (t *transport) idle() bool {
	for range t.open.Range {
		return false
	}
	return true
}
