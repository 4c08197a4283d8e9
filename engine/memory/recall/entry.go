package recall

import (
	"hash/fnv"
	"strconv"
	"strings"

	"jig/engine/memory/recall/terms"
	"jig/engine/sys/fspath"
)

// entry is one page in the index.
type entry struct {
	key   string
	card  bool
	stamp fspath.Stamp
	date  int64 // Unix seconds
	fault string
	uses  []use
}

// use is one term of one page. The low four bits count how often the page has the
// term, the fifth is set if its title does, and the rest are the term's id in the
// dictionary. The low five are 0 for a term that is not a word.
type use uint32

const (
	mostUses = 15
	inTitle  = 1 << 4
	idShift  = 5
)

func (u use) id() uint32         { return uint32(u >> idShift) }
func (u use) count() int         { return int(u & mostUses) }
func (u use) titled() bool       { return u&inTitle != 0 }
func (u use) with(id uint32) use { return use(id<<idShift) | u&(inTitle|mostUses) }

// A term is a word's stem, or starts with a mark that no word has.
const (
	keyMark   = "#"
	nameMark  = "@"
	errorMark = "!"
)

func keyTerm(key string) string { return keyMark + strings.ToLower(strings.TrimPrefix(key, "#")) }

func nameTerm(name string) string { return nameMark + strings.ToLower(strings.TrimRight(name, "()")) }

func errorTerm(signature string) string {
	hash := fnv.New64a()
	hash.Write([]byte(signature))
	return errorMark + strconv.FormatUint(hash.Sum64(), 36)
}

type counted struct {
	term string
	// use has no id yet.
	use
}

// tally counts terms, and keeps them in the order that they came in.
type tally struct {
	all []counted
	at  map[string]int
}

func (t *tally) add(term string, more use) {
	at, ok := t.at[term]
	if !ok {
		at = len(t.all)
		t.all, t.at[term] = append(t.all, counted{term: term}), at
	}
	had := t.all[at].use
	t.all[at].use = (had|more)&inTitle | use(min(had.count()+more.count(), mostUses))
}

// countWords counts the opening of a text twice and its title three times:
// people say first what a ticket is about, and paste the logs after.
func countWords(text string) *tally {
	const longestTitle, opening = 12, 40
	t := &tally{at: map[string]int{}}
	title, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	seen := 0
	for i, part := range []string{title, rest} {
		for stem := range terms.Words(part) {
			switch seen++; {
			case i == 0 && seen <= longestTitle:
				t.add(stem, inTitle|3)
			case seen <= opening:
				t.add(stem, 2)
			default:
				t.add(stem, 1)
			}
		}
	}
	return t
}
