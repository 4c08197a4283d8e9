package forge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/models"
)

const (
	// followedFor is how long a subject that nobody asks for is still fetched with the others.
	followedFor        = 2 * time.Minute
	subjectsPerRequest = 25
)

const checkedFragment = `fragment Checked on Commit{oid url statusCheckRollup{state}
runs:statusCheckRollup{contexts(first:100){totalCount nodes{` + checkFields + `}}}}`

const followedPull = `pullRequest(number:%s){state url author{login} tip:commits(last:1){nodes{commit{...Checked}}}
reviews(last:20){nodes{state body url submittedAt author{login} commit{oid}}}}`

// Subject is a pull request's number, or else a commit's hash.
type Subject struct {
	Number int
	Commit string
}

// Status is the state of a subject's checks and reviews. All its text is untrusted.
type Status struct {
	// Head is empty for a commit that GitHub does not have.
	Head, URL string
	// State is empty unless it is a pull request that has ended.
	State    models.PullState
	Checks   models.Health
	Failures []models.Check
	Running  []string
	// Reviews holds the latest by others than its author, oldest first.
	Reviews []Review
}

// Review is a submitted review of Commit.
type Review struct {
	// Verdict is "approved", "asked for changes" or "commented".
	Author, Verdict, Body, URL, Commit string
	At                                 time.Time
}

// Tracker follows subjects in one repository. When one needs a request, all that
// were asked for lately go with it, so that many watches cost little more than one.
type Tracker struct {
	Client *Client
	Repo   Repo

	mu      sync.Mutex
	entries map[Subject]*followed
}

type followed struct {
	wanted, asked time.Time
	status        Status
	err           error
}

// Follow gives an answer that GitHub was asked for after since.
func (t *Tracker) Follow(ctx context.Context, subject Subject, since time.Time) (Status, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.Client.now().Round(0)
	if t.entries == nil {
		t.entries = map[Subject]*followed{}
	}
	f := cmp.Or(t.entries[subject], &followed{})
	f.wanted = now
	t.entries[subject] = f
	if f.asked.After(since) {
		return f.status, f.err
	}
	maps.DeleteFunc(t.entries, func(_ Subject, f *followed) bool { return now.Sub(f.wanted) > followedFor })
	// Subjects whose answer is already newer than since are not asked for again.
	stale := slices.DeleteFunc(slices.Collect(maps.Keys(t.entries)), func(s Subject) bool { return t.entries[s].asked.After(since) })
	for batch := range slices.Chunk(stale, subjectsPerRequest) {
		t.ask(ctx, batch, now)
	}
	return f.status, cmp.Or(ctx.Err(), f.err)
}

func (t *Tracker) ask(ctx context.Context, batch []Subject, now time.Time) {
	var q Query
	q.Use(checkedFragment)
	aliases := make([]string, len(batch))
	for i, s := range batch {
		if s.Number > 0 {
			aliases[i] = q.Field(followedPull, q.Var("Int!", s.Number))
		} else {
			aliases[i] = q.Field(`object(expression:%s){...Checked}`, q.Var("String!", s.Commit))
		}
	}
	reply, err := t.Client.Ask(ctx, t.Repo, &q)
	if ctx.Err() != nil {
		return // one caller's cancellation must not become the others' answer
	}
	for i, s := range batch {
		f := t.entries[s]
		f.asked, f.status, f.err = now, Status{}, err
		switch {
		case err != nil:
		case s.Number > 0:
			f.status, f.err = pullStatus(reply, aliases[i])
		case string(reply.fields[aliases[i]]) != "null" || slices.ContainsFunc(reply.faults, func(f *Fault) bool { return f.step(aliases[i]) == 1 }):
			var commit checked
			var gap bool
			gap, f.err = reply.decode(aliases[i], &commit, hiddenRuns)
			f.status = commit.status(gap)
		}
	}
}

type checked struct {
	Oid, URL          string
	StatusCheckRollup struct{ State string }
	Runs              struct{ Contexts Page[checkNode] }
}

// status goes by the rollup where some runs are out of sight.
func (c checked) status(gap bool) Status {
	s := Status{Head: c.Oid, URL: c.URL, Checks: models.Unchecked}
	if state := c.StatusCheckRollup.State; state != "" {
		s.Checks = verdict(state)
	}
	nodes := slices.DeleteFunc(c.Runs.Contexts.Nodes, func(n checkNode) bool { return n.Name+n.Context == "" })
	found := judge(nodes, gap || c.Runs.Contexts.overflows())
	s.Checks, s.Failures = cmp.Or(found.checks, s.Checks), found.failures
	for _, node := range latest(nodes) {
		if verdict(cmp.Or(node.Conclusion, node.State)) == models.Unsettled {
			s.Running = append(s.Running, cmp.Or(node.Name, node.Context))
		}
	}
	return s
}

func pullStatus(reply Reply, alias string) (Status, error) {
	var pull struct {
		State, URL string
		Author     actor
		Tip        Page[struct{ Commit checked }]
		Reviews    Page[struct {
			State, Body, URL string
			SubmittedAt      time.Time
			Author           actor
			Commit           struct{ Oid string }
		}]
	}
	gap, err := reply.decode(alias, &pull, hiddenRuns)
	if err != nil || len(pull.Tip.Nodes) == 0 {
		return Status{}, cmp.Or(err, ErrPartial)
	}
	s := pull.Tip.Nodes[0].Commit.status(gap)
	s.URL = pull.URL
	if pull.State != "OPEN" {
		s.State = models.PullState(strings.ToLower(pull.State))
	}
	verdicts := map[string]string{"APPROVED": "approved", "CHANGES_REQUESTED": "asked for changes", "COMMENTED": "commented"}
	for _, r := range pull.Reviews.Nodes {
		if verdict := verdicts[r.State]; verdict != "" && r.Author != pull.Author {
			s.Reviews = append(s.Reviews, Review{cmp.Or(r.Author.Login, "someone"), verdict, r.Body, r.URL, r.Commit.Oid, r.SubmittedAt})
		}
	}
	return s, nil
}
