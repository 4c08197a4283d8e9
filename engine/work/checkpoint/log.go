package checkpoint

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"jig/config"
	"jig/engine/sys/store"
	"jig/models"
)

// Cause says what a checkpoint was taken for.
type Cause string

// The causes.
const (
	Spawned    Cause = "spawn"
	TurnStart  Cause = "turn start"
	TurnEnd    Cause = "turn end"
	BeforeCall Cause = "before"
	BeforeUndo Cause = "before undo"
)

// Checkpoint is one line of a worker's log of checkpoints.
type Checkpoint struct {
	V     int       `json:"v"`
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Cause Cause     `json:"cause"`
	// Call names the call that it was taken before, without its arguments.
	Call string `json:"call,omitempty"`
	// Files counts those that changed since the checkpoint before, or that Edits saved.
	Files int    `json:"files"`
	State *State `json:"state,omitempty"`
	// Edits holds single files that were about to change, as they were. A file
	// tool's checkpoint has no State: laying its Edits over the next one gives
	// the whole state of that moment.
	Edits []Edit `json:"edits,omitempty"`
	// Ref is set, in place of both, for a checkpoint of a ref that is not the worker's.
	Ref *Ref `json:"ref,omitempty"`
}

// State is a worker's files, index and branch.
type State struct {
	// Tree is an ordinary git tree of the tracked and untracked files.
	Tree string `json:"tree"`
	// Whole adds ignored files, nested repositories, empty folders and permissions.
	Whole string `json:"whole"`
	// GitDir has a stopped rebase or merge, and the repositories of submodules.
	GitDir string `json:"gitDir"`
	Index  string `json:"index"`
	Position
}

// Position is a worker's HEAD and branch.
type Position struct {
	// Head is empty on a branch with no commit, and Ref on a detached HEAD.
	Head string `json:"head,omitempty"`
	Ref  string `json:"ref,omitempty"`
	// Tip is the commit of the worker's own branch, checked out or not.
	Tip string `json:"tip,omitempty"`
	// Stopped holds the commits that a stopped rebase or merge needs.
	Stopped []string `json:"stopped,omitempty"`
}

// Edit is a file as it was. Mode is zero if there was none.
type Edit struct {
	Path string `json:"path"`
	Mode uint32 `json:"mode,omitempty"`
	ID   string `json:"id,omitempty"`
}

// Summary is what a person is shown of a checkpoint.
func (c Checkpoint) Summary() models.Checkpoint {
	cause := string(c.Cause)
	if c.Call != "" {
		cause += " " + c.Call
	}
	return models.Checkpoint{ID: c.ID, Time: c.Time, Cause: cause, Files: c.Files}
}

// roots lists the objects from which all that it needs can be reached.
func (c Checkpoint) roots() (ids []string) {
	if s := c.State; s != nil {
		ids = append(s.commits(), s.Tree, s.Whole, s.GitDir, s.Index)
	}
	if c.Ref != nil && c.Ref.Tip != "" {
		ids = append(ids, c.Ref.Tip)
	}
	for _, edit := range c.Edits {
		if edit.ID != "" {
			ids = append(ids, edit.ID)
		}
	}
	return ids
}

// Worker is one worker's part of a store.
type Worker struct {
	*Store
	id, root, branch string
	limits           config.Checkpoints
}

// Of returns a worker's checkpoints. They go by its name, so a worker that is
// restored or spawned again has those from before its removal.
func (s *Store) Of(origin models.Origin, limits config.Checkpoints) *Worker {
	return &Worker{s, store.ShortHash(origin.Name, 16), origin.Worktree, origin.Branch, limits}
}

func (w *Worker) file(extension string) string { return w.path("workers", w.id+extension) }

// lock keeps the worker's other saves and restores out, and Prune from deleting objects.
func (w *Worker) lock(ctx context.Context) (unlock func(), err error) {
	leave, err := w.lockShared(ctx)
	if err != nil {
		return nil, err
	}
	release, err := store.Lock(ctx, w.file(".lock"))
	if err != nil {
		leave()
		return nil, err
	}
	return func() {
		release()
		leave()
	}, nil
}

// List returns the worker's checkpoints, oldest first.
func (w *Worker) List() ([]Checkpoint, error) { return readLog(w.file(".jsonl")) }

func readLog(file string) (all []Checkpoint, err error) {
	later := false
	_, err = store.Scan(file, 0, func(c Checkpoint) {
		all = append(all, c)
		later = later || c.V > formatVersion
	})
	switch {
	case later:
		return nil, errors.New(file + " was written by a later jig; upgrade")
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	}
	return all, err
}

// Listed returns what a person is shown, newest first. A file tool that only
// made a new file is left out, since it put nothing at risk.
func (w *Worker) Listed() ([]models.Checkpoint, error) {
	all, err := w.List()
	listed := []models.Checkpoint{}
	for _, c := range slices.Backward(all) {
		if c.State != nil || c.Ref != nil || c.Cause != BeforeCall || c.Files > 0 {
			listed = append(listed, c.Summary())
		}
	}
	return listed, err
}

// LastTurn returns the id of the checkpoint at the start of the last turn, or
// for a worker that has had none, at its spawn. It is "" if there is neither.
func (w *Worker) LastTurn() (string, error) {
	all, err := w.List()
	for _, c := range slices.Backward(all) {
		if c.Cause == TurnStart || c.Cause == Spawned {
			return c.ID, nil
		}
	}
	return "", err
}

// add gives a checkpoint its id and time, and logs it.
func (w *Worker) add(c *Checkpoint) error {
	var id [4]byte
	_, _ = rand.Read(id[:]) // it never fails
	c.V, c.ID, c.Time = formatVersion, hex.EncodeToString(id[:]), time.Now().UTC()
	return store.Append(w.file(".jsonl"), c)
}

func (w *Worker) logSize() int64 {
	info, err := os.Stat(w.file(".jsonl"))
	if err != nil {
		return 0
	}
	return info.Size()
}
