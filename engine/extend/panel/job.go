package panel

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"jig/models"
)

const (
	// eventsKept chunks of chunkSize are all the memory that a job takes.
	eventsKept = 256
	chunkSize  = 8 << 10
	// batchSize bounds the output that a reader is given at once.
	batchSize = 128 << 10
)

// job is a tool's run and its recent events.
type job struct {
	models.Job
	running context.Context
	cancel  context.CancelCauseFunc

	mu sync.Mutex
	// moved is signalled when an event comes, or a reader goes on or leaves.
	moved   sync.Cond
	events  []models.JobEvent
	last    int
	readers []*Reader
}

func newJob(running context.Context, id string, call models.ToolCall, cancel context.CancelCauseFunc) *job {
	j := &job{Job: models.Job{ID: id, Tool: call.Tool, Call: call.Digest(), Started: time.Now()}, running: running, cancel: cancel}
	j.moved.L = &j.mu
	return j
}

func (j *job) summary() models.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.Job
}

// await waits, with the lock held, until ready or the end of ctx.
func (j *job) await(ctx context.Context, ready func() bool) error {
	defer context.AfterFunc(ctx, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.moved.Broadcast()
	})()
	for !ready() {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		j.moved.Wait()
	}
	return nil
}

// hasRoom reports whether an event can be added without dropping an unread one.
func (j *job) hasRoom() bool {
	return !slices.ContainsFunc(j.readers, func(r *Reader) bool { return j.last-r.after >= eventsKept })
}

// print waits for the slowest reader, as a pipe would. Once the job is
// cancelled it waits no more, and output that has no room is not an event.
func (j *job) print(kind string, data []byte) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.await(j.running, j.hasRoom) == nil {
		j.add(models.JobEvent{Type: kind, Data: string(data)})
	}
}

func (j *job) end(code int, why error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	exit := models.JobEvent{Type: models.JobExit, Code: &code}
	j.Code = &code
	if why != nil {
		exit.Error = "the job " + why.Error()
	}
	j.add(exit)
}

func (j *job) add(event models.JobEvent) {
	if len(j.events) == eventsKept && j.hasRoom() {
		j.events[0], j.events = models.JobEvent{}, j.events[1:]
	}
	j.last++
	event.Job, event.Seq = j.ID, j.last
	j.events = append(j.events, event)
	j.moved.Broadcast()
}

// since returns the events past a number that are still kept.
func (j *job) since(after int) []models.JobEvent {
	return j.events[len(j.events)-max(0, min(j.last-after, len(j.events))):]
}

func (j *job) tail(ctx context.Context, after int) ([]models.JobEvent, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.await(ctx, func() bool { return j.last > after || j.Code != nil }); err != nil {
		return nil, err
	}
	events := j.since(after)
	from := len(events)
	for size := 0; from > 0 && size < batchSize; size += len(events[from].Data) {
		from--
	}
	return slices.Clone(events[from:]), nil
}

// Reader follows a job with no gap or repeat. The job waits for a Reader that
// falls too far behind, until that is closed.
type Reader struct {
	job   *job
	after int
}

func (j *job) attach() *Reader {
	j.mu.Lock()
	defer j.mu.Unlock()
	r := &Reader{j, j.last - min(len(j.events), eventsKept)}
	j.readers = append(j.readers, r)
	return r
}

// Job returns the job's id.
func (r *Reader) Job() string { return r.job.ID }

// Next waits for more events. After the exit it returns io.EOF.
func (r *Reader) Next(ctx context.Context) ([]models.JobEvent, error) {
	j := r.job
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.await(ctx, func() bool { return j.last > r.after || j.Code != nil }) != nil || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	events, n := j.since(r.after), 0
	for size := 0; n < len(events) && size < batchSize; n++ {
		size += len(events[n].Data)
	}
	if n == 0 {
		return nil, io.EOF
	}
	r.after += n
	j.moved.Broadcast()
	return slices.Clone(events[:n]), nil
}

// Close lets the job go on without this reader.
func (r *Reader) Close() {
	j := r.job
	j.mu.Lock()
	defer j.mu.Unlock()
	j.readers = slices.DeleteFunc(j.readers, func(other *Reader) bool { return other == r })
	j.moved.Broadcast()
}

// chunker turns one stream into events. It never splits a character between
// two of them, which JSON could not carry.
type chunker struct {
	job  *job
	kind string
	held []byte
}

func (c *chunker) Write(p []byte) (int, error) {
	c.held = append(c.held, p...)
	rest := c.held
	for n := whole(rest); n > 0; n = whole(rest) {
		c.job.print(c.kind, rest[:n])
		rest = rest[n:]
	}
	c.held = c.held[:copy(c.held, rest)]
	return len(p), nil
}

func (c *chunker) flush() {
	if len(c.held) > 0 {
		c.job.print(c.kind, c.held)
	}
}

// whole returns the length of the first chunk of data.
func whole(data []byte) int {
	end := min(len(data), chunkSize)
	for i := end - 1; i >= max(0, end-utf8.UTFMax+1); i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:end]) {
			return i
		}
	}
	return end
}
