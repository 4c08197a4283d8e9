package conversation

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	// remindEvery is how many results may pass with Now unchanged.
	remindEvery = 15
	// maxHinted is the most keys that one prompt gets a hint for.
	maxHinted = 5
)

// exchange works out what one hook has to say.
type exchange struct {
	*Session
	Reply
	state  *state
	ticket ticket.Ticket

	// said is set for a prompt, and call for a result.
	said func() string
	call *models.Call
	// quiet holds every message back for the next hook.
	quiet, restored bool
	// asides are short messages that go after the notes.
	asides []string
}

// exchange applies an event to the session's state, and returns the messages that
// are then due. Until a ticket has been chosen, it touches nothing.
func (s *Session) exchange(ctx context.Context, event func(*exchange)) Reply {
	if s.Choice.At.IsZero() {
		return Reply{}
	}
	x := &exchange{Session: s}
	err := change(ctx, s.Dir, func(st *state) {
		x.state = st
		event(x)
		switch {
		case x.quiet:
		case s.Choice.Key != "":
			x.speak(ctx)
		case st.Key != "":
			x.Context = fmt.Sprintf("Ticket %s is no longer active, so stop keeping its notes.", st.Key)
			st.Key, st.Told = "", false
		}
	})
	if err != nil && x.call == nil { // after each call, it would drown the screen
		x.Notices = append(x.Notices, "ticket memory failed: "+err.Error())
	}
	return x.Reply
}

func (x *exchange) speak(ctx context.Context) {
	if !x.enter() {
		return
	}
	notes, moved, err := x.ticket.TrimNow()
	if err != nil {
		x.warn("its notes cannot be used", err)
	}
	if moved != "" {
		x.asides = append(x.asides, fmt.Sprintf("The Now block in %s was over 1 KB, so jig moved its later lines to %s. "+
			"Read the file again before you edit it, and keep Now short.", x.ticket.File(page.NotesFile), moved))
	}
	x.count(notes)
	x.offerClosing()

	var checks, earlier string
	if x.said != nil || !x.state.Told {
		checks = x.openChecks()
	}
	x.Context = paragraphs(checks, terms.Head(paragraphs(x.asides...), x.limit()/5))
	if !x.state.Told {
		x.Context = x.notesMessage(notes, err, x.Context)
	}
	if err == nil && !slices.Contains(x.state.Recalled, x.ticket.Key) {
		earlier = x.recall(ctx, notes, x.limit()-len(x.Context)-2)
	}
	x.Context, x.state.Told = paragraphs(x.Context, earlier), true
}

// enter finds the ticket, and if it is new to the conversation, sets it up. It
// reports whether the ticket can be used.
func (x *exchange) enter() bool {
	st, choice := x.state, x.Choice
	fresh := st.Key != choice.Key || !st.Chosen.Equal(choice.At)
	var err error
	if fresh || !st.Told || x.restored {
		x.ticket, err = x.open()
	} else {
		x.ticket, err = x.Tickets.At(choice.Key)
	}
	if err != nil {
		x.warn("its folder cannot be used", err)
		return false
	}
	if fresh {
		*st = state{V: st.V, Key: choice.Key, Chosen: choice.At, Warned: st.Warned, Hinted: st.Hinted, Recalled: st.Recalled, Offered: st.Offered}
		if err := x.ticket.Bind(x.Project); err != nil {
			x.warn("its repository was not recorded", err)
		}
	}
	if fresh || x.restored {
		if notice := x.ticket.EmptyNotice(); notice != "" {
			x.asides, x.Notices = append(x.asides, notice), append(x.Notices, notice)
		}
	}
	return true
}

// count keeps the number of results since Now changed, and reminds the agent.
func (x *exchange) count(notes page.Notes) {
	st := x.state
	if now := store.ShortHash(strings.TrimSpace(notes.Now.Body.Of(notes.Text)), 16); now != st.Now {
		st.Now, st.Results = now, 0
		if x.call != nil && bytes.Contains(x.call.Input, []byte(page.NotesFile)) {
			return // this call made the change, and so does not come after it
		}
	}
	if x.call == nil {
		return
	}
	st.Results++
	if st.Results%remindEvery == 0 {
		x.asides = append(x.asides, x.reminder(st.Results))
	}
}

// offerClosing speaks once, at a prompt, when the ticket's workflow is in its last stage.
func (x *exchange) offerClosing() {
	key := x.ticket.Key
	if x.said == nil || slices.Contains(x.state.Offered, key) || !x.ticket.InLastStage() {
		return
	}
	x.state.Offered = append(x.state.Offered, key)
	x.asides = append(x.asides, fmt.Sprintf("The workflow of %s is in its last stage. When that is done, offer to close the ticket.", key))
}

// hint says once for each other key that it is not the active one.
func (x *exchange) hint(keys []string) {
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == x.Choice.Key || slices.Contains(x.state.Hinted, key) })
	if x.Choice.Key == "" || len(keys) == 0 {
		return
	}
	keys = keys[:min(len(keys), maxHinted)]
	x.state.Hinted = append(x.state.Hinted, keys...)
	hint := fmt.Sprintf("The prompt names %s, but %s stays the active ticket.", strings.Join(keys, ", "), x.Choice.Key)
	how := " `jig ticket " + keys[0] + "` switches."
	if x.Folder == x.Dir {
		how = " To switch, close it or start a new session."
	}
	x.asides, x.Notices = append(x.asides, hint+how), append(x.Notices, hint+how)
}

// warn tells the person of a kind of failure, once for each ticket.
func (x *exchange) warn(what string, err error) {
	if what = x.Choice.Key + ": " + what; !slices.Contains(x.state.Warned, what) {
		x.state.Warned, x.Notices = append(x.state.Warned, what), append(x.Notices, what+": "+err.Error())
	}
}
