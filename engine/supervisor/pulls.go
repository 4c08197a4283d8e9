package supervisor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/forge"
	"jig/engine/nudge"
	"jig/engine/store"
	"jig/engine/worker"
	"jig/models"
)

// lookUp asks for the pull requests of a repository's workers, logs what has
// changed, and marks in fresh those for which the answer is certain.
func (t *tick) lookUp(at *site, fresh map[string]bool) (failure error) {
	branches := make([]forge.Branch, len(at.logs))
	for i, l := range at.logs {
		// One that has ended is not pinned, since the branch may get another.
		if branches[i] = (forge.Branch{Name: l.Origin.Branch, Since: l.Created}); l.Pull != nil && !l.Pull.State.Ended() {
			branches[i].Number = l.Pull.Number
		}
	}
	for i, found := range t.World.PullRequests(t.ctx, at.repo, branches) {
		l := at.logs[i]
		if t.ctx.Err() != nil || l.Refresh() != nil || !l.Created.Equal(branches[i].Since) {
			continue // it was removed while GitHub was asked
		}
		switch {
		case l.Pull == nil && errors.Is(found.Err, forge.ErrNotGitHub):
			continue // on another forge, there is nothing to know or to doubt
		case l.Pull != nil && found.Err == nil && found.PR == nil:
			found.Err = fmt.Errorf("pull request #%d can no longer be found; check the repository's remotes", l.Pull.Number)
		}
		if found.Err == nil {
			found.Err = t.notePull(at, l, found.PR)
		} else if l.Doubt != found.Err.Error() {
			_ = l.Folder.Append(models.Event{Type: models.EventDoubt, Text: found.Err.Error()})
		}
		fresh[l.Folder.ID()], failure = found.Err == nil, cmp.Or(failure, found.Err)
	}
	if t.ctx.Err() == nil {
		_ = os.WriteFile(askedStamp(t.Dirs), []byte{'\n'}, 0o600)
	}
	return failure
}

// askedStamp is a file whose time tells other processes when GitHub was last asked.
func askedStamp(dirs store.Dirs) string { return filepath.Join(dirs.State, "asked") }

func (t *tick) notePull(at *site, l *worker.Log, found *models.PullRequest) error {
	before := l.Pull
	if found != nil {
		pr := *found
		pr.BadCommits, found = nudge.BadCommits(pr.Commits, at.cfg.Commits), &pr
	}
	old, _ := json.Marshal(before)
	now, _ := json.Marshal(found)
	changed := l.Doubt != "" || !bytes.Equal(old, now)
	if changed {
		if err := cmp.Or(l.Folder.Append(models.Event{Type: models.EventPull, Pull: found}), l.Refresh()); err != nil {
			return err
		}
	}
	if found == nil {
		return nil
	}
	w := l.Worker(time.Now(), at.cfg.Health.Silence())
	// Each pull request has a line when it changes, and otherwise now and then.
	if key := "pull " + w.ID; changed || t.due(key) {
		t.postpone(key, time.Hour, time.Hour)
		t.Log.Info("pull request", "worker", w.Repo.Name+"/"+w.Name, "number", found.Number, "state", found.State, "health", w.Health())
	}
	if before == nil || before.Number != found.Number {
		if before = (&models.PullRequest{State: models.PullDraft}); !found.State.Ended() {
			t.notify(models.NotifyOpened, w, fmt.Sprintf("opened #%d: %s", found.Number, found.Title))
		}
	}
	news := map[models.PullState][2]string{
		models.PullReady:  {models.NotifyReady, "is ready for review"},
		models.PullMerged: {models.NotifyMerged, "was merged"},
		models.PullClosed: {models.NotifyClosed, "was closed"},
	}[found.State]
	if news[0] != "" && found.State != before.State {
		t.notify(news[0], w, fmt.Sprintf("#%d %s: %s", found.Number, news[1], found.Title))
	}
	return nil
}

// cleanUp removes a worker whose pull request has ended, by the same rules as a
// person's removal. Whatever holds it back is said once, and looked at again
// when the worker has changed or some time has passed.
func (t *tick) cleanUp(at *site, l *worker.Log) error {
	merged := l.Pull.State == models.PullMerged
	wanted := merged && at.cfg.GitHub.AutoCleanupMerged || l.Pull.State == models.PullClosed && at.cfg.GitHub.AutoCleanupClosed
	if merged && !l.Restored {
		if waits, err := t.awaitCard(at, l); waits {
			return err
		}
	}
	// A file that cannot be read may be the one that switches cleanup off.
	if !wanted || l.Restored || at.cfg.Policy.Broken != nil {
		return nil
	}
	w := l.Worker(time.Now(), at.cfg.Health.Silence())
	if w.AgentState != models.Idle && !w.AgentState.Ended() {
		return t.keep(l, "its agent is busy")
	}
	key := fmt.Sprint("clean ", w.ID, w.Created, w.AgentState, l.Reports, l.Head)
	if !t.due(key) {
		return nil
	}
	t.postpone(key, 2*time.Minute, 30*time.Minute)
	if t.World.InUse(t.ctx, w.ID) {
		return t.keep(l, "someone is using its terminal")
	}
	var unfetched error
	if merged {
		unfetched = t.World.FetchPull(t.ctx, at.repo, *l.Pull)
	}
	// The fetch can take long enough for the agent to be given new work.
	if reports := l.Reports; l.Refresh() != nil || l.Reports != reports || !l.Confirmed() {
		return nil
	}
	owed, _ := t.World.CardOwed(w.ID)
	_, err := t.World.Remove(t.ctx, w.ID, false)
	if unsaved := new(models.UnsavedError); errors.As(err, &unsaved) {
		return errors.Join(unfetched, t.keep(l, "it has unsaved work: "+strings.Join(unsaved.Work, "; ")))
	}
	if err == nil {
		t.actions.Add(1)
		t.Log.Info("cleaned up", "worker", w.Repo.Name+"/"+w.Name, "number", l.Pull.Number, "state", l.Pull.State)
		if merged && owed != "" {
			t.notify(models.NotifyNudgeLimit, w, fmt.Sprintf("left no card for %s; `jig ticket close %[1]s` drafts one", owed))
		}
	}
	return err
}

func (t *tick) keep(l *worker.Log, why string) error {
	if why = fmt.Sprintf("not cleaned up: %.400s", why); why == l.Kept {
		return nil
	}
	t.Log.Warn("cleanup skipped", "worker", l.Origin.Repo.Name+"/"+l.Origin.Name, "reason", why)
	return l.Folder.Append(models.Event{Type: models.EventKept, Text: why})
}
