// Package conversation puts a ticket into an agent's conversation: its notes when the
// agent lacks them, its open checks, reminders, what earlier tickets found, and
// the request for a card. It knows no agent, and nothing in it blocks a call.
package conversation

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"jig/config"
	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket"
	"jig/engine/sys/store"
	"jig/models"
)

// Session is one agent session, for the length of one hook or one tool call.
type Session struct {
	Holder
	Config config.Memory
	// Overlay is what a company adds to the instructions on keeping notes.
	Overlay string
	// Dir is the session's own folder in the state. It need not exist.
	Dir string
	// Limit is how many bytes of a message reach the model whole.
	Limit int
	// Forgets is set for an agent that compacts without saying so.
	Forgets bool
	// Mask takes personal data out as well as secrets.
	Mask ticket.Redact
	// Brief returns what jig knows of a ticket's task, such as its issue's text.
	Brief func(key string) string
}

// Reply is what a hook has to pass on.
type Reply struct {
	// Context is for the model, and Notices for the person.
	Context string
	Notices []string
	// Recalled is set if earlier tickets were searched.
	Recalled models.Facts
}

// Began follows the start of a session, or with resumed, its return.
func (s *Session) Began(ctx context.Context, resumed bool) Reply {
	return s.exchange(ctx, func(x *exchange) {
		x.abandonClose()
		x.state.Told = x.state.Told && resumed
		x.restored = resumed
		x.quiet = s.Forgets // it would lose the message, and gets one with its prompt
	})
}

// Compacted follows the replacement of the conversation by a summary.
func (s *Session) Compacted(ctx context.Context) Reply {
	return s.exchange(ctx, func(x *exchange) { x.state.Told = false })
}

// Prompted follows a prompt. Said returns the part of it that a person wrote,
// which is all that can name a ticket. isTask marks the first prompt of a worker
// that has had no ticket.
func (s *Session) Prompted(ctx context.Context, prompt string, said func() string, isTask bool) Reply {
	var keys []string
	if len(s.KeysIn(prompt)) > 0 {
		keys = s.KeysIn(said())
	}
	var key string
	if isTask {
		key = s.TaskKey(said())
	}
	if key == "" && s.Choice.Key == "" && len(keys) == 1 {
		key = keys[0]
	}
	if key != "" {
		if err := errors.Join(store.MakeDir(s.Folder), s.choose(key)); err != nil {
			return Reply{Notices: []string{"could not activate " + key + ": " + err.Error()}}
		}
	}
	if isTask && key == "" {
		return s.recallForTask(ctx, said())
	}
	return s.exchange(ctx, func(x *exchange) {
		x.said = said
		x.state.Told = x.state.Told && !s.Forgets
		x.heardRequest(prompt)
		x.hint(keys)
	})
}

// Finished follows a call. Seen returns its result as the model saw it. A
// subagent's call leaves evidence, and is told nothing.
func (s *Session) Finished(ctx context.Context, call models.Call, subagent bool, seen func() string) Reply {
	var unsaved error
	if s.Choice.Key != "" && leavesEvidence(call.Tool) {
		unsaved = s.saveEvidence(call, seen())
	}
	if subagent {
		return Reply{}
	}
	return s.exchange(ctx, func(x *exchange) {
		x.call = &call
		if unsaved != nil {
			x.warn("evidence was not saved", unsaved)
		}
	})
}

func leavesEvidence(tool string) bool {
	switch tool {
	case models.ToolRead, models.ToolWrite, models.ToolEdit, models.ToolGrep, models.ToolFind, models.ToolList, models.ToolTicket:
		return false
	}
	return true
}

func (s *Session) saveEvidence(call models.Call, text string) error {
	var action string
	if call.Tool != models.ToolBash {
		action = actionOf(call.Input)
	}
	t, err := s.Tickets.At(s.Choice.Key)
	if err == nil {
		_, err = t.SaveEvidence(call.Tool, action, text)
	}
	if errors.Is(err, ticket.ErrUnknown) { // chosen, and no hook has made it yet
		if t, err = s.Tickets.Make(s.Choice.Key); err == nil {
			_, err = t.SaveEvidence(call.Tool, action, text)
		}
	}
	return err
}

// redacted returns text that is fit to send to a model, or says why there is none.
func (s *Session) redacted(text string) string {
	text, err := s.Redact(terms.Clean(text))
	if err != nil {
		return "[jig withheld this, since it could not redact it: " + err.Error() + "]"
	}
	return text
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

// Within runs work, and returns an error if it panics or outlasts ctx. After
// an error the work may still be running, so its results must not be read.
func Within(ctx context.Context, work func()) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil {
				done <- fmt.Errorf("internal failure: %v", p)
			}
		}()
		work()
		done <- nil
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return errors.New("it took too long")
	}
}
