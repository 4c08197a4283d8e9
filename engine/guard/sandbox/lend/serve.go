package lend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"jig/engine/sys/proc"
)

// serve answers one stand-in. What it starts ends when the stand-in goes.
func (b *Broker) serve(ctx context.Context, w wire) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m, err := w.receive()
	if err != nil || m.kind != kindRun {
		return
	}
	m.signals = make(chan os.Signal, 4)
	from := &caller{wire: w, waiting: map[int]chan int{}}
	go func() {
		from.listen(m.signals)
		cancel()
	}()
	var code int
	switch {
	case !isDescendant(w):
		err = errDeclined
	case m.pass != "":
		code, err = b.serveLease(ctx, m.call)
	default:
		code, err = b.serveLine(ctx, m.call, from)
	}
	m.close()
	if err != nil {
		_ = w.send(message{kind: kindDecline})
	} else {
		_ = w.send(message{kind: kindExit, number: code})
	}
}

// isDescendant keeps other commands, which can all see the socket, from the loans.
func isDescendant(w wire) bool {
	peer, err := w.Peer()
	if err != nil {
		return false
	}
	for _, pid := range proc.Lineage(peer) {
		if pid == os.Getpid() {
			return true
		}
	}
	return false
}

// serveLine runs a call of the line's under its loan, or declines it.
func (b *Broker) serveLine(ctx context.Context, c call, from *caller) (int, error) {
	if isSigner(c.argv[0]) && b.signs {
		return b.signature(ctx, c)
	}
	if isSigner(c.argv[0]) || b.hasNothingFor(c) {
		return 0, errDeclined
	}
	if loan, ok := b.lazyLoan(c); ok {
		code, err := (&lease{Broker: b, loan: loan, line: from}).lend(ctx, c)
		if err != nil && !errors.Is(err, errDeclined) {
			b.refuse(loan.Action, err)
		}
		return code, err
	}
	part := b.describe(c)
	loan, finish, err := b.borrow(c, part)
	code := codeRefused
	if err == nil {
		code, err = (&lease{Broker: b, loan: loan, line: from}).lend(ctx, c)
		finish(err == nil && code == 0)
	}
	if err != nil && part.External && !errors.Is(err, errDeclined) {
		b.refuse(part.Action, err)
	}
	if err != nil {
		return b.unlocked(ctx, c)
	}
	return code, err
}

// serveLease answers a lent program's stand-in. A refusal fails the call, as
// the real program must not run there in its place.
func (b *Broker) serveLease(ctx context.Context, c call) (int, error) {
	b.mu.Lock()
	l := b.leases[c.pass]
	b.mu.Unlock()
	if l == nil {
		return codeRefused, nil
	}
	code, err := l.serve(ctx, c)
	if err != nil && !errors.Is(err, errDeclined) {
		fmt.Fprintf(c.streams[2], "jig: %s: %v\n", c.argv[0], err)
		b.refuse(l.loan.Action, err)
		return codeRefused, nil
	}
	return code, err
}

// caller is a stand-in that waits for its call to end.
type caller struct {
	wire
	mu      sync.Mutex
	last    int
	waiting map[int]chan int
}

func (c *caller) listen(signals chan<- os.Signal) {
	for {
		m, err := c.receive()
		if err != nil {
			return
		}
		m.close()
		switch s := syscall.Signal(m.number); {
		case m.kind == kindExit:
			c.mu.Lock()
			offer(c.waiting[m.id], m.number)
			c.mu.Unlock()
		// Others could make a program dump its memory or open a debugger.
		case m.kind == kindSignal && (s == syscall.SIGINT || s == syscall.SIGHUP):
			offer[os.Signal](signals, s)
		case m.kind == kindSignal:
			offer[os.Signal](signals, syscall.SIGTERM)
		}
	}
}

func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// handBack has the line's stand-in run a program, with the line's environment
// and what run.env adds. So it has no credentials, and no pass.
func (c *caller) handBack(ctx context.Context, run call) (int, error) {
	exit := make(chan int, 1)
	c.mu.Lock()
	c.last++
	id := c.last
	c.waiting[id] = exit
	c.mu.Unlock()
	run.pass = ""
	if err := c.send(message{kind: kindRun, id: id, call: run}); err != nil {
		return 0, err
	}
	select {
	case code := <-exit:
		return code, nil
	case <-ctx.Done():
		return codeRefused, nil
	}
}
