package conversation

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/template"
	"jig/models"
)

const (
	// maxMessage bounds a message for any agent.
	maxMessage = 16_000
	// maxTemplate keeps a repository's wording from crowding the notes out.
	maxTemplate = 1500
)

func (s *Session) limit() int { return min(s.Limit, maxMessage) }

func today() string { return time.Now().Format(time.DateOnly) }

// wording fills in one of the texts that a repository can replace.
func (h *Holder) wording(name string, values map[string]string) (text string, broken error) {
	return template.Render(h.Project, name, values, func(text string) error {
		if text == "" || len(text) > maxTemplate {
			return fmt.Errorf("gives no text, or over %d bytes; mend or delete it", maxTemplate)
		}
		return nil
	})
}

// notesMessage gives the notes whatever room the rest of the message leaves.
func (x *exchange) notesMessage(notes page.Notes, unreadable error, rest string) string {
	head := fmt.Sprintf("Ticket %s is active. Its folder is %s. Today is %s. Its notes.md, with Now first:", x.ticket.Key, x.ticket.Path, today())
	teaching, broken := x.wording("ticket-notes.hbs", map[string]string{"key": x.ticket.Key})
	if broken != nil {
		x.warn("using the built-in instructions", broken)
	}
	tail := paragraphs(teaching, x.Overlay, rest)
	if unreadable != nil && notes.Text == "" {
		return paragraphs(head, "[They cannot be read: "+unreadable.Error()+"]", tail)
	}
	const closing = "[End of the notes.]"
	cutOff := "[The notes go on. Read the rest in " + x.ticket.File(page.NotesFile) + "]"
	room := max(x.limit()-len(head)-len(tail)-len(cutOff)-len("\n\n")*3, 0)

	whole := nowFirst(notes)
	// Redaction needs to see a secret to its end, but not all of a huge file.
	read := terms.Head(whole, 4*maxMessage)
	text := x.redacted(read)
	if len(read) == len(whole) && len(text) <= room {
		return paragraphs(head, text, closing, tail)
	}
	text = terms.Head(text, room)
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		text = text[:end]
	}
	return paragraphs(head, text, cutOff, tail)
}

func nowFirst(n page.Notes) string {
	if !n.Now.Found() {
		return n.Text
	}
	start, end := n.Now.Heading.Start, n.Now.Body.End
	return paragraphs(n.Text[start:end], n.Text[:start], n.Text[end:])
}

// openChecks words the open checks in at most half a message, or returns "".
func (x *exchange) openChecks() string {
	open, err := x.ticket.OpenChecks()
	if err != nil {
		x.warn("its checks cannot be used", err)
		return x.redacted("The checks cannot be read, so tell the user: " + terms.Head(err.Error(), 500))
	}
	if len(open) == 0 {
		return ""
	}
	text := "Open checks on " + x.ticket.Key + ". Before you give the next command, close each (ticket tool, close_check) or name it as still open:"
	for i, c := range open {
		line := "\n" + x.redacted(checkLine(c))
		if len(text)+len(line) > x.limit()/2 {
			return text + fmt.Sprintf("\n%d more: list_checks shows them.", len(open)-i)
		}
		text += line
	}
	return text
}

func checkLine(c models.TicketCheck) string {
	line := fmt.Sprintf("- [%s] %s", c.ID, c.Text)
	if c.Status == models.CheckClosed {
		line += strings.TrimSuffix(" (closed: "+c.Outcome, ": ") + ")"
	}
	return line
}

func (x *exchange) reminder(results int) string {
	open, _ := x.ticket.OpenChecks() // a malformed file is reported with each prompt
	return fmt.Sprintf("Reminder: the Now block in %s has not changed in %d tool results. If the state or the next action has, update it. "+
		"Today is %s. Open checks: %d.", x.ticket.File(page.NotesFile), results, today(), len(open))
}

var errNoTicket = errors.New("no ticket is active. Ask the user to run `jig ticket KEY` in this worker's worktree, " +
	"or, if memory.ticketPattern is set in jig's config, to name the ticket's key in a prompt")
