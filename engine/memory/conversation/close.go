package conversation

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

const (
	closingFile    = "closing.json"
	closingVersion = 1
	// closingLife ends a close whose run stopped with no hook to say so.
	closingLife = time.Hour
)

// stage is how much an agent has been told of a close.
type stage string

const (
	queued    stage = "queued" // the request has yet to reach it
	asked     stage = "asked"
	corrected stage = "corrected"
)

// closing is a close that is under way. It is void once another choice is made.
type closing struct {
	V      int       `json:"v"`
	Chosen time.Time `json:"chosen"`
	Since  time.Time `json:"since"`
	Stage  stage     `json:"stage"`
}

func (h *Holder) closingPath() string { return filepath.Join(h.Folder, closingFile) }

func (h *Holder) pending() (c closing, ok bool) {
	ok = h.Choice.Key != "" && store.ReadJSON(h.closingPath(), closingVersion, &c) == nil &&
		c.Chosen.Equal(h.Choice.At) && time.Since(c.Since) < closingLife
	return c, ok
}

func (h *Holder) advance(to stage) error {
	if _, err := os.Stat(h.Folder); err != nil { // writing would bring a removed worker back
		return err
	}
	return store.WriteJSON(h.closingPath(), closing{closingVersion, h.Choice.At, time.Now().UTC(), to})
}

// CancelClose forgets the close that is under way. Its draft stays.
func (h *Holder) CancelClose() { _ = os.Remove(h.closingPath()) }

// Owed returns the active ticket, if it has work to tell of and no card, and
// whether a close is under way.
func (h *Holder) Owed() (key string, writing bool) {
	t, err := h.Tickets.At(h.Choice.Key)
	if err != nil {
		return "", false
	}
	_, _, err = t.Card()
	if changed, _ := t.Changed(); !changed || !errors.Is(err, fs.ErrNotExist) {
		return "", false
	}
	_, writing = h.pending()
	return t.Key, writing
}

// Close drafts the active ticket's card, and returns the request to fill it in.
// Unless that reaches the agent as a prompt, it is made when the turn ends.
func (h *Holder) Close() (request string, err error) {
	if h.Choice.Key == "" {
		return "", errNoTicket
	}
	if c, ok := h.pending(); ok && c.Stage != queued {
		return "", h.underWay()
	}
	t, err := h.open()
	if err == nil {
		_, err = t.Draft(h.Filing)
	}
	if err != nil {
		return "", err
	}
	return h.request(t), h.advance(queued)
}

func (h *Holder) underWay() error {
	return fmt.Errorf("%s is already being closed; its %s is checked when the agent's turn ends", h.Choice.Key, page.DraftFile)
}

// requestStart opens each request, so that one can be recognised in a prompt.
func (h *Holder) requestStart() string { return "Ticket " + h.Choice.Key + " is closing." }

func (h *Holder) request(t ticket.Ticket) string {
	text, _ := h.wording("ticket-card.hbs", map[string]string{"key": t.Key, "draft": t.File(page.DraftFile), "limit": strconv.Itoa(page.MaxSection)})
	return h.requestStart() + " " + text
}

func (x *exchange) heardRequest(prompt string) {
	if !strings.Contains(prompt, x.requestStart()) {
		return
	}
	if c, ok := x.pending(); ok && c.Stage == queued {
		_ = x.advance(asked) // if this fails, it is only asked once more
	}
}

// abandonClose ends a close whose run is over.
func (x *exchange) abandonClose() {
	x.Notices = append(x.Notices, x.Aborted(false).Notices...)
}

// Aborted gives up a close when the agent's run has ended and cannot be continued.
// A request not yet sent is kept, unless the run failed or a person stopped it.
func (h *Holder) Aborted(stopped bool) Reply {
	if c, ok := h.pending(); !ok || c.Stage == queued && !stopped {
		return Reply{}
	}
	return h.giveUp("the run ended before its card was checked")
}

func (h *Holder) giveUp(why string) Reply {
	h.CancelClose()
	return Reply{Notices: []string{fmt.Sprintf("%s is still open: %s. `jig ticket close %[1]s` tries again.", h.Choice.Key, why)}}
}

// Settled follows the end of a turn. If a card is awaited, it files the draft,
// or prolongs the turn: once to ask for it, and once to have it corrected.
func (s *Session) Settled() Reply {
	c, ok := s.pending()
	if !ok {
		return Reply{}
	}
	t, err := s.Tickets.At(s.Choice.Key)
	if err == nil {
		_, err = t.FileDraft(s.Filing)
	}
	if errors.Is(err, ticket.ErrNoDraft) && filedSince(t, c.Since) {
		err = nil
	}
	var faulty *page.CardError
	switch {
	case err == nil:
		return s.closed(t)
	case !errors.As(err, &faulty) || c.Stage == corrected:
		return s.giveUp(s.redacted(err.Error()))
	}
	next, message := asked, s.request(t)
	if c.Stage == asked || !blank(faulty) {
		next, message = corrected, fmt.Sprintf("The card of %s was not accepted. Correct %s, then end your turn:\n- %s",
			t.Key, t.File(page.DraftFile), s.redacted(terms.Head(strings.Join(faulty.Faults, "\n- "), maxTemplate)))
	}
	if err := s.advance(next); err != nil { // unrecorded, it could be asked for ever
		return s.giveUp(err.Error())
	}
	return Reply{Context: message}
}

// blank reports whether a draft has just the faults of one that nobody has touched.
func blank(faulty *page.CardError) bool {
	_, untouched := page.ReadDraft(page.Draft(page.Facts{}))
	return faulty.Error() == untouched.Error()
}

// filedSince reports whether a person, or another worker, has filed the draft.
func filedSince(t ticket.Ticket, since time.Time) bool {
	_, saved, err := t.Card()
	return err == nil && saved.After(since.Add(-time.Second))
}

func (s *Session) closed(t ticket.Ticket) Reply {
	s.CancelClose()
	notice := fmt.Sprintf("%s is closed. Its card is %s.", t.Key, t.File(page.CardFile))
	if err := errors.Join(s.choose(""), Release(s.Workers, t.Key)); err != nil {
		notice += " It may still be active: " + err.Error()
	}
	return Reply{Notices: []string{notice}}
}

// Release takes a closed ticket from each worker that has it active, and with it
// any warning about the ticket.
func Release(workers, key string) (err error) {
	for id, choice := range ticket.Choices(workers) {
		if choice.Key != key {
			continue
		}
		folder := filepath.Join(workers, id)
		_, failed := ticket.Choose(folder, "")
		if failed == nil {
			failed = worker.Folder(folder).Append(models.Event{Type: models.EventClosed, Text: key})
		}
		err = errors.Join(err, failed)
	}
	return err
}
