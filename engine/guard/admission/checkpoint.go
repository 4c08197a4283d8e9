package admission

import (
	"context"
	"fmt"
	"time"

	"jig/engine/guard/gate"
	"jig/engine/guard/policy"
	"jig/engine/sys/chars"
	"jig/engine/work/checkpoint"
	"jig/engine/work/owner"
	"jig/models"
)

// saveTimeout leaves time to ask, before the hook's own limit.
const saveTimeout = 15 * time.Second

// saving is the checkpoint of one call. All the parts of a command line share it.
type saving struct {
	taken, thorough bool
	saved           checkpoint.Saved
	err             error
}

func (e *Event) checkpoints() *checkpoint.Worker {
	cfg, _ := e.Rules()
	return checkpoint.Open(e.Dirs, e.Git, e.Repo).Of(models.Origin{Name: e.name, Worktree: e.Worktree, Branch: e.branch}, cfg.Checkpoints)
}

// savingPlace is the place for a call that is about to run. The gate has a
// checkpoint taken for it if it may change a file.
func (e *Event) savingPlace(ctx context.Context) gate.Place {
	at := e.place()
	e.saving, at.Owners = saving{}, policy.Owners{Context: func() context.Context { return ctx }, Session: e.owner()}
	at.Unsaved = func(action string, losses []models.Loss) string {
		ctx, cancel := context.WithTimeout(ctx, saveTimeout)
		defer cancel()
		if e.Folder == "" {
			return policy.Unsaved(ctx, e.Git, e.Worktree, losses)
		}
		lacked, err := e.save(ctx, e.title(action), losses)
		switch {
		case err != nil:
			return "may change files, and no checkpoint could be taken (" + err.Error() + ")"
		case lacked.Path != "":
			return "may destroy work that nothing holds: " + lacked.Path + " " + lacked.Why()
		}
		return ""
	}
	return at
}

// save takes the call's checkpoint if there is none yet, and returns one of the losses that it lacks.
func (e *Event) save(ctx context.Context, call string, losses []models.Loss) (checkpoint.Omission, error) {
	w, s := e.checkpoints(), &e.saving
	if e.Call.Tool == models.ToolWrite || e.Call.Tool == models.ToolEdit {
		var paths []string
		for _, loss := range losses {
			paths = append(paths, loss.Path)
		}
		omitted, err := w.SaveFiles(ctx, call, paths)
		if len(omitted) > 0 {
			return omitted[0], err
		}
		return checkpoint.Omission{}, err
	}
	take := func() {
		s.saved, s.err = w.Save(ctx, checkpoint.BeforeCall, call, s.thorough)
		s.taken = true
		e.reportOmitted(s.saved)
	}
	if !s.taken {
		take()
	}
	lacked, lacks := w.Lacks(s.saved, losses)
	if lacks && !s.thorough {
		s.thorough = true
		take()
		lacked, _ = w.Lacks(s.saved, losses)
	}
	return lacked, s.err
}

// SaveTurn takes the checkpoint at a turn's start or end. If that fails the turn
// goes on, and each call that may change a file asks.
func (e *Event) SaveTurn(ctx context.Context, cause checkpoint.Cause) {
	if e.Folder == "" || e.Subagent != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, saveTimeout/2) // the ticket needs its time too
	defer cancel()
	saved, err := e.checkpoints().Save(ctx, cause, "", true)
	if err != nil {
		e.Log(models.Event{Type: models.EventNotice, Text: chars.Clip("no checkpoint could be taken: "+err.Error(), 1000)})
	}
	e.reportOmitted(saved)
	e.watchRefs(ctx, (*owner.Session).EndAll)
}

// reportOmitted tells the person, once, what an undo will not bring back.
func (e *Event) reportOmitted(saved checkpoint.Saved) {
	for _, o := range saved.Newly {
		if o.Lasts() {
			e.Log(models.Event{Type: models.EventNotice, Text: fmt.Sprintf("%s %s, so undo cannot bring it back", chars.Clip(o.Path, 200), o.Why())})
			return
		}
	}
}
