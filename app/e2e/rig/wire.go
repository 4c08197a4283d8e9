package rig

import (
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"jig/engine/sys/testkit"
)

// Wire is the network between two machines, which a test can slow, freeze and cut.
type Wire struct {
	// Port is the one to connect to.
	Port int
	// Delay is how long bytes take each way, in nanoseconds. Bytes counts them, and Dialled the connections.
	Delay, Bytes, Dialled atomic.Int64

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
	// flowing is closed except while the wire is frozen.
	flowing chan struct{}
}

func newWire(t testing.TB, to int) *Wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	w := &Wire{Port: listener.Addr().(*net.TCPAddr).Port, flowing: make(chan struct{})}
	close(w.flowing)
	t.Cleanup(func() {
		_ = listener.Close()
		w.Mend()
		w.Cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			w.join(near, to)
		}
	}()
	return w
}

func (w *Wire) join(near net.Conn, port int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.cut {
		if far, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			w.conns = append(w.conns, near, far)
			w.Dialled.Add(1)
			go w.carry(near, far)
			go w.carry(far, near)
			return
		}
	}
	_ = near.Close()
}

func (w *Wire) carry(from, to net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 256)
	go func() {
		defer close(packets)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			w.Bytes.Add(int64(n))
			packets <- packet{slices.Clone(buffer[:n]), time.Now().Add(time.Duration(w.Delay.Load()))}
		}
	}()
	for p := range packets {
		<-time.After(time.Until(p.due))
		w.mu.Lock()
		flowing := w.flowing
		w.mu.Unlock()
		<-flowing
		_, _ = to.Write(p.data)
	}
	_ = to.Close()
}

// Cut closes every connection, and refuses new ones until Mend.
func (w *Wire) Cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, conn := range w.conns {
		_ = conn.Close()
	}
	w.cut, w.conns = true, nil
}

// Freeze holds all bytes back until Mend, and tells neither end.
func (w *Wire) Freeze() {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case <-w.flowing:
		w.flowing = make(chan struct{})
	default:
	}
}

// Mend undoes Cut and Freeze. What was held back then arrives.
func (w *Wire) Mend() {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case <-w.flowing:
	default:
		close(w.flowing)
	}
	w.cut = false
}
