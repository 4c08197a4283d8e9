package models

import "time"

// Checkpoint is a saved state of a worker's files, index and branch.
type Checkpoint struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Cause says when it was taken: "turn start", "before rm".
	Cause string `json:"cause"`
	// Files counts those that changed since the checkpoint before it.
	Files int `json:"files"`
}

// Undo says what returning a worker to a checkpoint changes.
type Undo struct {
	To Checkpoint
	// From holds the present state, so that the undo can be undone.
	From Checkpoint
	// Changes lists every file that changes, ignored ones too.
	Changes []FileChange
	// Preview has the commits that leave the branch, the warnings, and a diff of the files that git sees.
	Preview Preview
	// Moves is set if HEAD, a branch, the index or a stopped operation changes.
	Moves bool
	// OfRef is set if the checkpoint holds one ref of someone else's, and nothing of the worker's.
	OfRef bool
}

// Nothing reports whether the worker is as the checkpoint has it already.
func (u Undo) Nothing() bool { return len(u.Changes) == 0 && !u.Moves }

// FileChange is what an undo does to one file. Verb is "restore", "revert" or "remove".
type FileChange struct{ Verb, Path string }

// Loss is a place in a worktree whose files a call would delete or overwrite.
type Loss struct {
	// Path is relative to the worktree, and "." is all of it.
	Path string
	// Glob is set if Path has wildcards, and Deep if its last step matches at any depth.
	Glob, Deep bool
	Spares     Spared
}

// Spared says which files outlive a Loss.
type Spared int

// Each spares more than the one before.
const (
	SparesNothing Spared = iota
	SparesIgnored
	SparesUntracked
)
