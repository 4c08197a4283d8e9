package supervisor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/work/worker"
	"jig/models"
)

// cleanUp removes a worker that has landed, or whose pull request has ended, by the
// same rules as a person's removal. Whatever holds it back is said once, and looked at again
// when the worker has changed or some time has passed.
func (t *tick) cleanUp(at *site, l *worker.Log) error {
	landed := l.Landed()
	merged, wanted := ending(l, landed, at.cfg.GitHub)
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
	if landed {
		all := worker.Origins(t.Dirs)
		if t.Elsewhere != nil {
			all = append(all, t.Elsewhere()...)
		}
		if i := slices.IndexFunc(all, func(other models.Worker) bool {
			return other.ID != w.ID && other.Repo.Is(w.Repo) && git.Short(other.Base) == w.Branch
		}); i >= 0 {
			return t.keep(l, all[i].Name+" builds on its branch")
		}
	}
	key := fmt.Sprint("clean ", w.ID, w.Created, w.AgentState, l.Reports, l.Head, l.LastLanded)
	if !t.due(key) {
		return nil
	}
	t.postpone(key, 2*time.Minute, 30*time.Minute)
	if t.Workers.InUse(t.ctx, w.ID) {
		return t.keep(l, "someone is using its terminal")
	}
	var unfetched error
	if merged && !landed {
		unfetched = t.Remotes.FetchPull(t.ctx, at.repo, *l.Pull)
	}
	// The fetch can take long enough for the agent to be given new work.
	if reports := l.Reports; l.Refresh() != nil || l.Reports != reports || !l.Confirmed() {
		return nil
	}
	owed, _ := t.Tickets.CardOwed(w.ID)
	removal, err := t.Workers.Remove(t.ctx, w.ID, false)
	if unsaved := new(models.UnsavedError); errors.As(err, &unsaved) {
		return errors.Join(unfetched, t.keep(l, "it has unsaved work: "+strings.Join(unsaved.Work, "; ")))
	}
	if err == nil {
		t.actions.Add(1)
		t.reportRemoval(w, removal)
		if merged && owed != "" {
			t.notify(models.NotifyNudgeLimit, w, fmt.Sprintf("left no card for %s; `jig ticket close %[1]s` drafts one", owed))
		}
	}
	return err
}

// ending says whether a worker's work has merged, and whether the settings have it removed.
func ending(l *worker.Log, landed bool, settings config.GitHub) (merged, wanted bool) {
	if landed || l.Pull != nil && l.Pull.State == models.PullMerged {
		return true, settings.AutoCleanupMerged
	}
	return false, l.Pull != nil && l.Pull.State == models.PullClosed && settings.AutoCleanupClosed
}

// reportRemoval logs a cleanup. A person is told if it took any ignored file,
// since nobody was there to read what `jig rm` would print.
func (t *tick) reportRemoval(w models.Worker, removal models.Removal) {
	details := []any{"worker", w.Repo.Name + "/" + w.Name}
	if w.Landed || w.Pull == nil {
		details = append(details, "state", "landed")
	} else {
		details = append(details, "number", w.Pull.Number, "state", w.Pull.State)
	}
	var news []string
	if len(removal.Dropped) > 0 {
		details = append(details, "dropped", strings.Join(removal.Dropped, ", "))
		news = append(news, "deleted what tools make again: "+removal.DroppedText())
	}
	if len(removal.Saved) > 0 {
		kept := strings.Join(removal.Saved, "; ")
		details = append(details, "kept", kept)
		news = append(news, fmt.Sprintf("for 30 days `jig restore %s` brings back its %s", proc.Quote(w.Name), kept))
	}
	t.Log.Info("cleaned up", details...)
	if len(news) > 0 {
		t.notify(models.NotifyCleanedUp, w, "cleaned up; "+strings.Join(news, "; "))
	}
}

func (t *tick) keep(l *worker.Log, why string) error {
	if why = fmt.Sprintf("not cleaned up: %.400s", why); why == l.Kept {
		return nil
	}
	t.Log.Warn("cleanup skipped", "worker", l.Origin.Repo.Name+"/"+l.Origin.Name, "reason", why)
	return l.Folder.Append(models.Event{Type: models.EventKept, Text: why})
}
