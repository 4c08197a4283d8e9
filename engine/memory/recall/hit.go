package recall

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"jig/engine/memory/recall/terms"
	"jig/models"
)

const (
	longestTitle   = 120
	longestExcerpt = 700
	// reasonWords is how many of the shared words a reason names.
	reasonWords = 5
)

func (p *probe) hit(m match, src source) models.Hit {
	words := p.sharedWords(src.prose())
	h := models.Hit{
		Key: m.key, Score: math.Round(m.score*100) / 100, Reason: reason(m, words), Card: m.card, Date: src.date,
		Title: terms.Shorten(terms.OneLine(src.title), longestTitle), Cause: terms.Clean(src.card.Cause), Fix: terms.Clean(src.card.Fix),
	}
	var exact []string
	for _, s := range m.shared {
		exact = append(exact, terms.OneLine(s.text))
	}
	if !m.card {
		h.Excerpt = excerpt(terms.Clean(src.now), terms.Clean(src.decisions), slices.Concat(exact, words))
	}
	shown := strings.Join([]string{h.Key, h.Title, h.Cause, h.Fix, h.Excerpt, h.Reason}, "\n")
	h.Terms = slices.DeleteFunc(slices.Concat(exact, words), func(term string) bool { return !strings.Contains(shown, term) })
	slices.SortFunc(h.Terms, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	h.Terms = slices.Compact(h.Terms)
	return h
}

// sharedWords returns each spelling in text of a word of the query, the most
// heavily weighted first.
func (p *probe) sharedWords(text string) (words []string) {
	weights := map[string]float64{}
	for stem, written := range terms.Words(text) {
		if id, ok := p.dictionary.find(stem); ok && p.wording.uses[id] != 0 && weights[written] == 0 {
			words, weights[written] = append(words, written), p.value(p.wording.uses[id])
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(weights[b], weights[a]) })
	return words
}

func reason(m match, words []string) string {
	var parts []string
	for i, s := range m.shared {
		text := terms.Shorten(terms.OneLine(s.text), terms.MaxErrorLine)
		switch {
		case s.kind == ownKey:
			parts = append(parts, "named by its key "+text)
		case s.kind == activeKey:
			parts = append(parts, "mentions the key "+text)
		case s.kind == sharedError:
			parts = append(parts, fmt.Sprintf(`same error "%s"`, text))
		case i > 0 && m.shared[i-1].kind == s.kind:
			parts[len(parts)-1] += ", " + text
		case s.kind == sharedKey:
			parts = append(parts, "same key "+text)
		default:
			parts = append(parts, "same identifier "+text)
		}
	}
	// Words that the reason already shows, in any form, would be said twice.
	said := map[string]bool{}
	for _, s := range m.shared {
		for stem := range terms.Words(s.text) {
			said[stem] = true
		}
	}
	var fresh []string
	for _, word := range words {
		before := len(said)
		for stem := range terms.Words(word) {
			said[stem] = true
		}
		if len(said) > before && len(fresh) < reasonWords {
			fresh = append(fresh, word)
		}
	}
	if fresh != nil {
		parts = append(parts, "shared words "+strings.Join(fresh, ", "))
	}
	return strings.Join(parts, "; ")
}

// excerpt is the start of the notes. If the best match lies beyond that, it is
// the start of Now and then the notes from the line of that match.
func excerpt(now, decisions string, matches []string) string {
	whole := strings.TrimSpace(now + "\n" + decisions)
	for _, text := range matches {
		at := strings.Index(whole, text)
		if at < 0 {
			continue
		}
		if utf8.RuneCountInString(whole[:at+len(text)]) > longestExcerpt*3/4 {
			from := strings.LastIndexByte(whole[:at], '\n') + 1
			if at-from > longestExcerpt/3 {
				from = at
			}
			whole = terms.Shorten(strings.TrimSpace(whole[:min(from, len(now))]), longestExcerpt/3) + "\n…\n" + whole[from:]
		}
		break
	}
	return terms.Shorten(whole, longestExcerpt)
}
