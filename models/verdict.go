package models

// Effect says whether a call changes anything.
type Effect string

// The two effects.
const (
	Read  Effect = "read"
	Write Effect = "write"
)

// Kind is the column of the default table that an environment belongs to.
// Local, External and Production are also the names of built-in environments.
type Kind string

// The kinds of environment.
const (
	Local      Kind = "local"
	External   Kind = "external"
	Test       Kind = "test"
	Production Kind = "production"
)

// Decision is what the gate does with a call.
type Decision string

// The decisions, from loosest to strictest.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Stricter reports whether d stops more than other. A value that is no
// decision ranks with Deny, so a forgotten field fails closed.
func (d Decision) Stricter(other Decision) bool { return d.rank() > other.rank() }

func (d Decision) rank() int {
	switch d {
	case Allow:
		return 0
	case Ask:
		return 1
	default:
		return 2
	}
}

// Source is the step of the gate that settled a decision.
type Source string

// The sources, as records name them.
const (
	FromTable   Source = "table"
	FromRule    Source = "rule"
	FromTool    Source = "tool"
	FromSession Source = "session"
	FromUnknown Source = "unknown"
	FromFloor   Source = "floor"
	FromGate    Source = "gate"
)

// Approval is the screen on which a request is put to a person.
type Approval string

// The approval screens.
const (
	Dialog Approval = "dialog"
	Review Approval = "review"
	Form   Approval = "form"
)

// Finding is the gate's judgement of a call, or of one part of a command line.
type Finding struct {
	Decision Decision `json:"decision"`
	// Action is a shell part's program and subcommand, such as "git push".
	Action      string `json:"action,omitempty"`
	Environment string `json:"environment"`
	Kind        Kind   `json:"kind"`
	Effect      Effect `json:"effect"`
	Source      Source `json:"source"`
	// Origin says where to look to change the decision: "default table",
	// "protected paths", or a rule's file and line.
	Origin string `json:"origin"`
	// Reason is one sentence for a person or a model. It names the part.
	Reason string `json:"reason"`
	// Part is the simple command or redirection judged, as it was written.
	Part string `json:"part,omitempty"`
	// Argv is Part's words without wrappers. It is nil unless all are known.
	Argv []string `json:"argv,omitempty"`
	// Dir is the directory that Part runs in, or empty if that is not known.
	Dir string `json:"dir,omitempty"`
	// Preceded is set when an earlier part of the line writes, so a preview
	// made now may show less than Part will do.
	Preceded bool `json:"preceded,omitempty"`
	// Approval is set when Decision is Ask.
	Approval Approval `json:"approval,omitempty"`
	// Grant is what "allow for the session" remembers, and Always is the rule
	// that "allow always" writes. Each is nil where it could not lift this ask.
	Grant  *Grant `json:"grant,omitempty"`
	Always *Rule  `json:"always,omitempty"`
	// Server is set if an answer for the tool's MCP server could lift it too.
	Server *Server `json:"server,omitempty"`
}

// Verdict is the gate's answer for a whole call.
type Verdict struct {
	// Finding is the strictest part; its Decision is the call's.
	Finding
	// Asks holds every part that needs a person, when the decision is Ask.
	Asks []Finding `json:"asks,omitempty"`
	// Mask is set when personal data must be taken out of the result.
	Mask bool `json:"mask,omitempty"`
	// SelfMasked is set in its place for a tool that does so itself.
	SelfMasked bool `json:"selfMasked,omitempty"`
	// Plugin is set for a call of one of its tools.
	Plugin string `json:"plugin,omitempty"`
	// Outside is set for a command that is to run outside the sandbox.
	Outside bool `json:"outside,omitempty"`
	// Inert is set for a command line that only waits, prints and reads files.
	Inert bool `json:"-"`
	// Loans holds the parts of a command line that run a program that jig knows.
	Loans []Loan `json:"-"`
	// Writes holds the real paths that a command line is known to change, and for
	// one that it deletes, the folder that holds it.
	Writes []string `json:"-"`
	// Opens holds the guarded folders that the call may change, such as one of
	// skills, and Shows the public files that it may read in a secret folder.
	Opens, Shows []string `json:"-"`
}

// Grant turns an ask into an allow for the rest of one agent session.
type Grant struct {
	Tool        string `json:"tool"`
	Action      string `json:"action,omitempty"`
	Environment string `json:"environment"`
	// Scope narrows a grant for which the action alone would cover too much.
	Scope string `json:"scope,omitempty"`
}

// Rule decides the calls that it matches. An empty field matches everything.
type Rule struct {
	Tool        string   `json:"tool"`
	Action      string   `json:"action,omitempty"`
	Environment string   `json:"environment,omitempty"`
	Effect      Effect   `json:"effect,omitempty"`
	Command     string   `json:"command,omitempty"`
	Decision    Decision `json:"decision"`
	Approval    Approval `json:"approval,omitempty"`
	// Only always.toml has these. Server makes Tool a whole MCP server's, known or
	// not, and Repository is the one main checkout for which the rule holds.
	Server     Breadth `json:"server,omitempty"`
	Repository string  `json:"repository,omitempty"`
}
