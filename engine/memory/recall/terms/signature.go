package terms

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An error is seldom quoted whole and alone: a log puts a prefix before it, and
// a person puts a sentence around it. So a stored line is known by a few runs
// of its words, its signatures, and a query offers every run that it has.
const (
	shortestRun = 3
	longestRun  = 14
	// mostErrorWords is how many of a line's words are read.
	mostErrorWords = 60
)

// Signatures returns what a stored error line is known by: its words from the
// start, from each word that tells of an error, and from each clause after one.
func Signatures(line string) (found []string) {
	words, places := errorWords(normalise(Head(line, longestLine)))
	for i, at := range places {
		run := words[i:min(len(words), i+longestRun)]
		if at.opens && informative(run) && (i == 0 || len(run) > shortestRun || slices.ContainsFunc(run, errorWord)) {
			found = append(found, strings.Join(run, " "))
		}
	}
	return found
}

// Quote is a part of an error line in a query.
type Quote struct {
	// Line tells one error line from another.
	Line int
	// Text is the part, normalised, and Signature that of a line that it quotes.
	Text, Signature string
}

// Quotes returns each part of a query's most frequent error lines, up to limit
// of them, that could quote a stored line.
func Quotes(text string, limit int) (quotes []Quote) {
	for n, line := range Frequent(errorLines(text), limit) {
		words, places := errorWords(line)
		for first := range words {
			for last := first; last < min(len(words), first+longestRun); last++ {
				if run := words[first : last+1]; informative(run) {
					quotes = append(quotes, Quote{n, line[places[first].start:places[last].end], strings.Join(run, " ")})
				}
			}
		}
	}
	return quotes
}

// place is where a word is in its line, and whether a signature starts there.
type place struct {
	start, end int
	opens      bool
}

// errorWords returns the words of a normalised line that carry meaning.
func errorWords(line string) (words []string, places []place) {
	line = strings.TrimSuffix(line, "…")
	done, told, afterLevel := 0, false, false
	for start, end := range runs(line, func(c byte) bool { return isAlnum(c) || c >= utf8.RuneSelf }) {
		word := strings.ToLower(strings.TrimFunc(line[start:end], unicode.IsPunct))
		if len(words) == mostErrorWords {
			break
		}
		if word == "" || stop(word) || incidental(line, start, end) {
			continue
		}
		gap := line[done:start]
		clause := afterLevel || told && (strings.HasSuffix(gap, ": ") || strings.HasSuffix(gap, " - "))
		words, places = append(words, word), append(places, place{start, end, done == 0 || clause || errorWord(word)})
		done, afterLevel = end, among(levels, strings.ToUpper(word))
		told = told || afterLevel || errorWord(word)
	}
	return words, places
}

// incidental reports whether line[start:end] is a placeholder or its unit, the
// label of a count, the package of a class, or the start of "Caused by".
func incidental(line string, start, end int) bool {
	before, after := line[:start], Head(line[end:], longestName)
	if strings.HasSuffix(before, "<") || strings.HasSuffix(before, "<n>") || strings.HasPrefix(after, ": <n>,") || strings.EqualFold(line[start:end], "caused") {
		return true
	}
	rest := strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz0123456789.")
	path := after[:len(after)-len(rest)]
	return isLower(line[start]) && strings.HasPrefix(path, ".") && strings.HasSuffix(path, ".") && rest != "" && isUpper(rest[0])
}

func errorWord(word string) bool {
	return word == "failed" || word == "timed" || exception(word)
}

func exception(word string) bool {
	return word != "error" && word != "exception" && (strings.HasSuffix(word, "error") || strings.HasSuffix(word, "exception"))
}

// informative reports whether a run says more than "the build failed with exit code 1" does.
func informative(run []string) bool {
	long := len(run) >= shortestRun || len(run) == 2 && exception(run[0])
	return long && slices.ContainsFunc(run, func(word string) bool { return len(word) > 1 && !among(runnerWords, word) && !Everyday(word) })
}
