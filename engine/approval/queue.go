// Package approval holds the one queue of requests from all workers, and shows
// what each would do. An answer reaches only the call that waits for it.
package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"jig/models"
)

var (
	// errGone reports a request that was answered or withdrawn.
	errGone = errors.New("that request is no longer waiting")
	// errChanged refuses an allow whose preview is out of date.
	errChanged = errors.New("what this call would do has changed; look again")
)

// Queue is safe for concurrent use, and no request holds up another.
type Queue struct {
	// Describe makes the preview of a call.
	Describe func(context.Context, models.Request, models.Call) (models.Preview, error)
	// Remember stores the rules of an "allow always".
	Remember func(...models.Rule) error
	// Changed is called after a request comes or goes.
	Changed func()

	mu      sync.Mutex
	waiting []*entry
}

type entry struct {
	request models.Request
	call    models.Call
	answer  chan models.Answer
}

// Ask queues a request until it is answered. It is withdrawn when ctx ends.
func (q *Queue) Ask(ctx context.Context, request models.Request, call models.Call) (models.Answer, error) {
	e := &entry{request, call, make(chan models.Answer, 1)}
	q.mu.Lock()
	if request.ID == "" || q.index(request.ID) >= 0 {
		q.mu.Unlock()
		return models.Answer{}, errors.New("a request needs an id of its own")
	}
	q.waiting = append(q.waiting, e)
	// Hooks that reconnect after a takeover come in any order.
	slices.SortStableFunc(q.waiting, func(a, b *entry) int { return a.request.Since.Compare(b.request.Since) })
	q.mu.Unlock()
	q.Changed()

	select {
	case answer := <-e.answer:
		return answer, nil
	case <-ctx.Done():
		q.remove(e)
		return models.Answer{}, ctx.Err()
	}
}

// Requests returns the waiting requests, oldest first.
func (q *Queue) Requests() []models.Request {
	q.mu.Lock()
	defer q.mu.Unlock()
	requests := make([]models.Request, len(q.waiting))
	for i, e := range q.waiting {
		requests[i] = e.request
	}
	return requests
}

// Preview says what a waiting request would do now.
func (q *Queue) Preview(ctx context.Context, id string) (models.Preview, error) {
	e, err := q.find(id)
	if err != nil {
		return models.Preview{}, err
	}
	return q.Describe(ctx, e.request, e.call)
}

// Answer settles a request. After an error, it still waits if it did before.
func (q *Queue) Answer(ctx context.Context, answer models.Answer) error {
	e, err := q.find(answer.Request)
	if err != nil {
		return err
	}
	if err := check(e.request, answer); err != nil {
		return err
	}
	if answer.Choice.Allows() && answer.Seen != "" {
		if now, err := q.Describe(ctx, e.request, e.call); err != nil || now.Fingerprint != answer.Seen {
			return errChanged
		}
	}
	if answer.Choice == models.AllowAlways {
		if err := q.Remember(e.request.Rules()...); err != nil {
			return fmt.Errorf("the rule was not written, and the request still waits: %w", err)
		}
	}
	if !q.remove(e) {
		return errGone
	}
	e.answer <- answer
	return nil
}

func check(request models.Request, answer models.Answer) error {
	switch {
	case !answer.Choice.Allows() && answer.Choice != models.Decline:
		return fmt.Errorf("%.40q is not an answer", answer.Choice)
	case utf8.RuneCountInString(answer.Reason) > models.MaxReason:
		return fmt.Errorf("a reason can have %d characters; shorten it", models.MaxReason)
	case answer.Choice == models.AllowSession && request.Grants() == nil,
		answer.Choice == models.AllowAlways && request.Rules() == nil:
		return errors.New("this call can only be allowed once")
	case answer.Choice.Allows() && len(answer.Replies) != len(request.Questions):
		return errors.New("each question needs one reply")
	}
	return nil
}

func (q *Queue) index(id string) int {
	return slices.IndexFunc(q.waiting, func(e *entry) bool { return e.request.ID == id })
}

func (q *Queue) find(id string) (*entry, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := q.index(id); i >= 0 {
		return q.waiting[i], nil
	}
	return nil, errGone
}

// remove reports whether this caller was the one to take e out.
func (q *Queue) remove(e *entry) bool {
	q.mu.Lock()
	i := slices.Index(q.waiting, e)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	q.mu.Unlock()
	if i >= 0 {
		q.Changed()
	}
	return i >= 0
}
