package page

import (
	"bytes"
	"testing"
	"unicode/utf8"
)

func FuzzTheSectionsOfNotesNeverOverlap(f *testing.F) {
	for _, seed := range []string{NotesTemplate, "Decisions\n---\na\r# now\n```\n## Now\n```\n", "\xff\xfe#\x00 \x00n\x00o\x00w\x00", "### Decisions\n#Now\ncaf\xe9"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n := ReadNotes(data)
		// Rewriting one section must not cut into the other.
		if n.Now.Found() && n.Decisions.Found() && n.Now.Body.End > n.Decisions.Heading.Start && n.Decisions.Body.End > n.Now.Heading.Start {
			t.Errorf("%+v and %+v overlap", n.Now, n.Decisions)
		}
		if title := n.Title(); !utf8.ValidString(n.Text) || !utf8.ValidString(title) || n.Untouched() && title != "" {
			t.Errorf("the text is %q, and the title %q", n.Text, title)
		}
	})
}

func FuzzACardThatWasAcceptedReadsBackAsItWasWritten(f *testing.F) {
	sections := "\n## Problem\n\na\n\nCause\n---\n```\n# b\n```\n## Fix\nc\n"
	f.Add([]byte(sections))
	f.Add(append(Card{Facts: Facts{}}.frontMatter(), sections...))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = ReadCard("ENG-1", data)
		card, err := ReadDraft(data)
		if err != nil {
			return
		}
		if again, err := ReadDraft(card.Bytes()); err != nil || !bytes.Equal(again.Bytes(), card.Bytes()) {
			t.Errorf("%q reads back as %q: %v", card.Bytes(), again.Bytes(), err)
		}
	})
}
