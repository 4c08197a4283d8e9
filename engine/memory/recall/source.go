package recall

import (
	"slices"
	"strings"
	"time"

	"jig/config/textfile"
	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/fspath"
)

const (
	// notesRead is how far into the notes their sections are looked for, and
	// sectionRead how much of each is searched.
	notesRead   = 256 << 10
	sectionRead = 4 << 10
	// mostMentions bounds the names kept as possible keys of other tickets.
	mostMentions = 60
)

// source is a card or notes, as far as recall reads them.
type source struct {
	date   time.Time
	isCard bool
	// fault says why a card is invalid.
	fault string
	card  page.Card

	title, now, decisions string
}

// sourceOf reads an entry's page again.
func (x *Index) sourceOf(e *entry, redact ticket.Redact) (source, error) {
	if e.card {
		return x.source(e.key, page.CardFile, e.stamp, redact)
	}
	return x.source(e.key, page.NotesFile, e.stamp, redact)
}

// source reads a page that was last seen with this stamp.
func (x *Index) source(key, name string, at fspath.Stamp, redact ticket.Redact) (s source, err error) {
	data, err := x.folder.Head(key, name, notesRead)
	if err != nil {
		return s, err
	}
	s = source{date: time.Unix(0, at.Modified).UTC().Truncate(time.Second), isCard: name == page.CardFile}
	if !s.isCard {
		// Before any cut, which could leave half a secret unrecognised.
		text, _ := textfile.Decode(data) // what can be read is still worth finding
		text, err := redact(text)
		notes := page.ReadNotes([]byte(text))
		now, decisions := notes.Prose()
		s.title, s.now, s.decisions = notes.Title(), terms.Head(now, sectionRead), terms.Head(decisions, sectionRead)
		return s, err
	}
	card, err := page.ReadCard(key, data)
	if err != nil {
		s.fault, err = redact(terms.Clean(err.Error()))
		return s, err
	}
	s.card, err = card.Edited(redact)
	s.date = card.ClosedAt
	s.title, _, _ = strings.Cut(s.card.Problem, "\n")
	return s, err
}

func (s source) prose() string {
	if s.isCard {
		return strings.Join(append([]string{s.card.Problem, s.card.Cause, s.card.Fix}, s.card.Repositories...), "\n")
	}
	return strings.TrimSpace(s.now + "\n" + s.decisions)
}

// terms lists what the page is found by. A card's sections add to its front
// matter, which a person who writes one may leave empty.
func (s source) terms() []counted {
	text := s.prose()
	t := countWords(text)
	// Which names are keys is left to the query, since one cache serves
	// repositories with different patterns.
	numbered := slices.DeleteFunc(terms.Names(text), func(name string) bool { return !strings.ContainsAny(name, "0123456789") })
	for _, key := range slices.Concat(s.card.Keys, terms.Keys(text, nil), terms.Frequent(numbered, mostMentions)) {
		t.add(keyTerm(key), 0)
	}
	for _, name := range slices.Concat(s.card.Identifiers, terms.Frequent(terms.Identifiers(text), terms.MaxIdentifiers)) {
		t.add(nameTerm(name), 0)
	}
	for _, line := range slices.Concat(s.card.Errors, terms.Frequent(terms.ErrorLines(text), terms.MaxErrors)) {
		for _, signature := range terms.Signatures(line) {
			t.add(errorTerm(signature), 0)
		}
	}
	return t.all
}
