package models

import (
	"fmt"
	"slices"
	"strings"
)

// Strategy is how a worker's commits are put on its base.
type Strategy string

// The strategies.
const (
	Squash Strategy = "squash"
	Rebase Strategy = "rebase"
	Merge  Strategy = "merge"
)

// Landing is a plan to put workers on their bases. Making one changes nothing.
type Landing struct {
	// Candidates are in the order in which they land.
	Candidates []Candidate
	// Push is set if each branch then goes to its upstream.
	Push bool
	// OwnsTerminal is set if a signing program may ask for a passphrase in jig's terminal.
	OwnsTerminal bool
}

// Target is a branch that workers land on.
type Target struct {
	Repo Repo
	// Branch is the local branch, and Upstream the one that it follows, if any. Both are full names.
	Branch, Upstream string
	Strategy         Strategy
	// Check is the command that each tree must pass. With none, work lands unchecked.
	Check    string
	Warnings []string
}

// Name returns the branch as people write it.
func (t *Target) Name() string { return strings.TrimPrefix(t.Branch, "refs/heads/") }

// Candidate is one worker in a Landing.
type Candidate struct {
	Worker
	// Target is shared by all that land on the same branch. It is nil if the worker was refused before that was known.
	Target *Target
	// Refusal, if set, says why it cannot land. It follows the worker's name in a sentence.
	Refusal string
	// Uncommitted is set if a commit is all that it lacks.
	Uncommitted bool
	// From is the commit at which its own work starts. What lands is the change from there to Change.Head.
	From string
	// BaseTip is the commit of the worker that it builds on, if that one's branch is on a host.
	BaseTip string
	// Commits counts those of its own.
	Commits int
	// Message is for the commit that a squash or a merge makes, and may be edited.
	Message string
	// Guarded names the guarded files and the git hooks' scripts that it changes, and GuardedDiff shows how.
	Guarded     []string
	GuardedDiff string
	// AcceptUnread and AcceptGuarded are a person's answers. Without them, such changes do not land.
	AcceptUnread, AcceptGuarded bool
}

// Ready returns the candidates that nothing but a person's answer holds back.
func (l Landing) Ready() []Candidate {
	return slices.DeleteFunc(slices.Clone(l.Candidates), func(c Candidate) bool { return c.Refusal != "" })
}

// Targets returns the branches on which something is ready to land, in order.
func (l Landing) Targets() (targets []*Target) {
	for _, c := range l.Ready() {
		if !slices.Contains(targets, c.Target) {
			targets = append(targets, c.Target)
		}
	}
	return targets
}

// Unread says how much of its change no person has read, or is "" if all has been.
func (c Candidate) Unread() string {
	if c.Change.UnreadFiles == 0 {
		return ""
	}
	files := "files"
	if c.Change.UnreadFiles == 1 {
		files = "file"
	}
	return fmt.Sprintf("+%d -%d in %d %s", c.Change.UnreadLines.Added, c.Change.UnreadLines.Removed, c.Change.UnreadFiles, files)
}

// LandOutcome is what became of a Candidate.
type LandOutcome struct {
	Worker
	// Commit is the one on Branch that has its work. It is empty if the worker was turned away.
	Branch, Commit string
	// Already is set if the branch had that work before.
	Already bool
	// Why follows the name of one that was turned away in a sentence. Output is
	// the redacted end of what the check or a hook printed.
	Why, Output string
	// Told is set if its agent has been left a message of what to mend.
	Told bool
	// Siblings are the other workers on the task of one that has landed.
	Siblings []Worker
}

// Sentence says what happened, apart from the output.
func (o LandOutcome) Sentence() string {
	switch {
	case o.Already:
		return fmt.Sprintf("%s is on %s already", o.Name, o.Branch)
	case o.Commit != "":
		return fmt.Sprintf("Landed %s on %s as %.7s", o.Name, o.Branch, o.Commit)
	case o.Told:
		return fmt.Sprintf("%s %s. Its agent is told what to mend", o.Name, o.Why)
	default:
		return o.Name + " " + o.Why
	}
}

// LandResult is how a Landing went.
type LandResult struct {
	// Outcomes has one for each candidate, in their order.
	Outcomes []LandOutcome
	// Pushed names the remote branches that were brought up to date.
	Pushed []string
}

// Landed records that jig put a worker's work on its base.
type Landed struct {
	// Head was the worker's last commit, and As is the commit on the base that has its work.
	Head string `json:"head"`
	As   string `json:"as"`
}
