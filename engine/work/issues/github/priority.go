package github

import (
	"slices"
	"strings"
	"unicode"
)

// priority returns the most urgent level that a label gives, or 0.
func priority(labels []string) int {
	best := 0
	for _, label := range labels {
		if level := level(label); level > 0 && (best == 0 || level < best) {
			best = level
		}
	}
	return best
}

// level reads labels such as "P1", "priority: high" and "low-priority". A word
// such as "high" counts only where the label says that it is a priority.
func level(label string) int {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	marked := false
	words = slices.DeleteFunc(words, func(word string) bool {
		marker := word == "priority" || word == "prio" || word == "p"
		marked = marked || marker
		return marker
	})
	if len(words) == 0 {
		return 0
	}
	word := words[0]
	if len(word) == 2 && word[0] == 'p' && unicode.IsDigit(rune(word[1])) {
		word, marked = word[1:], true
	}
	if !marked && (len(words) > 1 || word != "urgent" && word != "critical") {
		return 0
	}
	switch word {
	case "0", "urgent", "critical", "highest", "blocker":
		return 1
	case "1", "high", "important":
		return 2
	case "2", "medium", "normal":
		return 3
	case "3", "4", "5", "low", "lowest", "backlog":
		return 4
	default:
		return 0
	}
}
