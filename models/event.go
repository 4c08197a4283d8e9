package models

import "time"

// EventVersion is the format of the event lines that this jig writes.
const EventVersion = 1

// EventType says what happened to a worker.
type EventType string

// Events that jig supplies.
const (
	EventSpawned  EventType = "spawned"  // Origin
	EventFailed   EventType = "failed"   // Text: why set-up did not finish
	EventTerminal EventType = "terminal" // Terminal, Activity: InDialog if the agent will start with a question
	EventLaunched EventType = "launched" // the keeper is about to start the agent
	EventStopping EventType = "stopping" // jig was told to end the run
	EventHungUp   EventType = "hung_up"  // its terminal has closed, or the machine is shutting down
	EventExited   EventType = "exited"   // Code
	EventSandbox  EventType = "sandbox"  // Text: why its commands are not confined, or nothing if they are
	EventSwept    EventType = "swept"    // Text: what the sandbox undid, or nothing once a person has reversed that
	EventRestored EventType = "restored"
	EventUndone   EventType = "undone" // Hash: the checkpoint that it went back to, Text: that one's cause
	EventCommit   EventType = "commit" // Hash, Text: its subject
	EventSent     EventType = "sent"   // a message was delivered
	EventScreen   EventType = "screen" // Activity, Seen, Text: an error of the model's API that it shows
	EventRead     EventType = "read"   // Seen: the number of the turn that a person has read
)

// Events that the daemon supplies.
const (
	EventPull      EventType = "pull"      // Pull, nil if there is none
	EventDoubt     EventType = "doubt"     // Text: why the lookup failed
	EventNudging   EventType = "nudging"   // Nudge, Comments: it is about to be typed
	EventNudged    EventType = "nudged"    // Nudge: the agent took it
	EventUnheard   EventType = "unheard"   // Nudge, Text: it did not
	EventEscalated EventType = "escalated" // Nudge, none for a failure or a dialog: a person was told
	EventKept      EventType = "kept"      // Text: why cleanup left it
	EventCard      EventType = "card"      // Text: the ticket whose card cleanup now waits for
	EventClosed    EventType = "closed"    // Text: its ticket, which someone else has closed
)

// Events that an agent's hooks supply.
const (
	EventSession  EventType = "session"  // Session, Cleared, Resumed
	EventPrompt   EventType = "prompt"   // Session, Detail
	EventCall     EventType = "call"     // Call, Text, Detail, Reads: a call was allowed
	EventBlocked  EventType = "blocked"  // Text, Detail, Cause
	EventDone     EventType = "done"     // Call, Text: how it failed
	EventNonZero  EventType = "nonzero"  // Call, Code: a command has failed
	EventUsage    EventType = "usage"    // Spend: since the last such event
	EventAsked    EventType = "asked"    // Request, Pid: the waiting hook, Text, Detail
	EventAnswered EventType = "answered" // Request, Text: how the wait ended
	EventDialog   EventType = "dialog"   // the agent shows a dialog of its own
	EventIdle     EventType = "idle"     // Ending, Detail, Background, Text: an error that ended the turn
	EventRefLost  EventType = "ref_lost" // Text: which ref of someone else's lost commits during a command, and the fix
	EventNotice   EventType = "notice"   // Text: what a person should know of its ticket or its checkpoints
)

// Events from before a worker's first launch.
const (
	EventSetUp        EventType = "set_up"        // Text: the step that set-up has come to
	EventQueued       EventType = "queued"        // it waits for Origin.After; or Text: why it has stopped waiting
	EventAfterRemoved EventType = "after_removed" // Hash: the last commit of that worker, if it made any, Pull: its pull request
)

// Events on the way from a change to its landing.
const (
	EventChecking EventType = "checking" // Hash: the tree, Pid: the process that runs the check
	EventChecked  EventType = "checked"  // Hash: the tree, Code, Text: how it failed, Detail: the check's recipe
	EventForeseen EventType = "foreseen" // Text: a conflict that its agent is told of
	EventLanded   EventType = "landed"   // Hash: its last commit, Text: the branch that has its work, Detail: the commit there
	EventRefused  EventType = "refused"  // Hash: its last commit, Text: why a landing turned it away, Detail: a landed commit that its base has lost
)

// Events by which jig spares the machine.
const (
	EventAsleep     EventType = "asleep"      // Text: why the keeper is about to stop the agent
	EventWoke       EventType = "woke"        // the keeper is about to start it again; Activity: as for EventTerminal
	EventWakeFailed EventType = "wake_failed" // Text: why it is still asleep
	EventHeld       EventType = "held"        // Text: why a queued worker waits for room, Detail: the base that it will start from
)

// EventPlanApproved says that a person approved the agent's plan, so that it is resumed outside plan mode.
const EventPlanApproved EventType = "plan_approved"

// Event is one line of a worker's log. Each type uses the fields named beside it.
type Event struct {
	V    int       `json:"v"`
	Time time.Time `json:"ts"`
	Type EventType `json:"type"`

	Origin   *Origin   `json:"origin,omitempty"`
	Terminal *Terminal `json:"terminal,omitempty"`
	Session  string    `json:"session,omitempty"`
	Call     string    `json:"call,omitempty"`
	Request  string    `json:"request,omitempty"`
	Pid      int       `json:"pid,omitempty"`
	Code     int       `json:"code,omitempty"`
	Hash     string    `json:"hash,omitempty"`
	// Text names a call by its tool and action or file, never by its arguments.
	Text string `json:"text,omitempty"`
	// Detail is the start of a prompt or a command, or the end of a reply: redacted, and on one line.
	Detail string `json:"detail,omitempty"`
	// Reads is set for a call that changes nothing.
	Reads  bool   `json:"reads,omitempty"`
	Ending Ending `json:"ending,omitempty"`
	// Background is set if the agent says that work of its goes on.
	Background bool         `json:"background,omitempty"`
	Spend      *Spend       `json:"spend,omitempty"`
	Activity   Activity     `json:"activity,omitempty"`
	Pull       *PullRequest `json:"pull,omitempty"`
	Nudge      NudgeType    `json:"nudge,omitempty"`
	// Comments holds the ids of the feedback that a nudge passes on.
	Comments []string `json:"comments,omitempty"`
	// Cause is why a call was blocked.
	Cause ErrorKind `json:"cause,omitempty"`
	// Seen is how many reports the agent had made when its screen was read. The
	// reading is void if it has made another since.
	Seen int `json:"seen,omitempty"`
	// Cleared is set for a session that replaces one which a person cleared, and
	// Resumed for one that goes on with an earlier conversation.
	Cleared bool `json:"cleared,omitempty"`
	Resumed bool `json:"resumed,omitempty"`
}

// Activity is what an agent's screen says that it is doing.
type Activity string

// The activities. Unclear is a screen that jig does not recognise.
const (
	Unclear  Activity = ""
	Busy     Activity = "busy"
	Waiting  Activity = "waiting"
	InDialog Activity = "dialog"
)
