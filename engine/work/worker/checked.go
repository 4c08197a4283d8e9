package worker

import "jig/models"

// checked is the part of a Fold that is about the worker's last check.
type checked struct {
	Check models.CheckResult
}

func (c *checked) applyCheck(e models.Event) {
	switch {
	case e.Type == models.EventChecking:
		c.Check = models.CheckResult{State: models.CheckRunning, Tree: e.Hash}
	case e.Type == models.EventChecked && e.Code == 0:
		c.Check = models.CheckResult{State: models.CheckPassed, Tree: e.Hash}
	case e.Type == models.EventChecked:
		c.Check = models.CheckResult{State: models.CheckFailed, Tree: e.Hash}
	}
}

// check is the last check, as it stands now.
func (l *Log) check() models.CheckResult { return l.Check }
