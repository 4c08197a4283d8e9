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

func (s *Holder) closingPath() string { return filepath.Join(s.Folder, closingFile) }

func (s *Holder) pending() (c closing, ok bool) {
	ok = s.Choice.Key != "" && store.ReadJSON(s.closingPath(), closingVersion, &c) == nil &&
		c.Chosen.Equal(s.Choice.At) && time.Since(c.Since) < closingLife
	return c, ok
}

func (s *Holder) advance(to stage) error {
	if _, err := os.Stat(s.Folder); err != nil { // writing would bring a removed worker back
		return err
	}
	return store.WriteJSON(s.closingPath(), closing{closingVersion, s.Choice.At, time.Now().UTC(), to})
}

// CancelClose forgets the close that is under way. Its draft stays.
func (s *Holder) CancelClose() { _ = os.Remove(s.closingPath()) }

// Owed returns the active ticket, if it has work to tell of and no card, and
// whether a close is under way.
func (s *Holder) Owed() (key string, writing bool) {
	t, err := s.Tickets.At(s.Choice.Key)
	if err != nil {
		return "", false
	}
	_, _, err = t.Card()
	if changed, _ := t.Changed(); !changed || !errors.Is(err, fs.ErrNotExist) {
		return "", false
	}
	_, writing = s.pending()
	return t.Key, writing
}

// Close drafts the active ticket's card, and returns the request to fill it in.
// Unless that reaches the agent as a prompt, it is made when the turn ends.
func (s *Holder) Close() (request string, err error) {
	if s.Choice.Key == "" {
		return "", errNoTicket
	}
	if c, ok := s.pending(); ok && c.Stage != queued {
		return "", s.underWay()
	}
	t, err := s.open()
	if err == nil {
		_, err = t.Draft(s.Filing)
	}
	if err != nil {
		return "", err
	}
	return s.request(t), s.advance(queued)
}

func (s *Holder) underWay() error {
	return fmt.Errorf("%s is already being closed; its %s is checked when the agent's turn ends", s.Choice.Key, page.DraftFile)
}

// requestStart opens each request, so that it can be told in a prompt.
func (s *Holder) requestStart() string { return "Ticket " + s.Choice.Key + " is closing." }

func (s *Holder) request(t ticket.Ticket) string {
	text, _ := s.wording("ticket-card.hbs", map[string]string{"key": t.Key, "draft": t.File(page.DraftFile), "limit": strconv.Itoa(page.MaxSection)})
	return s.requestStart() + " " + text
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

// Aborted follows a run that no reply can prolong. A request that has yet to be
// made outlives it, unless the run failed or a person stopped it.
func (s *Holder) Aborted(stopped bool) Reply {
	if c, ok := s.pending(); !ok || c.Stage == queued && !stopped {
		return Reply{}
	}
	return s.giveUp("the run ended before its card was checked")
}

func (s *Holder) giveUp(why string) Reply {
	s.CancelClose()
	return Reply{Notices: []string{fmt.Sprintf("%s is still open: %s. `jig ticket close %[1]s` tries again.", s.Choice.Key, why)}}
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
	if err := errors.Join(s.choose(""), ticket.Release(s.Workers, t.Key)); err != nil {
		notice += " It may still be active: " + err.Error()
	}
	return Reply{Notices: []string{notice}}
}
