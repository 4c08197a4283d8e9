package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxBraces is how many braces of one word are expanded, and maxSequence how
// many steps of {1..n} are listed.
const maxBraces, maxSequence = 64, 16

// braces returns the words that brace expansion makes of one.
func (w *walker) braces(written *syntax.Word) [][]syntax.WordPart {
	count, commas := 0, 0
	for _, part := range written.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
			commas += strings.Count(lit.Value, ",")
		}
	}
	if count > maxBraces && w.err == nil {
		w.err = ErrTooDeep
	}
	if count == 0 || !w.spend(commas*fieldCost) {
		return [][]syntax.WordPart{written.Parts}
	}
	// The tree is walked again in other states, so it must stay as it is.
	split := &syntax.Word{Parts: slices.Clone(written.Parts)}
	syntax.SplitBraces(split)
	return w.product(split.Parts)
}

func (w *walker) product(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		brace, ok := part.(*syntax.BraceExp)
		if !ok {
			if lit, ok := part.(*syntax.Lit); ok && lit.Value == "" {
				continue
			}
			if !w.spend(wordCost * len(words)) {
				return nil
			}
			for i := range words {
				words[i] = append(words[i], part)
			}
			continue
		}
		var longer [][]syntax.WordPart
		choices := w.choices(brace)
		for _, start := range words {
			for _, choice := range choices {
				if !w.spend(wordCost * (1 + len(start) + len(choice))) {
					return nil
				}
				longer = append(longer, slices.Concat(start, choice))
			}
		}
		words = longer
	}
	return words
}

func (w *walker) choices(brace *syntax.BraceExp) (all [][]syntax.WordPart) {
	if !brace.Sequence {
		for _, element := range brace.Elems {
			all = append(all, w.product(element.Parts)...)
		}
		return all
	}
	from, to := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	padded := strconv.Itoa(first) != from || strconv.Itoa(last) != to
	if errFirst != nil || errLast != nil || padded || len(brace.Elems) > 2 || first < 0 || last < first || last-first >= maxSequence {
		return [][]syntax.WordPart{{&syntax.Lit{Value: someName}}}
	}
	for n := range last - first + 1 {
		all = append(all, []syntax.WordPart{&syntax.Lit{Value: strconv.Itoa(first + n)}})
	}
	return all
}
