package web

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"jig/engine/guard/mask"
)

// minCredential is the shortest credential that is told from ordinary text.
const minCredential = 8

// Response is a reply of any status. Its header names are in lower case. The
// body is in Body if it is UTF-8, and otherwise in BodyBase64.
type Response struct {
	Status     int               `json:"status"`
	Header     map[string]string `json:"header,omitempty"`
	Body       string            `json:"body,omitempty"`
	BodyBase64 []byte            `json:"bodyBase64,omitempty"`
	Truncated  bool              `json:"truncated,omitempty"`
}

// scrubber replaces credentials, raw and encoded.
type scrubber struct {
	*strings.Replacer
	longest int
}

func newScrubber(credentials []string) scrubber {
	var forms, pairs []string
	for _, credential := range credentials {
		if len(credential) >= minCredential {
			forms = append(forms, mask.Spellings(credential)...)
		}
	}
	// A Replacer prefers the earlier of two that start at one place.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var s scrubber
	for _, form := range forms {
		pairs, s.longest = append(pairs, form, "[redacted]"), max(s.longest, len(form))
	}
	s.Replacer = strings.NewReplacer(pairs...)
	return s
}

// Scrub takes credentials out of a text, as it does out of a reply.
func Scrub(text string, credentials []string) string { return newScrubber(credentials).Replace(text) }

// reply scrubs before it cuts, so that the limit cannot leave half a
// credential. For that, body has longest+1 bytes past the limit if there were as many.
func (s scrubber) reply(status int, header http.Header, body []byte, limit int) Response {
	res := Response{Status: status, Header: flatten(header), Truncated: len(body) > limit}
	delete(res.Header, "set-cookie") // a session is as good as the credential
	for name, value := range res.Header {
		res.Header[name] = s.Replace(value)
	}
	text := s.Replace(string(body))
	if len(body) > limit+s.longest {
		text = text[:max(0, len(text)-s.longest)]
	}
	if res.Truncated {
		text = wholeRunes(text[:min(len(text), limit)])
	}
	res.Body, res.BodyBase64 = textOrBytes([]byte(text))
	return res
}

// wholeRunes keeps a cut from turning text into bytes.
func wholeRunes(text string) string {
	for cut := range min(utf8.UTFMax, len(text)+1) {
		if utf8.ValidString(text[:len(text)-cut]) {
			return text[:len(text)-cut]
		}
	}
	return text
}
