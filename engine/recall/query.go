package recall

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"jig/config"
	"jig/engine/recall/terms"
)

// Query is one search.
type Query struct {
	// Text is best with its title, or the prompt, on the first line.
	Text string
	// Active is the key of the ticket being worked on, if any. It is never a
	// hit, and tickets that mention it are.
	Active string
	// Auto is set when nobody asked. Then only a close match is a hit.
	Auto bool
	// Prefix takes the last word of Text as unfinished, unless a space follows it.
	Prefix bool
	Config config.Memory
}

const (
	// queryRead is how much of a query is searched for keys, errors and
	// identifiers, and queryWords how much of it for words.
	queryRead  = 256 << 10
	queryWords = 16 << 10
	mostQuotes = 50
)

// kind is a kind of exact match, strongest first.
type kind int

const (
	ownKey    kind = iota // the query names the entry's ticket
	activeKey             // the entry names the active ticket
	sharedKey
	sharedError
	sharedName
)

// clue is something exact in a query, as the query spells it.
type clue struct {
	kind kind
	text string
	// line is the same for errors that are parts of one line.
	line int
}

// probe is a query in the terms of one corpus.
type probe struct {
	Query
	*corpus
	dictionary *dictionary
	// vector has the weight of each word, divided by size so that its length is 1.
	vector []float64
	size   float64
	// words counts the distinct words of the query.
	words int
	// clues is by term, and named by the lower-case keys that the query names.
	clues []*clue
	named map[string]bool
}

func newProbe(q Query, pattern *regexp.Regexp, c *corpus, d *dictionary) *probe {
	p := &probe{Query: q, corpus: c, dictionary: d, vector: make([]float64, len(d.terms)), clues: make([]*clue, len(d.terms)), named: map[string]bool{}}
	p.Text = terms.Head(q.Text, queryRead)
	p.findWords()
	p.findClues(pattern)
	if q.Prefix {
		p.complete()
	}
	for id, weight := range p.vector {
		if weight > 0 {
			p.vector[id] /= p.size
		}
	}
	return p
}

func (p *probe) findWords() {
	text := terms.Head(p.Text, queryWords)
	if p.Active != "" {
		// Its own key says nothing of what a ticket is about.
		text = regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(p.Active, ""))+`\b`).ReplaceAllString(text, "")
	}
	sum := 0.0
	for _, word := range countWords(text).all {
		weight := p.often[word.count] * p.weight(1)
		if id, ok := p.dictionary.find(word.term); ok {
			p.weights[id] = p.weight(p.holders[id] + 1)
			weight = p.often[word.count] * p.weights[id]
			p.vector[id] = weight
		}
		sum += weight * weight
		p.words++
	}
	p.size = math.Sqrt(sum)
}

func (p *probe) findClues(pattern *regexp.Regexp) {
	if p.Active != "" {
		p.seek(keyTerm(p.Active), clue{kind: activeKey, text: p.Active})
	}
	keys, names := terms.Keys(p.Text, pattern), terms.Names(p.Text)
	for _, key := range keys {
		p.seek(keyTerm(key), clue{kind: sharedKey, text: key})
	}
	if alone := strings.TrimSpace(p.Text); !p.Auto {
		names = append(names, alone) // typed alone, any word may be a key or a name
	}
	for _, key := range slices.Concat(keys, names) {
		p.named[keyTerm(key)[1:]] = true
	}
	for _, name := range slices.Concat(terms.Identifiers(p.Text), names) {
		if !p.Auto || !terms.Everyday(name) {
			p.seek(nameTerm(name), clue{kind: sharedName, text: name})
		}
	}
	for _, quote := range terms.Quotes(p.Text, mostQuotes) {
		p.seek(errorTerm(quote.Signature), clue{kind: sharedError, text: quote.Text, line: quote.Line})
	}
}

func (p *probe) seek(term string, c clue) {
	if id, ok := p.dictionary.find(term); ok && p.clues[id] == nil {
		p.clues[id] = new(c)
	}
}

// complete adds the words, identifiers and keys that the query's end may be
// the start of.
func (p *probe) complete() {
	last := func(ends func(rune) bool) string {
		return strings.ToLower(p.Text[len(strings.TrimRightFunc(p.Text, func(r rune) bool { return !ends(r) })):])
	}
	word, field := last(func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), last(unicode.IsSpace)
	for id, term := range p.dictionary.terms {
		switch {
		case len(word) > 1 && p.vector[id] == 0 && p.holders[id] > 0 && terms.Begins(word, term):
			p.vector[id] = p.weights[id]
			p.size, p.words = max(p.size, p.weight(1)), max(p.words, 1)
		case len(field) > 3 && strings.HasPrefix(term, nameMark) && strings.HasPrefix(term[1:], field):
			p.seek(term, clue{kind: sharedName, text: term[1:]})
		}
	}
	if strings.ContainsAny(field, "-_0123456789") {
		for _, e := range p.entries {
			if key := strings.ToLower(e.key); strings.HasPrefix(key, field) {
				p.named[key] = true
			}
		}
	}
}
