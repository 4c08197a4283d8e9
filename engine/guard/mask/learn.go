package mask

import (
	"slices"
	"strings"
)

// Each value costs every result a little time.
const maxLearned, maxLearnedSize = 1000, 512

// Learn returns the secret-looking values in some files of secrets, for Options.
// It leaves out what could be a word, and a made-up password that one of the templates shows too.
func Learn(texts, templates []string) (values []string) {
	for _, text := range texts {
		var found []string
		for _, e := range merged(findByShape(text, nil)) {
			found = append(found, text[e.start:e.end])
		}
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			found = append(found, namedIn(strings.TrimSpace(line))...)
		}
		found = slices.DeleteFunc(found, func(value string) bool {
			shown := slices.ContainsFunc(templates, func(template string) bool { return strings.Contains(template, value) })
			return len(value) < minNamed || len(value) > maxLearnedSize || (shown || !isChosen(value)) && !isGenerated(value, true)
		})
		slices.Sort(found)
		found = slices.Compact(found)
		// So that one long file cannot crowd out the others.
		values = append(values, found[:min(len(found), max(maxLearned/len(texts), 50))]...)
	}
	return values
}

// namedIn returns the values that a line gives a secret's name. In a file of secrets the name says enough.
func namedIn(line string) (values []string) {
	if fields := strings.SplitN(line, ":", 5); len(fields) == 5 && !strings.ContainsAny(fields[0], "= ") && (fields[1] == "*" || fields[1] != "" && all(fields[1], isDigit)) {
		return []string{strings.NewReplacer(`\:`, ":", `\\`, `\`).Replace(fields[4])} // of ~/.pgpass
	}
	for i := range min(len(line), maxLearnedSize) {
		// In a comment, words follow each other without being names and values.
		if !oneOf(line[i], "=:>") && (!isBlank(line[i]) || oneOf(line[0], "#;")) {
			continue
		}
		start, quoted, _ := assignment(line, i)
		if start < 0 {
			continue
		}
		ends := " \t"
		switch {
		case quoted:
			ends = line[start-1 : start]
		case line[i] == '>':
			ends = "<]"
		case strings.ContainsAny(line[:i], "\"'"): // inside a quoted connection string
			ends = " \t;\"'"
		}
		// Only a password is made of words. AUTH_BACKEND may name a class.
		value := strings.TrimRight(line[start:skip(line, start, func(b byte) bool { return !oneOf(b, ends) })], ";,")
		if count(value, isDigit) > 0 || isGenerated(value, true) || mentions(line[skipBack(line, max(0, i-2), isWord):i], "pass") {
			values = append(values, value)
		}
	}
	return values
}

// isChosen recognises a password that a person made up: letters with digits or signs, or several words.
func isChosen(value string) bool {
	const longestWord = 15
	if isStandIn(value) {
		return false
	}
	stock := mentions(value, "secret", "pass", "token", "key", "dev", "test", "local", "your", "change", "none", "_")
	return count(value, isDigit) > 0 || !stock && (len(value) > longestWord || strings.ContainsAny(value, "!@#%^&*"))
}
