package land

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/engine/sys/proc"
	"jig/engine/work/check"
	"jig/models"
)

// queue decides who lands. It moves nothing, and tip only ever advances to a tree that has passed.
type queue struct {
	*run
	tip      string
	accepted []step
	refused  []refusal
	// reused is set once the person has been told that a failure is an earlier one.
	reused bool
}

// settle accepts or refuses each entry, as if they had landed one by one. While all is well it runs the check once.
func (q *queue) settle(ctx context.Context, waiting []*entry) error {
	for len(waiting) > 0 {
		steps, err := q.stack(ctx, waiting)
		if err != nil {
			return err
		}
		bad, failure, err := q.firstFailure(ctx, steps)
		if err != nil {
			return err
		}
		// What follows the culprit is built again, since it may have conflicted only with that.
		q.take(steps[:bad])
		if bad == len(steps) {
			return nil
		}
		onBase, err := q.check(ctx, q.tip, nil)
		if err != nil {
			return err
		}
		if onBase.Passed {
			q.refused = append(q.refused, q.failed(waiting[bad], failure))
			waiting = waiting[bad+1:]
		} else if waiting, err = q.findMender(ctx, waiting[bad:], onBase); err != nil {
			return err
		}
	}
	return nil
}

// stack builds each entry on top of those before it. It returns a step for each.
func (q *queue) stack(ctx context.Context, entries []*entry) (steps []step, err error) {
	q.report.Tell(models.StepBegun, "combining %s with %s", names(entries), q.target.Name())
	tip := q.tip
	for _, e := range entries {
		s, err := q.next(ctx, tip, steps, e)
		if err != nil {
			return nil, err
		}
		steps, tip = append(steps, s), s.tip
	}
	return steps, nil
}

// next builds an entry on onto, which has these steps on top of the tip.
func (q *queue) next(ctx context.Context, onto string, steps []step, e *entry) (step, error) {
	if e.under != nil && !slices.ContainsFunc(slices.Concat(q.accepted, steps), func(s step) bool { return s.ID == e.under.ID && s.refusal == nil }) {
		return step{entry: e, tip: onto, refusal: &refusal{entry: e, why: "builds on " + e.under.Name + ", which has not landed"}}, nil
	}
	return q.build(ctx, onto, e)
}

func (q *queue) take(steps []step) {
	for _, s := range steps {
		if s.refusal != nil {
			q.refused = append(q.refused, *s.refusal)
		} else {
			q.accepted, q.tip = append(q.accepted, s), s.tip
		}
	}
}

// firstFailure returns the index of a step that fails where all before it passed, or
// len(steps). It is the first step that changes anything if no earlier tree is known to pass.
func (q *queue) firstFailure(ctx context.Context, steps []step) (bad int, failure check.Result, err error) {
	var changing []int
	for i, s := range steps {
		if len(s.commits) > 0 {
			changing = append(changing, i)
		}
	}
	good, bad := -1, len(changing)
	for try := bad - 1; try > good; try = (good + bad) / 2 {
		result, err := q.check(ctx, steps[changing[try]].tip, steps[:changing[try]+1])
		if err != nil {
			return 0, result, err
		}
		if result.Passed {
			good = try
		} else {
			bad, failure = try, result
		}
		if bad-good == 1 {
			break
		}
	}
	return append(changing, len(steps))[bad], failure, nil
}

// findMender tries each entry alone on a base that fails by itself. The first that
// passes is accepted, and the others are returned. If none does, nobody is to blame.
func (q *queue) findMender(ctx context.Context, entries []*entry, onBase check.Result) (rest []*entry, err error) {
	for i, e := range entries {
		s, err := q.next(ctx, q.tip, nil, e)
		if err != nil {
			return nil, err
		}
		if len(s.commits) == 0 {
			continue
		}
		result, err := q.check(ctx, s.tip, []step{s})
		if err != nil {
			return nil, err
		}
		if result.Passed {
			q.report.Tell(models.StepWarning, "%s fails the check by itself. %s mends that, so it lands first.", q.target.Name(), e.Name)
			q.take([]step{s})
			return slices.Delete(slices.Clone(entries), i, i+1), nil
		}
	}
	for i, e := range entries {
		r := refusal{entry: e, why: fmt.Sprintf("cannot land: %s fails the check by itself; mend that first", q.target.Name())}
		if i == 0 {
			r.output = onBase.Tail
		}
		q.refused = append(q.refused, r)
	}
	return nil, nil
}

// check runs the check on a commit, which has these steps on top of the tip.
func (q *queue) check(ctx context.Context, commit string, steps []step) (check.Result, error) {
	tree, err := q.Text(ctx, "rev-parse", commit+"^{tree}")
	if err != nil || q.target.Check == "" || q.passed[tree] {
		return check.Result{Passed: err == nil}, err
	}
	var with []*entry
	for _, s := range slices.Concat(q.accepted, steps) {
		if len(s.commits) > 0 {
			with = append(with, s.entry)
		}
	}
	alone := with == nil
	if alone {
		with = q.entries // they lend their installed packages
		q.report.Tell(models.StepBegun, "checking %s by itself", q.target.Name())
	} else {
		q.report.Tell(models.StepBegun, "checking %s with %s", q.target.Name(), names(with))
	}
	job := check.Job{Repo: q.Repo, Commit: commit, Output: lastLines{q.report}}
	for _, e := range with {
		done, err := q.admit(ctx, q.Handle, &job, e.Candidate)
		if err != nil {
			return check.Result{}, err
		}
		defer done()
	}
	if alone { // nobody's code is in it
		job.Hosts = nil
	}
	result, err := q.Checks.Tree(ctx, job)
	if err != nil {
		return result, fmt.Errorf("the check could not run: %w", err)
	}
	if _, again := q.passed[tree]; !again && result.Cached && !result.Passed && !q.reused {
		q.reused = true
		q.report.Tell(models.StepWarning, "These files failed the check before, so it was not run again. If a test is flaky, run `jig check --again %s`, and land again.", proc.Quote(with[0].Name))
	}
	q.passed[tree] = result.Passed
	return result, ctx.Err()
}

// passes reports whether the branch may be at a commit.
func (q *queue) passes(ctx context.Context, commit string) bool {
	if commit == q.old {
		return true
	}
	result, err := q.check(ctx, commit, nil)
	return err == nil && result.Passed
}

func names(entries []*entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.Name)
	}
	return list(all)
}

// lastLines reports the last line of each write, which is all that a progress line can show.
type lastLines struct{ report models.Reporter }

func (l lastLines) Write(data []byte) (int, error) {
	const longest = 400
	text := bytes.TrimSpace(data)
	if line := text[bytes.LastIndexAny(text, "\r\n")+1:]; len(line) > 0 {
		l.report.Tell(models.StepOutput, "%s", strings.ToValidUTF8(string(line[:min(len(line), longest)]), ""))
	}
	return len(data), nil
}
