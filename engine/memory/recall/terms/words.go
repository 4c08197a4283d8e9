package terms

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const stopWords = `a about above after again against all also am an and any are aren as at be because been before being below between
both but by can cannot could couldn did didn do does doesn doing don down during each eg etc few for from further had has hasn have
having he her here him his how however i ie if in into is isn it its itself just ll may me might more most much must my no nor not now
of off on once only or other our out over own please same she should shouldn since so some still such than that the their them then
there these they this those through to too under until up us ve very via was wasn we were what when where whether which while who why
will with within without won would yet you your http https www`

var stopSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(stopWords) {
		set[word] = true
	}
	return set
})

func stop(word string) bool { return stopSet()[word] }

// Words yields the words of text, each as its stem and as it was written. Stems
// are in lower case and leave out stop words. CamelCase counts whole and split,
// a version such as 3.4.1 is one word, and text in a script without spaces is
// read in overlapping pairs of characters. Deep stack frames are left out.
func Words(text string) iter.Seq2[string, string] {
	return func(yield func(stem, written string) bool) {
		word := func(written string) bool {
			lower := strings.ToLower(written)
			return len(lower) < 2 || stop(lower) || yield(stem(lower), written)
		}
		for token := range tokens(readable(text)) {
			if !word(token) {
				return
			}
			if count(token[1:], isUpper) == 0 || random(token) {
				continue
			}
			for _, part := range parts(token) {
				if part != token && !word(part) {
					return
				}
			}
		}
	}
}

func unspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			token := text[at : at+tokenSize(text[at:])]
			if !unspaced(r) {
				size = max(size, len(token))
			} else if next, more := utf8.DecodeRuneInString(text[at+size:]); unspaced(next) {
				token = text[at : at+size+more]
			}
			if at += size; token != "" && len(token) <= 80 && !yield(token) {
				return
			}
		}
	}
}

// tokenSize measures the word or version that text starts with.
func tokenSize(text string) int {
	for i, r := range text {
		dotted := r == '.' && i > 0 && i+1 < len(text) && isDigit(text[0]) && isDigit(text[i-1]) && isDigit(text[i+1])
		if !dotted && (!unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < 0x300 || !unicode.IsMark(r)) || unspaced(r)) {
			return i
		}
	}
	return len(text)
}

// parts splits CamelCase: parseJSONReply has parse, JSON and Reply.
func parts(name string) (words []string) {
	start := 0
	for i := 1; i < len(name); i++ {
		startsWord := i+1 < len(name) && isLower(name[i+1]) && name[i+1:] != "s"
		if isUpper(name[i]) && (isLower(name[i-1]) || startsWord) {
			words = append(words, name[start:i])
			start = i
		}
	}
	return append(words, name[start:])
}

// stem removes -s, -ed and -ing, and what English changes before them, so that
// cache, caches, cached and caching are one word.
func stem(word string) string {
	cut := func(suffix string) bool {
		rest, ok := strings.CutSuffix(word, suffix)
		if ok = ok && len(rest) >= 3 && strings.ContainsAny(rest, "aeiouy"); ok {
			word = rest
		}
		return ok
	}
	if cut("ies") || cut("ied") {
		return word + "y"
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		cut("s")
	}
	if strings.HasSuffix(word, "eed") || !cut("ed") && !cut("ing") {
		cut("e")
	} else if last := len(word) - 1; last > 2 && word[last] == word[last-1] && strings.IndexByte("bdgmnprt", word[last]) >= 0 {
		word = word[:last]
	}
	return word
}

// Begins reports whether a word that starts with the lower-case letters typed
// could have this stem: "cac" and "cachin" both begin "cach".
func Begins(typed, stem string) bool {
	if strings.HasPrefix(stem, typed) {
		return true
	}
	if len(stem) < 3 {
		return false
	}
	root, last := stem[:len(stem)-1], stem[len(stem)-1:]
	ending, ok := strings.CutPrefix(typed, root)
	if !ok {
		return false
	}
	forms := []string{last + "ing", last + last + "ing", last + last + "ed"}
	if last == "y" {
		forms = append(forms, "ies")
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.HasPrefix(form, ending) })
}
