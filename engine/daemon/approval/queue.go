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
	// turn is held by whoever is answering or withdrawing the request.
	turn chan struct{}
}

// Ask queues a request until it is answered. It is withdrawn when ctx ends,
// unless an answer is taking effect just then.
func (q *Queue) Ask(ctx context.Context, request models.Request, call models.Call) (models.Answer, error) {
	e := &entry{request, call, make(chan models.Answer, 1), make(chan struct{}, 1)}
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
	}
	if q.settle(e, func() error { return nil }) != nil {
		return <-e.answer, nil
	}
	return models.Answer{}, ctx.Err()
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

// Answer settles a request. After an error, no rule has been written, and the
// request still waits if it did before.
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
	err = q.settle(e, func() error {
		if answer.Choice != models.AllowAlways {
			return nil
		}
		if err := q.Remember(e.request.Scoped(answer.Scope).Rules()...); err != nil {
			return fmt.Errorf("the rule was not written, and the request still waits: %w", err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	e.answer <- answer
	return nil
}

func check(request models.Request, answer models.Answer) error {
	switch request = request.Scoped(answer.Scope); {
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

// settle runs effect and takes e out of the queue, or does neither. Nobody else
// can answer or withdraw e in between.
func (q *Queue) settle(e *entry, effect func() error) error {
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	// A hook that reconnects queues a new entry under the same id.
	if waiting, _ := q.find(e.request.ID); waiting != e {
		return errGone
	}
	if err := effect(); err != nil {
		return err
	}
	q.mu.Lock()
	q.waiting = slices.DeleteFunc(q.waiting, func(other *entry) bool { return other == e })
	q.mu.Unlock()
	q.Changed()
	return nil
}
