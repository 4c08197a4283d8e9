package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/git"
	"jig/engine/work/check"
	"jig/engine/work/checkpoint"
	"jig/engine/work/nudge"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// Run checks a worker's files as they are now, committed or not, and logs the result. With
// again, it does so even if they have one. With no check set, the error is a *models.NoCheckError.
func (cs *Checks) Run(ctx context.Context, id string, again bool, out io.Writer) (models.CheckReport, error) {
	if err := person.Only(cs.Manager.Dirs); err != nil {
		return models.CheckReport{}, err
	}
	l, change, err := cs.measure(ctx, id)
	if err != nil {
		return models.CheckReport{}, err
	}
	report, err := cs.run(ctx, l, change, check.Job{Again: again, Output: out})
	if err == nil && !report.Cached {
		now, unknown := cs.Reviews.Measure(ctx, id)
		report.Stale = unknown == nil && now.Tree != change.Tree
	}
	return report, err
}

// OnIdle is Run for a turn that has ended. A worker with no change is not checked, and has an empty report.
func (cs *Checks) OnIdle(ctx context.Context, id string) (models.CheckReport, error) {
	l, change, err := cs.measure(ctx, id)
	if err != nil || change.Files == 0 {
		return models.CheckReport{}, err
	}
	return cs.run(ctx, l, change, check.Job{Unasked: l.Folder.Confined() || l.Folder.InOwnSandbox()})
}

func (cs *Checks) measure(ctx context.Context, id string) (l *worker.Log, change models.ChangeSet, err error) {
	if l, err = cs.Manager.Load(id); err != nil {
		return nil, change, err
	}
	if err = cs.isSet(l.Origin.Repo); err == nil {
		change, err = cs.Reviews.Measure(ctx, id)
	}
	return l, change, err
}

func (cs *Checks) isSet(repo models.Repo) error {
	line, err := cs.Command(repo)
	if err == nil && line == "" {
		none := &models.NoCheckError{Repo: repo}
		none.Suggestion, none.From = check.Suggest(repo.Checkout)
		return none
	}
	return err
}

// Ready returns the error that Run would for a repository with no check, or an untrusted one.
func (cs *Checks) Ready(ctx context.Context, repo models.Repo) error {
	return cmp.Or(cs.isSet(repo), cs.Manager.RequireCheckTrust(ctx, repo, cs.Settings.Of(repo.Checkout)))
}

func (cs *Checks) run(ctx context.Context, l *worker.Log, change models.ChangeSet, job check.Job) (report models.CheckReport, err error) {
	job.Repo, job.Worktrees = l.Origin.Repo, []string{l.Origin.Worktree}
	if job.Commit, err = cs.commitOf(ctx, job.Repo, change); err != nil {
		return report, err
	}
	release, err := l.Folder.HoldCheck(ctx)
	if err != nil {
		return report, err
	}
	defer release()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cs.running.Store(&stop, l.Folder.ID())
	defer cs.running.Delete(&stop)
	begun := false
	job.Begun = func() {
		begun = true
		_ = l.Folder.Append(models.Event{Type: models.EventChecking, Hash: change.Tree, Pid: os.Getpid()}) // the row would only say less
	}
	recipe := check.Recipe(cs.Settings.Of(job.Repo.Checkout))
	res, err := cs.Tree(ctx, job)
	if err != nil {
		return report, err
	}
	report = cs.report(job.Repo, change.Tree, res)
	if res.Passed {
		withdrawFailures(l.Folder)
	}
	if begun || l.Check != report.CheckResult || l.Recipe != recipe {
		err = l.Folder.Append(models.Event{Type: models.EventChecked, Hash: change.Tree, Code: res.Code, Text: res.Why, Detail: recipe})
	}
	return report, err
}

// commitOf returns a commit with a worker's files: its last, or one on top of that.
func (cs *Checks) commitOf(ctx context.Context, repo models.Repo, change models.ChangeSet) (commit string, err error) {
	commit = change.Head
	err = checkpoint.Open(cs.Manager.Dirs, cs.Manager.Git, repo).Read(ctx, func(h *git.Handle) error {
		committed, err := h.Resolve(ctx, change.Head+"^{tree}")
		if err == nil && committed != change.Tree {
			commit, err = h.WorkingCommit(ctx, change.Tree, change.Head)
		}
		return err
	})
	return commit, err
}

func (cs *Checks) report(repo models.Repo, tree string, res check.Result) models.CheckReport {
	report := models.CheckReport{Command: cs.Settings.Of(repo.Checkout).Land.Check, Why: res.Why, Output: res.Tail, Took: res.Took, Cached: res.Cached}
	report.State, report.Tree = models.CheckFailed, tree
	if res.Passed {
		report.State = models.CheckPassed
	}
	return report
}

// Stop interrupts this process's checks of a worker, and reports whether it had any.
func (cs *Checks) Stop(id string) (stopped bool) {
	for stop, of := range cs.running.Range {
		if cancel, ok := stop.(*context.CancelFunc); ok && of == id {
			(*cancel)()
			stopped = true
		}
	}
	return stopped
}

// Last returns a worker's running check, whichever process runs it, or else its last. It starts no program.
func (cs *Checks) Last(id string) (models.CheckReport, error) {
	l, err := cs.Manager.Load(id)
	if err != nil {
		return models.CheckReport{}, err
	}
	repo, last := l.Origin.Repo, l.Worker(time.Now(), time.Hour).Check
	results := check.ResultsOf(cs.Manager.Dirs, repo)
	res, kept := results.Of(last.Tree)
	report := cs.report(repo, last.Tree, res)
	switch {
	case last.State == models.CheckRunning:
		return models.CheckReport{CheckResult: last, Command: report.Command, Output: results.Live(last.Tree)}, nil
	case !kept:
		report.CheckResult = last
	}
	return report, nil
}

// Send tells a worker's agent of a failed check: at once if it is free, and otherwise the daemon does when it is.
func (cs *Checks) Send(ctx context.Context, id string, failure models.CheckReport) (queued bool, err error) {
	if err := person.Only(cs.Manager.Dirs); err != nil {
		return false, err
	}
	l, err := cs.Manager.Load(id)
	switch {
	case err != nil:
		return false, err
	case failure.State != models.CheckFailed:
		return false, errors.New("the check has not failed, so there is nothing to send")
	case l.Origin.Agent == "" && !l.Reported:
		return false, errors.New("no agent is known to run in this worker, and a shell would run the output as commands")
	}
	// A template that is broken gives way to the built-in one.
	message, _ := nudge.Word(nudge.Step{Type: models.NudgeCheck, Number: 1, Check: failure}, l.Worker(time.Now(), time.Hour), config.Commits{})
	key := nudge.CheckLetter(failure.Tree)
	withdrawFailures(l.Folder)
	if err := l.Folder.Post(worker.Letter{Key: key, Text: message.Text}); err != nil {
		return false, err
	}
	if err := cs.Manager.DeliverPost(ctx, id); err != nil && !errors.Is(err, worker.ErrNotNow) {
		return false, fmt.Errorf("the failure was not sent: %w", err)
	}
	return l.Folder.Fate(key) == worker.Waiting, nil
}

// withdrawFailures takes back the news of failures that the agent has not had yet, and that is now old.
func withdrawFailures(f worker.Folder) {
	for _, key := range f.Letters() {
		if strings.HasPrefix(key, nudge.CheckLetter("")) {
			f.Withdraw(key)
		}
	}
}
