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
		// In such a file the name says enough, so a password that a person chose counts.
		for line := range strings.Lines(text) {
			if i := strings.IndexAny(line, "=:"); i > 0 {
				if start, _, _ := assignment(line, i); start >= 0 {
					found = append(found, line[start:skip(line, start, inValue)])
				}
			}
		}
		found = slices.DeleteFunc(found, func(value string) bool {
			shown := slices.ContainsFunc(templates, func(template string) bool { return strings.Contains(template, value) })
			chosen := count(value, isDigit) > 0 && count(value, isLetter) > 0 && !isStandIn(value) && !shown
			return len(value) < minNamed || len(value) > maxLearnedSize || !chosen && !isGenerated(value, true)
		})
		slices.Sort(found)
		found = slices.Compact(found)
		// So that one long file cannot crowd out the others.
		values = append(values, found[:min(len(found), max(maxLearned/len(texts), 50))]...)
	}
	return values
}
