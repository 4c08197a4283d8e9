package recall

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"jig/config"
	"jig/engine/memory/recall/terms"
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

// exactTerm is a key, an error or an identifier in a query, as the query spells it.
type exactTerm struct {
	kind kind
	text string
	// line is the same for errors that are parts of one line.
	line int
}

// probe is a query whose terms have been looked up in one corpus.
type probe struct {
	Query
	*corpus
	dictionary *dictionary
	wording    wording
	// words and names count the query's distinct words and identifiers.
	words, names int
	// exact is indexed by term id, and named by the lower-case keys that the query names.
	exact map[uint32]*exactTerm
	named map[string]bool
}

// newProbe returns a probe with nothing looked up yet. uses has a zero for each term.
func newProbe(q Query, c *corpus, d *dictionary, uses []use) *probe {
	p := &probe{Query: q, corpus: c, dictionary: d, exact: map[uint32]*exactTerm{}, named: map[string]bool{}}
	p.Text, p.wording.uses = terms.Head(q.Text, queryRead), uses
	return p
}

func (p *probe) findWords() {
	text := terms.Head(p.Text, queryWords)
	if p.Active != "" {
		// Its own key says nothing of what a ticket is about.
		text = regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(p.Active, ""))+`\b`).ReplaceAllString(text, "")
	}
	for _, word := range countWords(text).all {
		if id, ok := p.dictionary.find(word.term); ok {
			p.addWord(word.with(id))
		} else {
			p.wording.add(word.use, p.weight(1), p.often[word.count()]*p.weight(1))
			p.words++
		}
	}
}

// addWord adds a word that the dictionary has.
func (p *probe) addWord(u use) {
	id := u.id()
	p.weights[id], p.wording.uses[id] = p.weight(p.holders[id]+1), u
	p.wording.add(u, p.weights[id], p.value(u))
	p.words++
}

// mentions are what a text has that another may share exactly.
type mentions struct {
	keys, names, identifiers []string
	quotes                   []terms.Quote
}

func mentionsIn(text string, pattern *regexp.Regexp) mentions {
	return mentions{terms.Keys(text, pattern), terms.Names(text), terms.Identifiers(text), terms.Quotes(text, mostQuotes)}
}

func (p *probe) findExactTerms(m mentions) {
	if p.Active != "" {
		p.seek(keyTerm(p.Active), exactTerm{kind: activeKey, text: p.Active})
	}
	keys, names, identifiers := m.keys, m.names, m.identifiers
	p.names = len(terms.Frequent(identifiers, terms.MaxIdentifiers))
	for _, key := range keys {
		p.seek(keyTerm(key), exactTerm{kind: sharedKey, text: key})
	}
	if alone := strings.TrimSpace(p.Text); !p.Auto {
		names = append(names, alone) // typed alone, any word may be a key or a name
	}
	for _, key := range slices.Concat(keys, names) {
		p.named[keyTerm(key)[1:]] = true
	}
	for _, name := range slices.Concat(identifiers, names) {
		if !p.Auto || !terms.Everyday(name) {
			p.seek(nameTerm(name), exactTerm{kind: sharedName, text: name})
		}
	}
	for _, quote := range m.quotes {
		p.seek(errorTerm(quote.Signature), exactTerm{kind: sharedError, text: quote.Text, line: quote.Line})
	}
}

func (p *probe) seek(term string, c exactTerm) {
	if id, ok := p.dictionary.find(term); ok && p.exact[id] == nil {
		p.exact[id] = new(c)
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
		case len(word) > 1 && p.wording.uses[id] == 0 && p.holders[id] > 0 && terms.Begins(word, term):
			p.wording.uses[id] = use(1).with(uint32(id))
			p.wording.whole, p.words = max(p.wording.whole, p.weight(1)*p.weight(1)), max(p.words, 1)
		case len(field) > 3 && strings.HasPrefix(term, nameMark) && strings.HasPrefix(term[1:], field):
			p.seek(term, exactTerm{kind: sharedName, text: term[1:]})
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
