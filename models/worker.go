package models

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// State is where a worker stands.
type State string

// The states.
const (
	Queued   State = "queued"
	Starting State = "starting"
	Running  State = "running"
	Asking   State = "asking"
	Idle     State = "idle"
	Stalled  State = "stalled"
	Exited   State = "exited"
	Failed   State = "failed"

	// These come from its pull request.
	Draft    State = "draft"
	InReview State = "review"
	Merged   State = "merged"
	Closed   State = "closed"
)

var stateOrder = []State{Asking, Failed, Stalled, Idle, Running, Starting, Draft, InReview, Queued, Exited, Merged, Closed}

// Ended reports whether a worker whose AgentState this is has no program running.
func (s State) Ended() bool { return s == Exited || s == Failed }

// Live reports whether a worker whose AgentState this is has begun, and has not ended.
func (s State) Live() bool { return s != Queued && !s.Ended() }

// Worker is one agent in its own worktree and terminal, as it stands now.
type Worker struct {
	// ID is the name of its folder in the state: a function of repository and name.
	ID string `json:"id"`
	// Host is the machine that runs it, or "" for this one. Its ID and Worktree then
	// start with that name, as does its Repo unless that was sent from here.
	Host string `json:"host,omitempty"`
	// Stale, if set, is when its host last answered.
	Stale time.Time `json:"stale,omitzero"`
	Origin
	// RepoLabel is the repository's name, with as many parent folders as it
	// takes to tell it from the others that have workers.
	RepoLabel string    `json:"repoLabel"`
	Created   time.Time `json:"created"`
	State     State     `json:"state"`
	// AgentState is what State would be if there were no pull request.
	AgentState State     `json:"agentState"`
	Since      time.Time `json:"since"`
	// Began is when its agent, or a session of that, last started.
	Began time.Time `json:"-"`
	// Pull is its pull request as last seen. Doubt, if set, says why that, or
	// there being none, may no longer be so.
	Pull  *PullRequest `json:"pull,omitempty"`
	Doubt string       `json:"doubt,omitempty"`
	// Note explains the state where that helps: an exit code, an error.
	Note string `json:"note,omitempty"`
	// CutOff is set while it is down because of a reboot or a crash.
	CutOff CutOff `json:"cutOff,omitempty"`
	// Asleep is set while its idle agent is stopped to save memory. A message or an attach wakes it.
	Asleep bool `json:"asleep,omitempty"`
	// Ungoverned is set for a live program whose hooks have not reported.
	Ungoverned bool `json:"ungoverned,omitempty"`
	// RefLost is set while Note says that a ref of someone else's lost commits during its command.
	RefLost bool `json:"refLost,omitempty"`
	// Unconfined, if set, says why a live agent's commands run in no sandbox.
	Unconfined string `json:"unconfined,omitempty"`
	// Progress is nil until git has been asked, and when it could not say.
	Progress *Progress `json:"progress,omitempty"`
	// Change is zero until git has been asked. Only the daemon keeps it up to date.
	Change ChangeSet   `json:"change,omitzero"`
	Check  CheckResult `json:"check,omitzero"`
	// Clashes are the conflicts that the daemon foresees.
	Clashes []Clash `json:"clashes,omitempty"`
	// Landed is set while all its work has been put on its base by jig.
	Landed bool `json:"landed,omitempty"`
	Turn
	Spend Spend `json:"spend,omitzero"`
	// Events counts the lines of its log, so that a view knows when to reread.
	Events int `json:"events"`
}

// Load is what a worker's processes take of the machine.
type Load struct {
	// Memory is in bytes. CPU is all the time that they have used so far.
	Memory int64
	CPU    time.Duration
}

// CutOff says what a worker was doing when a reboot or a crash ended it.
type CutOff string

// The ways to be cut off.
const (
	CutMidTurn CutOff = "mid-turn"
	CutAtRest  CutOff = "at rest"
)

// IsPlainProgram reports whether no agent is known to run in it. Text typed into a shell would run as a command.
func (w Worker) IsPlainProgram() bool { return w.Agent == "" && w.Ungoverned }

// Health is the HEALTH column.
func (w Worker) Health() string {
	switch {
	case w.Doubt != "":
		return "?"
	case w.Pull == nil || w.Pull.State.Ended():
		return "-"
	default:
		return cmp.Or(strings.Join(w.Pull.Problems(), " "), "ok")
	}
}

// Removal says what became of a removed worker's files.
type Removal struct {
	// Saved can be brought back by a restore. Dropped is the ignored paths that
	// were deleted because tools make them again.
	Saved, Dropped []string
	// Stranded names the workers that were queued after it, if its work has not merged.
	Stranded []string
	// Unstarted is set for a queued worker, which has no files and cannot be restored.
	// Task is then all that is left of it.
	Unstarted bool
	Task      string
}

// DroppedText names the first few dropped paths, folders before files.
func (r Removal) DroppedText() string {
	const shown = 8
	var folders, files []string
	for _, path := range r.Dropped {
		if strings.HasSuffix(path, "/") {
			folders = append(folders, path)
		} else {
			files = append(files, path)
		}
	}
	text := strings.Join(append(folders, files...)[:min(len(r.Dropped), shown)], ", ")
	if len(r.Dropped) > shown {
		text += fmt.Sprintf(" and %d more", len(r.Dropped)-shown)
	}
	return text
}

// Snapshot is everything that the screen shows live. The newest one wins:
// any earlier snapshot may be skipped.
type Snapshot struct {
	// Workers has those who need a person first; Requests, the oldest first.
	Workers  []Worker  `json:"workers"`
	Requests []Request `json:"requests"`
	// Daemon is the process that holds the socket.
	Daemon int `json:"host"`
	// News holds the daemon's latest notifications, and Told counts all of them.
	News []Notification `json:"news,omitempty"`
	Told int            `json:"told,omitempty"`
	// Panels has those that are open, waiting or offered, or have jobs.
	Panels []PanelListing `json:"panels,omitempty"`
	// Hosts are the other machines, whose workers and requests are among those above.
	Hosts []Host `json:"hosts,omitempty"`
	// Trouble, if set, says why the snapshot may be incomplete.
	Trouble string `json:"trouble,omitempty"`
}
