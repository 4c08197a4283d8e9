package panel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/models"
)

const maxJobs = 20

// Start runs a tool as a job, which outlives ctx. env serves if the panel is not
// open. The Reader is at the job's first event, and must be closed.
func (m *Manager) Start(ctx context.Context, call models.ToolCall, env []string) (*Reader, error) {
	_, generation := m.peek(call.PanelPlace)
	t, title, err := m.check(ctx, call, env, nil)
	if err != nil {
		return nil, err
	}
	running, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	j := newJob(running, strings.ToLower(rand.Text()[:8]), call, cancel)
	reader := j.attach()
	m.change(func() {
		if generation != m.generation {
			err = errors.New("the panel was closed meanwhile; open it again")
			return
		}
		e := m.at(call.PanelPlace)
		e.Title = title
		err = e.makeRoom()
		if err == nil {
			e.jobs = append(e.jobs, j)
			m.running.Add(1)
		}
	})
	if err != nil {
		cancel(err)
		return nil, err
	}
	go func() {
		defer m.running.Done()
		defer cancel(nil)
		stdout, stderr := &chunker{job: j, kind: models.JobStdout}, &chunker{job: j, kind: models.JobStderr}
		code, err := t.Stream(running, call.Args, stdout, stderr)
		stdout.flush()
		stderr.flush()
		j.end(code, err)
		m.change(func() {})
	}()
	return reader, nil
}

// makeRoom drops the oldest job that has ended, if the panel has all that it may.
func (e *entry) makeRoom() error {
	if len(e.jobs) < maxJobs {
		return nil
	}
	i := slices.IndexFunc(e.jobs, func(j *job) bool { return j.summary().Code != nil })
	if i < 0 {
		return fmt.Errorf("this panel has %d jobs running; end one with `jig panel cancel %s`", maxJobs, e.jobs[0].ID)
	}
	e.jobs = slices.Delete(e.jobs, i, i+1)
	return nil
}

func (m *Manager) job(id string) (*job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.entries {
		if i := slices.IndexFunc(e.jobs, func(j *job) bool { return j.ID == id }); i >= 0 {
			return e.jobs[i], nil
		}
	}
	return nil, fmt.Errorf("there is no job %.40q; `jig panel list` shows those that jig still has", id)
}

// Attach returns a Reader at the oldest event that a job still has.
func (m *Manager) Attach(id string) (*Reader, error) {
	j, err := m.job(id)
	if err != nil {
		return nil, err
	}
	return j.attach(), nil
}

// Tail waits for events past a number, and returns the newest of them. It is for
// screens: it never holds the job up, and so it may skip some.
func (m *Manager) Tail(ctx context.Context, id string, after int) ([]models.JobEvent, error) {
	j, err := m.job(id)
	if err != nil {
		return nil, err
	}
	return j.tail(ctx, after)
}

// Cancel ends a job's process group, and waits for that. A job that has ended stays as it is.
func (m *Manager) Cancel(ctx context.Context, id string) error {
	j, err := m.job(id)
	if err != nil {
		return err
	}
	j.cancel(errors.New("was cancelled"))
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.await(ctx, func() bool { return j.Code != nil })
}
