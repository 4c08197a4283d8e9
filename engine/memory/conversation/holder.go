package conversation

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/store"
	"jig/models"
)

// Holder is whoever has a ticket active: a worker, through all its sessions, or
// else one agent session.
type Holder struct {
	// Folder is theirs in the state, and Choice what it held when it was read.
	Folder string
	Choice ticket.Choice
	// Tickets holds all tickets, and Workers the folders of all workers.
	Tickets ticket.Folder
	Workers string
	// Project is the main checkout, or outside a repository, the working folder.
	Project string
	ticket.Filing
}

func (h *Holder) choose(key string) error {
	choice, err := ticket.Choose(h.Folder, key)
	if err == nil {
		h.Choice = choice
	}
	return err
}

// open returns the active ticket, with whatever files it lacked.
func (h *Holder) open() (ticket.Ticket, error) { return h.Tickets.Make(h.Choice.Key) }

// IssueKey returns the ticket of a worker's issue, or "" if it has none. A bare
// number means something else in each repository, so it gets that one's name.
func IssueKey(o models.Origin) string {
	if o.Issue == "" || page.ValidKey(o.Issue) && strings.Trim(o.Issue, "0123456789") != "" {
		return o.Issue
	}
	usable := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !page.ValidKey("x" + string(r)) }), "-")
	}
	issue := usable(o.Issue)
	if issue != strings.TrimPrefix(o.Issue, "#") || len(issue) > 32 {
		issue = issue[:min(len(issue), 24)] + "-" + store.ShortHash(o.Issue, 6) // what was dropped may tell two apart
	}
	repo := usable(o.Repo.Name)
	return strings.TrimLeft(repo[:min(len(repo), page.MaxKey-len(issue)-1)]+"-"+issue, "-_.")
}

// TaskKey returns the key that a task starts with, or "". Without a pattern, a
// key has the shape of ENG-42.
func (h *Holder) TaskKey(task string) string {
	var pattern *regexp.Regexp
	if h.Pattern != "" {
		pattern, _ = regexp.Compile(h.Pattern) // the config has checked it
	}
	task = terms.Head(strings.TrimLeft(task, " \t\r\n[(*#`"), 2*page.MaxKey)
	if keys := terms.Keys(task, pattern); len(keys) > 0 && strings.HasPrefix(task, keys[0]) && page.ValidKey(keys[0]) {
		return keys[0]
	}
	return ""
}

// KeysIn returns the distinct keys in text. With no pattern there are none.
func (h *Holder) KeysIn(text string) []string {
	if h.Pattern == "" {
		return nil
	}
	pattern, err := regexp.Compile(h.Pattern)
	if err != nil {
		return nil
	}
	keys := slices.DeleteFunc(terms.Keys(text, pattern), func(key string) bool { return !page.ValidKey(key) })
	slices.Sort(keys)
	return slices.Compact(keys)
}

// handoverLife is how soon after one session's end the next must begin.
const handoverLife = time.Minute

// HandOver puts the choice of a session that ends in a folder, where the session
// that replaces it may find it.
func HandOver(handover string, choice ticket.Choice) error {
	if choice.Key == "" {
		return os.RemoveAll(handover)
	}
	if err := store.MakeDir(handover); err != nil {
		return err
	}
	_, err := ticket.Choose(handover, choice.Key)
	return err
}

// Inherit moves the choice that HandOver saved into the folder of the session
// that replaces a cleared conversation.
func Inherit(handover, holder string) error {
	left, err := ticket.Chosen(handover)
	if left.Key == "" || time.Since(left.At) > handoverLife {
		return err
	}
	if err := store.MakeDir(holder); err != nil {
		return err
	}
	return os.Rename(filepath.Join(handover, ticket.ChoiceFile), filepath.Join(holder, ticket.ChoiceFile))
}
