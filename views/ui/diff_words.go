package ui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// span is a range of bytes.
type span struct{ from, to int }

// longestCompared is the most bytes of a line that are compared word by word, or lexed.
const longestCompared = 1000

// sharedEnds returns how many bytes two texts share at their start, and after that, at their end.
func sharedEnds(a, b string) (start, end int) {
	most := min(len(a), len(b))
	for start < most && a[start] == b[start] {
		start++
	}
	for end < most-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// likeness is a quick guess, in per cent, at how much two lines share.
func likeness(a, b string) int {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	start, end := sharedEnds(a, b)
	return 100 * (start + end) / max(len(a), len(b), 1)
}

// changedWords returns the parts of each line that the other lacks. It returns
// none for lines that share little, where marks would only be noise.
func changedWords(before, after string) (removed, added []span) {
	if max(len(before), len(after)) > longestCompared {
		start, end := sharedEnds(before, after)
		removed, added = []span{{start, len(before) - end}}, []span{{start, len(after) - end}}
	} else {
		ids := map[string]rune{}
		a, aAt := words(before, ids)
		b, bAt := words(after, ids)
		for _, edit := range lcs.DiffRunes(a, b) {
			removed = joined(removed, span{aAt[edit.Start], aAt[edit.End]}, before)
			added = joined(added, span{bAt[edit.ReplStart], bAt[edit.ReplEnd]}, after)
		}
	}
	kept := len(strings.TrimSpace(before))
	for _, s := range removed {
		kept -= len(strings.TrimSpace(before[s.from:s.to]))
	}
	if 5*kept < len(strings.TrimSpace(before))+len(strings.TrimSpace(after)) {
		return nil, nil
	}
	return removed, added
}

// joined adds a span, and runs it into the last one if only spaces lie between.
func joined(spans []span, s span, text string) []span {
	switch n := len(spans); {
	case s.from == s.to:
	case n > 0 && strings.TrimSpace(text[spans[n-1].to:s.from]) == "":
		spans[n-1].to = s.to
	default:
		spans = append(spans, s)
	}
	return spans
}

// words splits text into words and single other characters. It returns a number
// for each, and where each starts, with the end of the text last.
func words(text string, ids map[string]rune) (numbers []rune, starts []int) {
	inWord := func(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M) }
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if inWord(r) {
			size = len(text[at:]) - len(strings.TrimLeftFunc(text[at:], inWord))
		}
		word := text[at : at+size]
		if ids[word] == 0 {
			ids[word] = rune(len(ids) + 1)
		}
		numbers, starts, at = append(numbers, ids[word]), append(starts, at), at+size
	}
	return numbers, append(starts, len(text))
}

// Index returns where a search first matches in text, or -1. A search with no capital matches either case.
func Index(text, search string) int {
	if search == "" || strings.ToLower(search) != search {
		return strings.Index(text, search)
	}
	const lowerBit = 'a' - 'A'
	first := search[0] | lowerBit
	for at := range len(text) - len(search) + 1 {
		if (text[at]|lowerBit == first || first >= utf8.RuneSelf && utf8.RuneStart(text[at])) && strings.EqualFold(text[at:at+len(search)], search) {
			return at
		}
	}
	return -1
}
