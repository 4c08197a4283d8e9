// Package land puts workers' commits on their base's local branch.
//
// Plan fixes what would land, for a person to agree to. Land then combines exactly
// those commits in git's object store, where neither a hook nor the check can alter
// them. It checks them as one batch, bisects if that fails, and moves the branch
// once, by compare-and-swap, to a tree that passed.
//
// That swap is the one moment at which work lands. A journal is written before the
// first file changes, so if jig is killed, the next run reads where the branch is,
// and either puts the files back or logs that the workers have landed.
//
// A worker is reached only through its Side. One on a host has its commits fetched,
// and then lands as any other. Its host is told afterwards, from a receipt.
package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jig/config"
	"jig/engine/sys/git"
	"jig/engine/work/check"
	"jig/engine/work/forge"
	"jig/engine/work/worker"
	"jig/models"
)

// Lander plans and carries out landings. Any number of processes may use one at once.
type Lander struct {
	Workers *worker.Manager
	Checks  Checks
	// Open opens a repository wherever it is now.
	Open func(context.Context, models.Repo) (*git.Handle, error)
	// Measure says where the files of a worker with this progress stand.
	Measure func(ctx context.Context, id string, progress *models.Progress) (models.ChangeSet, error)
	Pulls   func(context.Context, models.Repo, []forge.Branch) []forge.Lookup
	// Reach returns another machine, for one job.
	Reach func(host string) Host

	hosts map[string]Host
}

// Checks runs a repository's check, and other programs of its, in the sandbox.
type Checks interface {
	Command(repo models.Repo) (line string, err error)
	Tree(ctx context.Context, job check.Job) (check.Result, error)
	Confined(ctx context.Context, job check.Job, use func(run check.Run) error) (tail string, err error)
}

// mostRounds bounds how often a landing starts again because its branch or a worker has moved.
const mostRounds = 4

// hostPatience is how long a host may take to say that all its workers are as they were planned. Other landings wait meanwhile.
const hostPatience = 30 * time.Second

// errMoved says that what was checked is no longer what would land.
var errMoved = errors.New("it kept changing while the work was checked; try again when it is quiet")

// run is the landing on one branch.
type run struct {
	*Lander
	*git.Handle
	target  *models.Target
	rules   config.Commits
	guard   guard
	prompt  bool
	report  models.Reporter
	entries []*entry
	// old is where the branch is, or "" if it has yet to be made. start is what
	// the work goes on top of: old, or its upstream if that is ahead.
	old, start string
	// passed says of each tree that has been checked whether it passed.
	passed map[string]bool
	// refusals are those that a host has yet to hear of.
	refusals []notice
}

// entry is a candidate on its way.
type entry struct {
	models.Candidate
	outcome *models.LandOutcome
	// under, if set, is the worker in the same landing whose branch it builds on.
	under *models.Candidate
	// hooked is set once git's hooks have accepted it.
	hooked bool
}

// Land carries out a plan. A worker that is turned away stops no other. An error
// is about a whole branch, and comes beside the outcomes.
func (ld *Lander) Land(ctx context.Context, plan models.Landing, report models.Reporter) (result models.LandResult, err error) {
	ld = ld.begin()
	result.Outcomes = make([]models.LandOutcome, len(plan.Candidates))
	entries := map[*models.Target][]*entry{}
	for i, c := range plan.Candidates {
		result.Outcomes[i] = models.LandOutcome{Worker: c.Worker, Why: unagreed(c)}
		if result.Outcomes[i].Why == "" {
			entries[c.Target] = append(entries[c.Target], &entry{Candidate: c, outcome: &result.Outcomes[i], under: baseAmong(plan.Candidates, c)})
		}
	}
	for _, target := range plan.Targets() {
		if entries[target] == nil {
			continue
		}
		r := &run{Lander: ld, target: target, prompt: plan.OwnsTerminal, report: report, entries: entries[target], passed: map[string]bool{}}
		pushed, failure := r.all(ctx, plan.Push)
		if err = errors.Join(err, failure); pushed != "" {
			result.Pushed = append(result.Pushed, pushed)
		}
		for _, e := range r.waiting() {
			e.outcome.Why = "has not landed"
		}
	}
	ld.tellHosts(ctx, report)
	ld.findSiblings(ctx, result.Outcomes)
	return result, err
}

func unagreed(c models.Candidate) string {
	switch {
	case c.Refusal != "":
		return c.Refusal
	case len(c.Guarded) > 0 && !c.AcceptGuarded:
		return "changes the guarded " + list(c.Guarded) + ", which you have not agreed to"
	case c.Unread() != "" && !c.AcceptUnread:
		return "has changes that you have not read (" + c.Unread() + ")"
	}
	return ""
}

// waiting returns the entries that have neither landed nor been turned away.
func (r *run) waiting() []*entry {
	return slices.DeleteFunc(slices.Clone(r.entries), func(e *entry) bool { return e.outcome.Why != "" || e.outcome.Commit != "" })
}

func (r *run) all(ctx context.Context, push bool) (pushed string, err error) {
	if r.Handle, err = r.Open(ctx, r.target.Repo); err != nil {
		return "", err
	}
	var remote, branch string
	if push {
		if remote, branch, err = r.pushTarget(); err != nil {
			return "", r.nothingLanded(err)
		}
	}
	r.rules, r.guard = r.Workers.Config(r.Repo.Checkout).Commits, r.guardOf(r.Handle)
	defer r.tellRefused(ctx) // once its turn is over, so that a slow host holds up no other landing
	unlock, err := r.takeTurn(ctx, r.Repo, r.report)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := r.finish(ctx, r.journalOf(r.Repo), r.report); err != nil {
		return "", err
	}
	r.fetch(ctx)
	err = r.round(ctx)
	for n := 1; errors.Is(err, errMoved) && n < mostRounds; n++ {
		err = r.round(ctx)
	}
	if err != nil {
		return "", r.nothingLanded(err)
	}
	// With no commit to send, a push would delete the remote's branch.
	if !push || r.old == "" || !slices.ContainsFunc(r.entries, func(e *entry) bool { return e.outcome.Commit != "" }) {
		return "", nil
	}
	return r.push(ctx, remote, branch)
}

func (r *run) nothingLanded(cause error) error {
	return fmt.Errorf("nothing landed on %s: %w", r.target.Name(), cause)
}

// round goes once from where the branch is now to moving it.
func (r *run) round(ctx context.Context) error {
	line, err := r.Checks.Command(r.Repo)
	if err != nil {
		return err
	}
	if line != r.target.Check {
		return errors.New("land.check has changed since the plan was made; start again")
	}
	if err := r.position(ctx); err != nil {
		return err
	}
	if _, err := r.checkouts(ctx); err != nil { // before a long check is spent on it
		return err
	}
	r.dropMoved(ctx)
	if len(r.waiting()) == 0 {
		return ctx.Err()
	}
	q := &queue{run: r, tip: r.start}
	if err := q.settle(ctx, r.waiting()); err != nil {
		return err
	}
	if r.dropMoved(ctx) {
		return errMoved
	}
	tip, err := r.sign(ctx, q.accepted)
	if err != nil {
		return err
	}
	if tip == r.start && !q.passes(ctx, r.start) {
		tip = r.old // the upstream is not followed to a tree that fails
	}
	if err := r.move(ctx, tip, q.accepted); err != nil {
		return err
	}
	r.turnAway(ctx, q.refused, tip)
	return nil
}

// dropMoved turns away the workers that are no longer as they were planned, and reports whether there was one.
func (r *run) dropMoved(ctx context.Context) (dropped bool) {
	spent := map[string]time.Duration{}
	for _, e := range r.waiting() {
		began, patient, cancel := time.Now(), ctx, func() {}
		if e.Host != "" {
			patient, cancel = context.WithTimeout(ctx, hostPatience-spent[e.Host])
		}
		now, err := r.standing(patient, e.ID)
		why := "has been removed"
		if err == nil && now.Worker.Created.Equal(e.Created) {
			why = cmp.Or(r.moved(patient, now, e.Change.Head), r.baseShrank(ctx, now.LastLanded, e))
		} else if err != nil && e.Host != "" {
			why = "cannot be read: " + err.Error()
		}
		cancel()
		spent[e.Host] += time.Since(began)
		if why != "" && ctx.Err() == nil {
			e.outcome.Why, dropped = why, true
		}
	}
	return dropped
}

func (ld *Lander) moved(ctx context.Context, now Standing, head string) string {
	if now.AtWork {
		return "has begun another turn; land it when that ends"
	}
	switch changed, err := ld.side(now.Worker.ID).Changed(ctx, now.Worker.ID, head); {
	case err != nil:
		return "cannot be read: " + git.Complaint(err)
	case changed:
		return "has changed since the landing began; review it, and land it again"
	}
	return ""
}

// baseShrank notices a fetch that has taken commits from the base. The worker has them still, and the plan left them out.
func (r *run) baseShrank(ctx context.Context, last models.Landed, e *entry) string {
	tips, err := baseTips(ctx, r.Handle, e.Candidate)
	var fork string
	if err == nil {
		fork, err = r.Fork(ctx, tips, e.Change.Head)
	}
	switch {
	case err != nil:
		return "cannot be read: " + git.Complaint(err)
	case fork != e.From && !r.IsAncestor(ctx, e.From, r.SinceLanding(ctx, fork, e.Change.Head, r.target.Branch, last)):
		return "has commits that its base has lost since the landing began; review it, and land it again"
	}
	return ""
}

// findSiblings adds to each worker that has landed the others on its task that have not.
func (ld *Lander) findSiblings(ctx context.Context, outcomes []models.LandOutcome) {
	for i, o := range outcomes {
		if o.Commit == "" {
			continue
		}
		for _, sibling := range ld.siblings(ctx, o.Worker) {
			if !sibling.Worker.Landed {
				outcomes[i].Siblings = append(outcomes[i].Siblings, sibling.Worker)
			}
		}
	}
}

// siblings are all on one machine.
func (ld *Lander) siblings(ctx context.Context, of models.Worker) (all []Standing) {
	if of.Group == "" {
		return nil
	}
	for _, w := range ld.side(of.ID).Workers(ctx) {
		if !areSiblings(w, of) {
			continue
		}
		if now, err := ld.standing(ctx, w.ID); err == nil {
			all = append(all, now)
		}
	}
	return all
}

func areSiblings(a, b models.Worker) bool {
	return a.ID != b.ID && a.Group != "" && a.Group == b.Group && a.Repo.Is(b.Repo)
}
