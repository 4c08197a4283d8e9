package watch

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"jig/engine/sys/chars"
	"jig/models"
)

// What is kept of a result.
const (
	maxSummary        = 500
	maxLines, maxLine = 40, 1000
	maxLinks, maxLink = 10, 2000
	maxFacts, maxFact = 20, 200
	maxState          = 64 << 10
)

// clean strips, redacts and masks a result, and only then cuts it: an escape
// or a cut in the middle of a secret would hide it from the search.
func (a Access) clean(raw models.WatchResult) (_ models.WatchResult, failure error) {
	through := func(cleaner func(string) (string, error), text string) string {
		text, err := cleaner(strip(text))
		if err != nil {
			failure = err
		}
		return text
	}
	clean := models.WatchResult{Outcome: raw.Outcome, Summary: chars.Clip(oneLine(through(a.Mask, raw.Summary)), maxSummary)}
	for line := range strings.Lines(through(a.Mask, strings.Join(raw.Details, "\n"))) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			clean.Details = append(clean.Details, chars.Clip(line, maxLine))
		}
	}
	// The end of a command's output says the most.
	clean.Details = append([]string(nil), clean.Details[max(0, len(clean.Details)-maxLines):]...)
	for _, link := range raw.Links {
		link = oneLine(through(a.Redact, link))
		if u, err := url.Parse(link); err == nil && (u.Scheme == "https" || u.Scheme == "http") && len(link) <= maxLink && len(clean.Links) < maxLinks {
			clean.Links = append(clean.Links, link)
		}
	}
	for _, fact := range raw.Facts[:min(len(raw.Facts), maxFacts)] {
		// Together, since the label can be what marks the value as personal.
		label, value, _ := strings.Cut(oneLine(through(a.Mask, fact.Label+": "+fact.Value)), ": ")
		clean.Facts = append(clean.Facts, models.Fact{Label: chars.Clip(label, maxFact), Value: chars.Clip(value, maxFact)})
	}
	return clean, failure
}

// strip drops escape sequences, controls and invisible characters.
func strip(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r':
			return '\n'
		case r == '\t':
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, "\ufffd")))
}

func oneLine(text string) string { return strings.Join(strings.Fields(strip(text)), " ") }
