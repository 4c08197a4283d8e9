package models

import (
	"time"
)

// RecordVersion is the format of the records that this jig writes.
const RecordVersion = 1

// RecordKind tells the kinds of record apart.
type RecordKind string

// The kinds of record.
const (
	KindCall RecordKind = "call"
	KindTurn RecordKind = "turn"
	// KindRecall is a search of earlier tickets that no call asked for.
	KindRecall RecordKind = "recall"
)

// Outcome is how a call ended. It is empty while the call runs.
type Outcome string

// The outcomes.
const (
	OutcomeOK      Outcome = "ok"
	OutcomeError   Outcome = "error"
	OutcomeBlocked Outcome = "blocked"
)

// ErrorKind says why a call did not end well.
type ErrorKind string

// The kinds of error.
const (
	ErrorDenied    ErrorKind = "denied"    // by policy
	ErrorNoScreen  ErrorKind = "no-screen" // nobody could be asked
	ErrorDeclined  ErrorKind = "declined"
	ErrorDismissed ErrorKind = "dismissed" // asked, and never answered
	ErrorInvalid   ErrorKind = "invalid"
	ErrorInternal  ErrorKind = "internal"
	ErrorTool      ErrorKind = "tool"
	ErrorRefused   ErrorKind = "refused"  // by the tool's own guard
	ErrorWithheld  ErrorKind = "withheld" // it ran, and its result could not be cleaned
	ErrorNotRun    ErrorKind = "not-run"  // allowed, and never reported as ended
)

// Record is the account of one call or one model turn. It never holds a call's
// arguments or output.
type Record struct {
	V             int        `json:"v"`
	ID            string     `json:"id"`
	Kind          RecordKind `json:"kind"`
	Time          time.Time  `json:"time"`
	Session       string     `json:"session"`
	ParentSession string     `json:"parentSession,omitempty"`
	AgentRole     string     `json:"agentRole"`
	Condition     string     `json:"condition,omitempty"`
	AgentName     string     `json:"agentName"`
	Worker        string     `json:"worker,omitempty"`
	// Repo is the main checkout, which tells workers of one name apart.
	Repo string `json:"repo,omitempty"`
	// Ticket is the key of the active ticket.
	Ticket string `json:"ticket,omitempty"`
	Facts  Facts  `json:"facts,omitempty"`

	*CallRecord
	*Usage
}

// Facts are a few numbers, flags and short texts that a tool gives of a call.
type Facts map[string]any

// RecallFacts is all that is recorded of a recall: how many tickets it returned.
func RecallFacts(entries int) Facts { return Facts{"entries": entries, "queries": 1} }

// CallRecord is the part of a Record that only a call has.
type CallRecord struct {
	Tool            string   `json:"tool"`
	Action          string   `json:"action,omitempty"`
	Environment     string   `json:"environment"`
	EnvironmentKind Kind     `json:"environmentKind"`
	Effect          Effect   `json:"effect"`
	Decision        Decision `json:"decision"`
	DecisionSource  Source   `json:"decisionSource"`
	// Plugin is the one whose tool it is, and Gate the gate that asked or denied.
	Plugin   string   `json:"plugin,omitempty"`
	Gate     string   `json:"gate,omitempty"`
	Approval Approval `json:"approval,omitempty"`
	Answer   Choice   `json:"answer,omitempty"`
	// WaitedMs includes the time spent behind other requests.
	WaitedMs   int64     `json:"waitedMs,omitempty"`
	Outcome    Outcome   `json:"outcome,omitempty"`
	ErrorKind  ErrorKind `json:"errorKind,omitempty"`
	Error      string    `json:"error,omitempty"`
	DurationMs int64     `json:"durationMs,omitempty"`
	ToolCallID string    `json:"toolCallId,omitempty"`
	// ParentToolCallID is the script or command on whose behalf the call was made.
	ParentToolCallID string `json:"parentToolCallId,omitempty"`
	// Spill is the file that holds the whole of a result that was cut.
	Spill string `json:"spill,omitempty"`
	// Subagent is the agent's id for the subagent that made the call.
	Subagent string `json:"subagent,omitempty"`
}

// Usage is the tokens of one model turn.
type Usage struct {
	Model      string `json:"model"`
	Input      int64  `json:"input"`
	Output     int64  `json:"output"`
	CacheRead  int64  `json:"cacheRead"`
	CacheWrite int64  `json:"cacheWrite"`
	// Cost is in US dollars, where the agent reports it.
	Cost float64 `json:"cost,omitempty"`
}
