package worker

import (
	"context"

	"jig/engine/sys/store"
	"jig/models"
)

// checked is the part of a Fold that is about the worker's checks.
type checked struct {
	// Check is the last result. Checking is the tree of a check that began, and has given none.
	Check    models.CheckResult
	Checking string `json:",omitzero"`
	// Recipe stands for the settings that Check ran under, if its event says.
	Recipe string `json:",omitzero"`
}

func (c *checked) applyCheck(e models.Event) {
	switch {
	case e.Type == models.EventChecking:
		c.Checking = e.Hash
		return
	case e.Type != models.EventChecked:
		return
	case e.Code == 0:
		c.Check = models.CheckResult{State: models.CheckPassed, Tree: e.Hash}
	default:
		c.Check = models.CheckResult{State: models.CheckFailed, Tree: e.Hash}
	}
	c.Recipe = e.Detail
	if c.Checking == e.Hash {
		c.Checking = ""
	}
}

func (f Folder) checkingLock() string { return f.path("checking.lock") }

// HoldCheck marks this process as one that checks the worker, until it calls release or dies.
func (f Folder) HoldCheck(ctx context.Context) (release func(), err error) {
	return store.LockShared(ctx, f.checkingLock())
}

// check is the last check, as it stands now. One that was interrupted leaves the result before it.
func (l *Log) check() models.CheckResult {
	if l.Checking != "" && store.HeldShared(l.Folder.checkingLock()) {
		return models.CheckResult{State: models.CheckRunning, Tree: l.Checking}
	}
	return l.Check
}

// Outdate makes the worker's result stale if the check's settings have changed since. It calls recipe only if there is a result.
func (l *Log) Outdate(w *models.Worker, recipe func(models.Repo) string) {
	if l.Recipe != "" && w.Check.State != models.CheckRunning && l.Recipe != recipe(w.Repo) {
		w.Check.State = models.CheckStale
	}
}
