package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/sys/proc"
	"jig/engine/work/checkpoint"
	"jig/models"
)

// UndoneNote is the key of the note that tells an agent of the last undo. It holds the very words.
const UndoneNote = "undone"

// Checkpoints returns a worker's checkpoints, which outlive it.
func (m *Manager) Checkpoints(origin models.Origin, limits config.Checkpoints) *checkpoint.Worker {
	return checkpoint.Open(m.Dirs, m.Git, origin.Repo).Of(origin, limits)
}

// Undo returns a worker to the checkpoint to, or if that is empty, to the start
// of its last turn. With preview, it only says what that would change.
func (m *Manager) Undo(ctx context.Context, id, to string, limits config.Checkpoints, preview bool) (models.Undo, error) {
	l, release, err := m.claim(ctx, id)
	if err != nil {
		return models.Undo{}, err
	}
	defer release()
	if err := refuseInTurn(l); err != nil {
		return models.Undo{}, err
	}
	saved, name := m.Checkpoints(*l.Origin, limits), proc.Quote(l.Origin.Name)
	if to == "" {
		to, err = saved.LastTurn()
		if to == "" {
			return models.Undo{}, errors.Join(err, fmt.Errorf("no checkpoint has the start of its last turn; `jig checkpoints %s` lists those to give --to", name))
		}
	}
	var done models.Undo
	if preview {
		done, err = saved.Preview(ctx, to)
	} else {
		done, err = saved.Undo(ctx, to, func(u models.Undo) error {
			if err := errors.Join(l.Refresh(), refuseInTurn(l)); err != nil {
				return err
			}
			return l.Folder.noteUndo(u)
		})
	}
	if err == nil && done.OfRef && !preview {
		err = l.Folder.Append(models.Event{Type: models.EventUndone, Hash: done.To.ID, Text: done.To.Cause})
	}
	if errors.Is(err, checkpoint.ErrUnknown) {
		err = fmt.Errorf("%s has no checkpoint %q; `jig checkpoints %s` lists them", l.Origin.Name, to, name)
	}
	return done, err
}

func refuseInTurn(l *Log) error {
	l.WithdrawDead()
	if l.inTurn() && l.alive() {
		return fmt.Errorf("%s is in the middle of a turn; wait for its end, interrupt it, or run `jig kill %s`", l.Origin.Name, proc.Quote(l.Origin.Name))
	}
	return nil
}

// inTurn takes an agent that has yet to report for one at work on its task.
func (f Fold) inTurn() bool {
	if f.Stage != launched {
		return false
	}
	return len(f.Asks) > 0 || f.Activity == models.Busy || f.Activity == models.InDialog && len(f.Calls) > 0 ||
		!f.Reported && f.Prompts == 0 && f.Origin.Agent != "" && f.Origin.Task != ""
}

// InTurn reports whether the worker's log says that its agent is at work.
func (f Folder) InTurn() bool {
	l, err := load(f.Log())
	return err == nil && l.inTurn()
}

// LogSize is zero if there is no log.
func (f Folder) LogSize() int64 {
	if info, err := os.Stat(f.path(logName)); err == nil && f != "" {
		return info.Size()
	}
	return 0
}

// noteUndo is called before any file changes, so that a kill cannot leave the agent untold.
func (f Folder) noteUndo(u models.Undo) error {
	const mostNamed = 20
	var text strings.Builder
	fmt.Fprintf(&text, "%sThe user ran an undo. The worktree's files, index and branch are back as they were at %s (%s), whatever this conversation says was done since.",
		OwnStart, u.To.Time.Local().Format(time.DateTime), u.To.Cause)
	if n := len(u.Preview.Commits); n > 0 {
		fmt.Fprintf(&text, " Commits that left the branch: %d.", n)
	}
	text.WriteString(" Read a file again before you change it.")
	for i, change := range u.Changes[:min(len(u.Changes), mostNamed)] {
		if i == 0 {
			text.WriteString(" Files that changed:")
		}
		fmt.Fprintf(&text, " %q", chars.Clip(change.Path, 100))
	}
	if more := len(u.Changes) - mostNamed; more > 0 {
		fmt.Fprintf(&text, " and %d more", more)
	}
	if err := f.LeaveNote(UndoneNote, []byte(text.String()+"\n\n")); err != nil {
		return err
	}
	return f.Append(models.Event{Type: models.EventUndone, Hash: u.To.ID, Text: u.To.Cause})
}
