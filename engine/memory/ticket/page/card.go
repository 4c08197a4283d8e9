package page

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"jig/config/textfile"
)

const (
	// MaxSection is the most characters in a section of a card.
	MaxSection = 400
	// MaxCard is the most bytes in a card's file.
	MaxCard = 64 << 10
)

// Card is what a closed ticket leaves for later ones.
type Card struct {
	Facts
	Problem, Cause, Fix string
}

// CardError lists all that is wrong with a card, each fault with its remedy,
// so that one correction can be enough.
type CardError struct{ Faults []string }

func (e *CardError) Error() string { return strings.Join(e.Faults, "; ") }

// part is one of a card's three sections.
type part struct {
	title, placeholder string
	text               *string
}

func (c *Card) parts() []part {
	return []part{
		{"Problem", "<what went wrong or was needed, as someone would first meet it>", &c.Problem},
		{"Cause", "<why it happened>", &c.Cause},
		{"Fix", "<what solved it, and where>", &c.Fix},
	}
}

// Draft returns a card for an agent to fill in: the facts and three placeholders.
func Draft(facts Facts) []byte {
	c := Card{Facts: facts}
	for _, p := range c.parts() {
		*p.text = p.placeholder
	}
	return c.Bytes()
}

// Bytes returns the card as a file.
func (c Card) Bytes() []byte {
	file := c.frontMatter()
	for _, p := range c.parts() {
		file = fmt.Appendf(file, "\n## %s\n\n%s\n", p.title, *p.text)
	}
	return file
}

// Edited returns the card with each section, and each item of its lists, as edit leaves it.
func (c Card) Edited(edit func(string) (string, error)) (_ Card, err error) {
	var texts []*string
	for _, p := range c.parts() {
		texts = append(texts, p.text)
	}
	for _, l := range c.lists() {
		*l.items = slices.Clone(*l.items)
		for i := range *l.items {
			texts = append(texts, &(*l.items)[i])
		}
	}
	for _, text := range texts {
		if *text, err = edit(*text); err != nil {
			return Card{}, err
		}
	}
	return c, nil
}

// ReadCard reads and checks the card in the folder of the ticket key. Its error
// is a *CardError.
func ReadCard(key string, data []byte) (Card, error) {
	return read(data, func(front string) (Facts, []string) { return readFacts(key, front) })
}

// ReadDraft checks and returns the sections of a filled draft, whatever became
// of its front matter. Its error is a *CardError.
func ReadDraft(data []byte) (Card, error) {
	return read(data, func(string) (Facts, []string) { return Facts{}, nil })
}

func read(data []byte, facts func(front string) (Facts, []string)) (c Card, err error) {
	if len(data) > MaxCard {
		return c, &CardError{[]string{fmt.Sprintf("the file is over %d KB: keep only the front matter and three short sections", MaxCard>>10)}}
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return c, &CardError{[]string{"the file " + err.Error()}}
	}
	text = trimmed(text)
	all := cardHeadings(text)
	head := text
	if len(all) > 0 {
		head = text[:all[0].Start]
	}
	front, stray := splitFront(head)
	var faults []string
	c.Facts, faults = facts(front)
	if stray != "" {
		faults = append(faults, fmt.Sprintf("remove the text outside the three sections, which starts %.40q", stray))
	}
	if faults = append(faults, c.fill(text, all)...); len(faults) > 0 {
		return Card{}, &CardError{faults}
	}
	return c, nil
}

// cardHeadings lists the headings from the first section on. What looks like
// one before that may be a comment in the front matter.
func cardHeadings(text string) []heading {
	known := []string{"problem", "cause", "fix"}
	all := headings(text, known...)
	if first := slices.IndexFunc(all, func(h heading) bool { return slices.Contains(known, h.name) }); first >= 0 {
		return all[first:]
	}
	return nil
}

// fill sets the card's sections from text, and returns their faults.
func (c *Card) fill(text string, all []heading) (faults []string) {
	parts, seen := c.parts(), map[string]int{}
	for i, h := range all {
		end := len(text)
		if i+1 < len(all) {
			end = all[i+1].Start
		}
		seen[h.name]++
		if at := slices.IndexFunc(parts, func(p part) bool { return strings.EqualFold(p.title, h.name) }); at >= 0 {
			*parts[at].text = strings.TrimSpace(text[h.End:end])
		} else if len(faults) < 3 {
			faults = append(faults, fmt.Sprintf("remove the section %.40q: a card has only Problem, Cause and Fix", strings.TrimSpace(h.Of(text))))
		}
	}
	for _, p := range parts {
		if fault := p.fault(seen[strings.ToLower(p.title)]); fault != "" {
			faults = append(faults, "## "+p.title+" "+fault)
		}
	}
	return faults
}

func (p part) fault(headings int) string {
	wanted := strings.Trim(p.placeholder, "<>")
	switch size := utf8.RuneCountInString(*p.text); {
	case headings == 0:
		return "is missing: add it, saying " + wanted
	case headings > 1:
		return "appears more than once: keep one"
	case size == 0:
		return "is empty: say " + wanted
	case strings.Contains(*p.text, p.placeholder) || *p.text == wanted:
		return "still has its placeholder: replace that line with your own words"
	case size > MaxSection:
		return fmt.Sprintf("has %d characters: shorten it to %d or fewer", size, MaxSection)
	}
	return ""
}
