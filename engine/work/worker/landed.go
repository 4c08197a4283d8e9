package worker

import (
	"cmp"
	"context"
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
	// LandedOn is the branch of that landing. TakenBack is set in place of Finished while that branch has lost it.
	LandedOn  string `json:",omitzero"`
	TakenBack bool   `json:",omitzero"`
	// TurnedAway says why a landing refused it, until it works on that.
	TurnedAway string `json:",omitzero"`
}

func (f *Fold) applyLanding(e models.Event) {
	switch e.Type {
	case models.EventLanded:
		f.landing, f.Kept = landing{LastLanded: models.Landed{Head: e.Hash, As: e.Detail}, Finished: true, LandedOn: e.Text}, ""
	case models.EventRefused:
		f.TurnedAway = "not landed: " + e.Text
		if f.Finished && e.Detail != "" && e.Detail == f.LastLanded.As {
			f.Finished, f.TakenBack, f.Kept = false, true, ""
		}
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
	f.Finished, f.TakenBack, f.TurnedAway = false, false, ""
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

const confirmedVersion = 1

// ConfirmLanding logs that a person has taken the worker's landing off its branch, or has put it back.
// It starts git only for a worker that has landed, and only once a branch has moved.
func (m *Manager) ConfirmLanding(ctx context.Context, l *Log) {
	if !l.Finished && !l.TakenBack || l.LastLanded.As == "" {
		return
	}
	was, stamp, file := l.landing, git.BranchesStamp(l.Origin.Repo), l.Folder.path("landed.cache")
	if known := store.ReadCache[[2]string](file, confirmedVersion); known != nil && stamp != "" && *known == [2]string{stamp, was.LastLanded.As} {
		return
	}
	h, err := m.Git.At(ctx, git.Location{Repo: l.Origin.Repo, GitDir: l.Origin.Repo.GitDir})
	if err != nil {
		return
	}
	branch := cmp.Or(was.LandedOn, git.Short(h.Settings.BaseBranch(l.Origin.Base)))
	tip, err := h.Resolve(ctx, git.Heads+branch)
	// A branch that is gone has usually been merged in its turn.
	has := tip == "" && was.Finished || tip != "" && h.StillHas(ctx, tip, was.LastLanded)
	if err != nil || ctx.Err() != nil || l.Refresh() != nil || l.landing != was {
		return
	}
	switch last := was.LastLanded; {
	case was.Finished && !has:
		err = l.Folder.Append(models.Event{Type: models.EventRefused, Hash: last.Head, Text: branch + " no longer has its work", Detail: last.As})
	case was.TakenBack && has:
		err = l.Folder.Append(models.Event{Type: models.EventLanded, Hash: last.Head, Text: branch, Detail: last.As})
	}
	if err == nil {
		store.WriteCache(file, confirmedVersion, [2]string{stamp, was.LastLanded.As})
	}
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
