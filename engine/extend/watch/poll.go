package watch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jig/engine/sys/chars"
	"jig/models"
)

const (
	// PollTimeout is how long one poll may take.
	PollTimeout              = 60 * time.Second
	minInterval, maxInterval = 5 * time.Second, 10 * time.Minute
	maxFailures              = 3
)

var errOvertaken = errors.New("the watch was changed meanwhile")

// pollResult is one poll's outcome, cleaned.
type pollResult struct {
	Report
	err        error
	last, late bool
}

// poll looks once, saves what it found, and tells the person what they should hear.
func (r *Runner) poll(ctx context.Context, before models.Watch, awake time.Time) error {
	l := pollResult{last: !r.now().Before(before.Deadline), late: cmp.Or(before.Polled, before.Created).Before(awake)}
	l.Report, l.err = r.look(ctx, before, l.last)
	if ctx.Err() != nil {
		return nil // it was stopped, or the next daemon polls again
	}
	var news *models.Notification
	err := r.Store.change(ctx, before.ID, func(w *models.Watch) error {
		if w.Status == models.WatchFinished {
			return errOvertaken
		}
		urged := w.Next
		news = advance(w, l, r.now())
		if w.Status == models.WatchOpen && !urged.Equal(before.Next) { // somebody wants a poll that begins after they asked
			w.Next = urged
		}
		return nil
	})
	if err == nil && news != nil {
		r.Delegate.Notify(*news)
	}
	return err
}

func (r *Runner) look(ctx context.Context, w models.Watch, last bool) (Report, error) {
	ctx, cancel := context.WithTimeout(ctx, PollTimeout)
	defer cancel()
	kind := r.Kinds.Find(w.Kind)
	if kind == nil {
		return Report{}, errors.New("its plugin has just changed; see `jig plugin list`")
	}
	spec, err := ReadSpec(w.Spec)
	if err = cmp.Or(err, spec.fits(kind.Describe())); err != nil {
		return Report{}, err
	}
	access, err := r.Delegate.Access(ctx, w, kind.Reach(spec))
	if err != nil {
		return Report{}, err
	}
	report, err := bounded(ctx, kind, Probe{Watch: w, Spec: spec, Last: last, Access: access})
	if err != nil {
		said, _ := access.clean(models.WatchResult{Summary: err.Error()})
		return Report{Next: report.Next}, cleaned{cmp.Or(said.Summary, "its error was withheld"), err}
	}
	if report.WatchResult, err = access.clean(report.WatchResult); err != nil {
		return Report{}, fmt.Errorf("its result was withheld, since jig could not clean it: %w", err)
	}
	if state, _ := access.Redact(string(report.State)); state != string(report.State) || len(state) > maxState {
		return Report{}, fmt.Errorf("its state cannot be stored: it holds a secret, or is over %d KiB", maxState>>10)
	}
	return report, nil
}

// cleaned is an error whose text may be stored and shown.
type cleaned struct {
	text  string
	cause error
}

func (c cleaned) Error() string { return c.text }
func (c cleaned) Unwrap() error { return c.cause }

// bounded ends with ctx even if the poll does not, as on a dead network mount.
func bounded(ctx context.Context, kind Kind, p Probe) (Report, error) {
	done := make(chan pollResult, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- pollResult{err: fmt.Errorf("internal failure: %v", cause)}
			}
		}()
		report, err := kind.Poll(ctx, p)
		done <- pollResult{Report: report, err: err}
	}()
	select {
	case l := <-done:
		if ctx.Err() == nil {
			return l.Report, l.err
		}
	case <-ctx.Done():
	}
	return Report{}, fmt.Errorf("the poll took over %s", Span(PollTimeout))
}

// advance applies a poll to a watch, and returns what the person is to hear of it.
func advance(w *models.Watch, l pollResult, now time.Time) *models.Notification {
	w.Polled = now
	if l.err == nil {
		if w.Summary != l.Summary || !slices.Equal(w.Details, l.Details) || !sameJSON(w.State, l.State) {
			w.Changed = now
		}
		w.WatchResult, w.State, w.Failures, w.Problem = l.WatchResult, l.State, 0, ""
	} else {
		w.Failures, w.Problem = w.Failures+1, l.err.Error()
	}
	switch {
	case errors.Is(l.err, ErrDenied):
		w.WatchResult, w.Problem = models.WatchResult{Summary: w.Problem}, ""
		finish(w, now, models.WatchDenied)
	case w.Outcome != "":
		w.Late = l.late
		finish(w, now, w.Outcome)
	case l.last:
		w.Summary, w.Problem = chars.Clip("Not done after "+Span(w.Deadline.Sub(w.Created))+". "+cmp.Or(w.Problem, w.Summary), maxSummary), ""
		finish(w, now, models.WatchTimedOut)
	case w.Failures >= maxFailures:
		halt(w, now, models.WatchPaused)
		return notification(*w, models.NotifyWatchPaused, fmt.Sprintf("is paused after %d failures: %s", w.Failures, w.Problem))
	default:
		w.Next = now.Add(min(max(l.Next, minInterval*time.Duration(max(w.Failures, 1))), maxInterval))
		if stall := minutes(w.StallMinutes); !w.Stalled && now.Sub(w.Changed) >= stall {
			w.Stalled = true
			return notification(*w, models.NotifyWatchStalled, fmt.Sprintf("has not changed for %s: %s", Span(stall), w.Summary))
		}
		return nil
	}
	if w.WorkerID != "" {
		return nil
	}
	return ended(*w)
}

// sameJSON overlooks the indentation that storing adds.
func sameJSON(a, b []byte) bool {
	return bytes.Equal(bytes.Join(bytes.Fields(a), nil), bytes.Join(bytes.Fields(b), nil))
}

func halt(w *models.Watch, now time.Time, status models.WatchStatus) {
	w.Status, w.Halted, w.Next = status, now, time.Time{}
	if w.WorkerID != "" {
		w.Untold = &models.Untold{}
	}
}

func finish(w *models.Watch, now time.Time, outcome models.WatchOutcome) {
	halt(w, now, models.WatchFinished)
	w.Outcome = outcome
}

func resume(w *models.Watch, now time.Time) {
	w.Status, w.Halted, w.Next, w.Changed, w.Failures, w.Untold = models.WatchOpen, time.Time{}, now, now, 0, nil
}

func ended(w models.Watch) *models.Notification {
	text := fmt.Sprintf("%s: %s", w.Outcome, w.Summary)
	if w.Late {
		text += " " + lateNote
	}
	return notification(w, models.NotifyWatchDone, text)
}

func notification(w models.Watch, event, text string) *models.Notification {
	n := &models.Notification{Event: event, Repo: w.Repo.Name, Worker: w.Worker, Text: fmt.Sprintf(`watch "%s" %s`, w.Title, text)}
	if len(w.Links) > 0 {
		n.URL = w.Links[0]
	}
	return n
}
