package worker

import (
	"path/filepath"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// landing is the part of a Fold that is about putting the worker's work on its base.
type landing struct {
	// LastLanded is its latest landing. Finished is set until it is given work again, or commits.
	LastLanded models.Landed `json:",omitzero"`
	Finished   bool          `json:",omitzero"`
	// TurnedAway says why a landing refused it, until it works on that.
	TurnedAway string `json:",omitzero"`
}

func (f *Fold) applyLanding(e models.Event) {
	switch e.Type {
	case models.EventLanded:
		f.landing, f.Kept = landing{LastLanded: models.Landed{Head: e.Hash, As: e.Detail}, Finished: true}, ""
	case models.EventRefused:
		f.TurnedAway = "not landed: " + e.Text
	case models.EventPrompt:
		// Writing the ticket's card is part of the cleanup, and no new work.
		if !f.Nudges.Echoing || !f.CardAsked {
			f.reopen()
		}
	case models.EventCommit:
		if e.Hash != f.LastLanded.Head {
			f.reopen()
		}
	}
}

func (f *Fold) reopen() {
	if f.Finished {
		f.Kept = ""
	}
	f.Finished, f.TurnedAway = false, ""
}

// Landed reports whether jig has put all of the worker's work on its base, and
// it has been given nothing since. An open pull request has the last word.
func (l *Log) Landed() bool {
	if !l.Finished || l.Pull != nil && !l.Pull.State.Ended() {
		return false
	}
	head := looseHead(l.Origin.Repo, l.Origin.Worktree)
	return head == "" || head == l.LastLanded.Head
}

// looseHead reads a worktree's commit without starting git, or returns "". Only a daemon
// logs commits, but each one leaves its branch in a file of its own.
func looseHead(repo models.Repo, worktree string) string {
	read := func(dir, name string) string {
		return strings.TrimSpace(string(store.ReadSmall(filepath.Join(dir, name), 4<<10)))
	}
	head := read(store.GitDirOf(worktree), "HEAD")
	if ref, onBranch := strings.CutPrefix(head, "ref: "); onBranch {
		head = read(repo.GitDir, ref)
	}
	if !git.IsHash(head) {
		return ""
	}
	return head
}

// AtWork reports whether the worker's agent is in the middle of a turn.
func (l *Log) AtWork() bool {
	l.WithdrawDead()
	return l.inTurn() && l.alive()
}
