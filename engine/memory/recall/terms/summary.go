package terms

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The most items in each list of a Summary.
const (
	maxKeys        = 20
	MaxIdentifiers = 30
	MaxErrors      = 10
)

// Summary is what a card's front matter says of a ticket's work.
type Summary struct{ Keys, Identifiers, Errors []string }

// Summarise returns the keys other than own and the identifiers, from the notes
// by frequency and then from the evidence, and the evidence's most frequent
// error lines. The pattern is as for Keys.
func Summarise(own string, pattern *regexp.Regexp, notes, evidence string) Summary {
	others := func(text string) []string {
		return slices.DeleteFunc(Keys(text, pattern), func(key string) bool { return strings.EqualFold(key, own) })
	}
	inTurn := func(find func(string) []string, limit int) []string {
		items := Frequent(find(notes), limit)
		for _, item := range Frequent(find(evidence), limit) {
			if len(items) < limit && !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
		return items
	}
	return Summary{inTurn(others, maxKeys), inTurn(Identifiers, MaxIdentifiers), Frequent(ErrorLines(evidence), MaxErrors)}
}

// Frequent returns up to limit distinct items, the most frequent first, and
// otherwise in the order of their first appearance.
func Frequent(items []string, limit int) (distinct []string) {
	counts := map[string]int{}
	for _, item := range items {
		if counts[item]++; counts[item] == 1 {
			distinct = append(distinct, item)
		}
	}
	slices.SortStableFunc(distinct, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	return distinct[:min(len(distinct), limit)]
}
