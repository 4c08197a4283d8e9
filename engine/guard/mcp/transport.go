package mcp

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// transport puts the SDK's server on a wire, so that it outlasts a bad message.
type transport struct {
	wire     *wire
	messages chan jsonrpc.Message
	closed   chan struct{}
	once     sync.Once

	mu sync.Mutex
	// open holds the requests without an answer, and idle is signalled at each answer.
	open map[jsonrpc.ID]bool
	idle chan struct{}
}

func connect(w *wire) *transport {
	return &transport{wire: w, messages: make(chan jsonrpc.Message), closed: make(chan struct{}), open: map[jsonrpc.ID]bool{}, idle: make(chan struct{}, 1)}
}

func (t *transport) Connect(context.Context) (sdk.Connection, error) {
	go t.listen()
	return t, nil
}

// listen reads apart from Read, which Close has to be able to interrupt.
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
			awaitFor(start(t.awaitAnswers), parting)
			return
		}
		if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() {
			t.mu.Lock()
			t.open[r.ID] = true
			t.mu.Unlock()
		}
		select {
		case t.messages <- message:
		case <-t.closed:
			return
		}
	}
}

func (t *transport) awaitAnswers() {
	for {
		t.mu.Lock()
		open := len(t.open)
		t.mu.Unlock()
		if open == 0 {
			return
		}
		select {
		case <-t.idle:
		case <-t.closed:
			return
		}
	}
}

func (t *transport) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-t.messages:
		return message, nil
	case <-t.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	err := t.wire.write(message)
	if r, ok := message.(*jsonrpc.Response); ok {
		t.mu.Lock()
		delete(t.open, r.ID)
		t.mu.Unlock()
		select {
		case t.idle <- struct{}{}:
		default:
		}
	}
	return err
}

func (t *transport) Close() error {
	t.once.Do(func() { close(t.closed) })
	return nil
}

func (t *transport) SessionID() string { return "" }
