package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/models"
)

// Kind is what a hook reports.
type Kind string

// The kinds of report.
const (
	Other        Kind = "other" // understood, and of no interest
	SessionBegan Kind = "session"
	Compacted    Kind = "compacted" // the conversation has been replaced by a summary
	Prompted     Kind = "prompt"
	BeforeCall   Kind = "before"
	// Confirming comes before the agent's own dialog about a call. An Allow in
	// reply says that jig has allowed that call already.
	Confirming Kind = "confirm"
	AfterCall  Kind = "after"
	// Adding comes before the agent gives its model text that no other report lets
	// jig change. Result holds it, and Call the call that it is of, if one failed.
	Adding       Kind = "adding"
	DialogShown  Kind = "dialog"
	TurnEnded    Kind = "turn"
	SubagentDone Kind = "subagent"
	SessionEnded Kind = "end"
)

// Report is one hook event, in terms that no agent owns.
type Report struct {
	Kind    Kind   `json:"kind"`
	Session string `json:"session"`
	// Call is whole for BeforeCall, Confirming and AfterCall, and has the same
	// ID before and after. Other reports give only its Cwd.
	Call models.Call `json:"call"`
	// Tool is the agent's own name for Call.Tool.
	Tool string `json:"tool,omitempty"`
	// Subagent is set when a subagent makes the call.
	Subagent string `json:"subagent,omitempty"`
	// Parent is the call, such as a script, from within which this one is made.
	Parent string `json:"parent,omitempty"`
	// Prompt is the text of a Prompted report, without context that hooks added.
	Prompt string `json:"prompt,omitempty"`
	// Resumed is set when a session begins with its conversation so far.
	Resumed bool `json:"resumed,omitempty"`
	// Cleared is set when it begins in place of the one that a person has just cleared.
	Cleared bool `json:"cleared,omitempty"`

	// Result is all of a call's output that the model will read. It is nil
	// where the agent lets no hook replace it.
	Result *models.Result `json:"result,omitempty"`
	// Shown is a call's output where Result is nil and the agent still reports it.
	Shown string `json:"shown,omitempty"`
	// Bounded is set for a built-in tool that cuts its own output short.
	Bounded bool `json:"bounded,omitempty"`
	// Raw is for the adapter alone: what Encode needs of the payload.
	Raw any `json:"-"`

	// Error is set for a call or a turn that failed or was interrupted. It never
	// holds a tool's output.
	Error    string        `json:"error,omitempty"`
	Duration time.Duration `json:"duration,omitempty"`
	// Said is the agent's last message, when a turn has ended.
	Said string `json:"said,omitempty"`
	// Background is set if the agent says that work of its goes on after the turn.
	Background bool `json:"background,omitempty"`
	// Reminder is set for a TurnEnded that only says that the agent still waits.
	Reminder bool `json:"reminder,omitempty"`
	// Warning is a gap in what jig can do for this session, for a person to read.
	Warning string `json:"warning,omitempty"`
	// Final is set when a turn has ended in such a way that no reply can prolong it.
	Final bool `json:"final,omitempty"`

	// Transcript is the file that a Metered agent logs its turns to, and Model
	// stands in for a turn there that names none. Other agents report Turns.
	Transcript string `json:"transcript,omitempty"`
	Model      string `json:"model,omitempty"`
	Turns      []Turn `json:"turns,omitempty"`
	// Window is how many tokens the model's context holds, where the hook says.
	Window int64 `json:"window,omitempty"`
}

// Errors of a turn or a call.
const (
	Interrupted = "interrupted"
	APIFailed   = "the model's API failed"
)

// APIError is the error of a turn that the API refused with this text. Of a
// JSON body it keeps only the message, which is where a reset time stands.
func APIError(text string) string {
	if at := strings.IndexByte(text, '{'); at >= 0 {
		var body struct{ Error struct{ Message string } }
		if json.NewDecoder(strings.NewReader(text[at:])).Decode(&body) == nil && body.Error.Message != "" {
			return APIError(body.Error.Message) // a gateway may wrap the body of another
		}
	}
	return cmp.Or(strings.Join(strings.Fields(text), " "), APIFailed)
}

// ErrNoCwd refuses a call whose relative paths could mean any file.
var ErrNoCwd = errors.New("the payload has no absolute cwd")

// UnknownEvent is the error for a hook that an adapter was not written for.
func UnknownEvent(name string) error {
	return fmt.Errorf("hook_event_name %.40q is not one that jig knows", name)
}

// Reply is jig's answer to a report. With the zero Reply, the agent does what
// it would have done without jig.
type Reply struct {
	Decision models.Decision `json:"decision,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	// Replies answers the call's Questions, in order.
	Replies []string `json:"replies,omitempty"`
	// Command, if set, is to run in place of an allowed shell command: see Wrap.
	Command string `json:"command,omitempty"`

	// Result, if set, replaces the report's, text for text.
	Result *models.Result `json:"result,omitempty"`
	// Instead, if set, is all that the model may see of a call's output.
	Instead string `json:"instead,omitempty"`

	// Context is a message for the model, never for its system prompt. It goes
	// with SessionBegan, Compacted, Prompted and AfterCall, and starts no turn.
	// With TurnEnded, it makes the agent go on.
	Context string `json:"context,omitempty"`
	// Notice is shown to the person at the agent's terminal, and not to the model.
	Notice string `json:"notice,omitempty"`
}

// Payload holds the fields that most agents give a hook.
type Payload struct {
	Event      string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Cwd        string          `json:"cwd"`
	Transcript string          `json:"transcript_path"`
	Source     string          `json:"source"`
	Prompt     string          `json:"prompt"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
}

// KindIn looks the event up in an adapter's list of events by kind.
func (p Payload) KindIn(events map[Kind][]string) (Kind, error) {
	for kind, names := range events {
		if slices.Contains(names, p.Event) {
			return kind, nil
		}
	}
	return "", UnknownEvent(p.Event)
}
