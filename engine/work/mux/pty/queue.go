package pty

import "sync"

// queue hands bytes to a writer that may be stuck, without ever waiting for it.
type queue struct {
	mu     sync.Mutex
	filled sync.Cond
	data   []byte
	limit  int
	closed bool
}

func newQueue(limit int) *queue {
	q := &queue{limit: limit}
	q.filled.L = &q.mu
	return q
}

// push adds all of data, or none of it if there is no room.
func (q *queue) push(data []byte) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.data)+len(data) > q.limit {
		return false
	}
	q.data = append(q.data, data...)
	q.filled.Signal()
	return true
}

// replace puts data in the place of whatever waits.
func (q *queue) replace(data []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.data = data
	q.filled.Signal()
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.filled.Signal()
}

// take waits for bytes and returns them all, or none once closed and empty.
func (q *queue) take() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.data) == 0 && !q.closed {
		q.filled.Wait()
	}
	data := q.data
	q.data = nil
	return data
}
