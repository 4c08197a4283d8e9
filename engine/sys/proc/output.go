package proc

import "slices"

// head keeps the first limit bytes. It accepts the rest, so the writer never blocks.
type head struct {
	data  []byte
	limit int
	cut   bool
}

func (h *head) Write(p []byte) (int, error) {
	keep := min(len(p), h.limit-len(h.data))
	if keep > cap(h.data)-len(h.data) { // append grows a large slice by a quarter, and so copies a long patch many times
		h.data = slices.Grow(h.data, min(max(keep, len(h.data)), h.limit-len(h.data)))
	}
	h.data = append(h.data, p[:keep]...)
	h.cut = h.cut || keep < len(p)
	return len(p), nil
}

// tail keeps the last limit bytes, where programs say what went wrong.
type tail struct {
	data  []byte
	limit int
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if len(t.data) > 2*t.limit {
		t.data = t.data[:copy(t.data, t.bytes())]
	}
	return len(p), nil
}

func (t *tail) bytes() []byte { return t.data[max(0, len(t.data)-t.limit):] }
