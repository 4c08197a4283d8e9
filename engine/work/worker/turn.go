package worker

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"jig/engine/sys/store"
	"jig/models"
)

// MaxMessage is how many bytes are kept of the end of a worker's last message.
const MaxMessage = 64 << 10

// story is the part of a Fold that says what the agent is doing, and how its last turn ended.
type story struct {
	Turn  models.Turn
	Spend models.Spend
	// Failed is the latest call that could change something, if that was a command that failed.
	Failed string
	// Edits rises whenever the agent may have changed a file.
	Edits int
	// LatestID and Latest are the id and the detail of the last call that could change something.
	LatestID, Latest string
}

func (s *story) apply(e models.Event) {
	t := &s.Turn
	switch e.Type {
	case models.EventPrompt:
		*t, s.Failed = models.Turn{Turns: t.Turns, Did: e.Detail}, ""
	case models.EventCall, models.EventAsked:
		t.Did, t.Refused = cmp.Or(e.Detail, e.Text), ""
		if e.Type == models.EventCall && !e.Reads {
			s.Failed, s.LatestID, s.Latest = "", e.Call, t.Did
		}
	case models.EventDone:
		if e.Call == s.LatestID {
			s.Edits++
		}
	case models.EventNonZero:
		if e.Call == s.LatestID {
			s.Failed = s.Latest
		}
	case models.EventIdle:
		s.end(e)
	case models.EventSession:
		if e.Cleared {
			*t, s.Spend.Context = models.Turn{Turns: t.Turns}, 0
		}
	case models.EventRead:
		t.Unread = t.Unread && e.Seen != t.Turns
	case models.EventUsage:
		s.Spend = s.Spend.Add(*cmp.Or(e.Spend, &models.Spend{}))
	case models.EventLaunched, models.EventExited:
		t.Background = false
		if t.Ending == "" {
			t.Did, t.Refused = "", ""
		}
	}
}

func (s *story) end(e models.Event) {
	if s.Edits++; e.Ending == "" {
		return
	}
	s.Turn = models.Turn{Turns: s.Turn.Turns + 1, Ending: e.Ending, Said: e.Detail, Unread: true, Background: e.Background}
	switch {
	case e.Ending == models.EndedInError:
		s.Turn.Refused = e.Text
	case e.Ending == models.EndedDone && s.Failed != "":
		s.Turn.Ending, s.Turn.Did = models.EndedFailing, s.Failed
	}
}

// turn completes the fold's Turn for a worker in the given state.
func (l *Log) turn(state models.State) models.Turn {
	t := l.Turn
	t.Background = state == models.Idle && (t.Background || store.HeldShared(l.Folder.commandsLock()))
	open := slices.Sorted(maps.Values(l.Calls))
	switch {
	case state.Ended():
	case len(l.Asks) > 0 || slices.Contains(open, t.Did):
		t.Doing = t.Did
	case len(open) > 0:
		t.Doing = open[0]
	}
	return t
}

func (f Folder) commandsLock() string { return f.path("commands.lock") }
func (f Folder) messageFile() string  { return f.path("message.md") }

// RunsCommand shows that one of the agent's commands is running, until done is
// called or this process dies. One that outlasts its turn is background work.
func (f Folder) RunsCommand(ctx context.Context) (done func()) {
	unlock, err := store.LockShared(ctx, f.commandsLock())
	if err != nil {
		return func() {} // the worker may then look idle too soon
	}
	return unlock
}

// MarkRead notes that a person has read the end of a turn. A later turn stays unread.
func (f Folder) MarkRead(turn int) error {
	return f.Append(models.Event{Type: models.EventRead, Seen: turn})
}

// SaveMessage keeps the end of the agent's last message, which must be redacted.
func (f Folder) SaveMessage(text string) error {
	if len(text) > MaxMessage {
		text = "…" + strings.ToValidUTF8(text[len(text)-MaxMessage:], "")
	}
	return store.WriteFile(f.messageFile(), []byte(text))
}

// Message returns the agent's last message, or "" if it has said nothing.
func (f Folder) Message() (string, error) {
	text, err := os.ReadFile(f.messageFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

// showsError takes the API's error from a screen. An agent that waits has ended its turn with it.
func (s *story) showsError(e models.Event) {
	if e.Text != "" && e.Activity == models.Waiting {
		s.end(models.Event{Ending: models.EndedInError, Text: e.Text})
	} else if s.Turn.Ending == "" {
		s.Turn.Refused = e.Text
	}
}

// Gist returns a prompt that is about to be logged as the timeline tells it: the first without jig's preamble.
func (f Folder) Gist(prompt string) string {
	if l := f.Log(); f != "" && l.Refresh() == nil && l.Prompts == 0 && l.Origin != nil && l.Origin.Agent != "" && l.Origin.Task != "" {
		return l.Origin.Task
	}
	return strings.TrimPrefix(prompt, messageStart)
}
