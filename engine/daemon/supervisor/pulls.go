package supervisor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"jig/engine/work/forge"
	"jig/engine/work/nudge"
	"jig/engine/work/worker"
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
		} else if l.Pull == nil || l.Pull.Number == l.Origin.PullNumber {
			branches[i].Number = l.Origin.PullNumber // a fork's has no branch of this name
		}
	}
	for i, found := range t.Remotes.PullRequests(t.ctx, at.repo, branches) {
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
		_ = os.WriteFile(t.Dirs.LastAsked(), []byte{'\n'}, 0o600)
	}
	return failure
}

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
