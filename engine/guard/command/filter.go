package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"jig/engine/guard/admission"
	"jig/engine/guard/mask"
	"jig/engine/sys/proc"
)

// FilterCommand is the hidden jig command that calls Filter.
const FilterCommand = "_filter"

const (
	// quiet is how long output must pause before an unfinished line is shown.
	quiet = 100 * time.Millisecond
	// drainTime is how long a pipe is still read after the shell has gone.
	drainTime = 50 * time.Millisecond
	// pipeSize is the most that a pipe can hold, and tailSize how much of the
	// output is kept to explain a failure.
	pipeSize, tailSize = 1 << 20, 8 << 10
)

// output is the streams that a command gets, with a filter behind each.
type output struct {
	proc.Streams
	filters []*filter
	running sync.WaitGroup
}

// filtered uses one pipe where the agent has one file for both streams, which
// keeps their lines in order.
func (r Runner) filtered(admitted *admission.Admitted) (*output, error) {
	o := &output{Streams: proc.Streams{In: r.In}}
	mode := "redact"
	if admitted.Verdict.Mask {
		mode = "mask"
	}
	open := func(to *os.File) (*os.File, error) {
		from, pipe, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		f := &filter{from: from, to: to}
		o.filters = append(o.filters, f)
		o.running.Go(func() {
			// What the command left running must not die for want of a reader.
			if ended := f.pump(admitted.Cleaner()); !ended {
				_, _ = proc.Attach(proc.Cmd{Argv: []string{r.Self, FilterCommand, mode}, Env: r.Environ}, proc.Streams{In: from, Out: to})
			}
		})
		return pipe, nil
	}
	var err error
	if o.Out, err = open(r.Out); err != nil {
		return nil, err
	}
	o.Err = o.Out
	if !sameFile(r.Out, r.Err) {
		o.Err, err = open(r.Err)
	}
	return o, err
}

func sameFile(a, b *os.File) bool {
	first, err := a.Stat()
	second, other := b.Stat()
	return cmp.Or(err, other) == nil && os.SameFile(first, second)
}

// finish passes on what the command has written, and returns the end of it.
func (o *output) finish() (tail string) {
	_, _ = o.Out.Close(), o.Err.Close()
	for _, f := range o.filters {
		f.over.Store(true)
		_ = f.from.SetReadDeadline(time.Now())
	}
	o.running.Wait()
	for _, f := range o.filters {
		tail += string(f.tail)
	}
	return tail
}

// Filter cleans what a command's leftover processes write, for as long as they do.
func Filter(cleaner *mask.Cleaner, from, to *os.File) { (&filter{from: from, to: to}).pump(cleaner) }

type filter struct {
	from *os.File
	to   io.Writer
	// over is set once the command's shell has gone.
	over atomic.Bool
	tail []byte
}

// Write takes cleaned output.
func (f *filter) Write(p []byte) (int, error) {
	f.tail = append(f.tail, p[max(0, len(p)-tailSize):]...)
	f.tail = f.tail[max(0, len(f.tail)-tailSize):]
	return f.to.Write(p)
}

// pump cleans until the pipe ends, or the command is over and what it wrote has
// been read. If cleaning fails, the rest is read and dropped.
func (f *filter) pump(cleaner *mask.Cleaner) (ended bool) {
	stream := cleaner.Stream(f)
	defer func() {
		if err := stream.Close(); err != nil {
			fmt.Fprintf(f.to, "\n[jig withheld the rest of this output, since it could not clean it: %v]\n", err)
		}
	}()
	buffer := make([]byte, pipeSize)
	for unflushed := false; ; {
		var deadline time.Time
		if unflushed {
			deadline = time.Now().Add(quiet)
		}
		// In this order, the deadline that finish sets is never lost.
		_ = f.from.SetReadDeadline(deadline)
		if f.over.Load() {
			return f.drain(stream, buffer)
		}
		n, err := f.from.Read(buffer)
		_, _ = stream.Write(buffer[:n])
		unflushed = n > 0
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_ = stream.Flush()
		} else if err != nil {
			return true
		}
	}
}

// drain takes all that the shell wrote with its first read, since the buffer is
// as large as any pipe. Helpers that end just after the shell get a few more.
func (f *filter) drain(stream io.Writer, buffer []byte) (ended bool) {
	for range 8 {
		_ = f.from.SetReadDeadline(time.Now().Add(drainTime))
		n, err := f.from.Read(buffer)
		_, _ = stream.Write(buffer[:n])
		if err != nil {
			return !errors.Is(err, os.ErrDeadlineExceeded)
		}
	}
	return false
}
