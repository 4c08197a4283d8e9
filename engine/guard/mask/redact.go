package mask

import (
	"bytes"
	"strings"

	"jig/engine/sys/rawjson"
)

// redact takes the secrets out of a whole text.
func (c *Cleaner) redact(s string) string {
	return c.applyAndRescan(s, c.secrets(s, &state{}))
}

// applyAndRescan makes the edits and searches their lines again, since a placeholder can split a word
// and so expose another token.
func (c *Cleaner) applyAndRescan(s string, edits []edit) string {
	for round := 0; len(edits) > 0 && round < 4; round++ {
		from, to := linesAround(s, edits[0].start, edits[len(edits)-1].end)
		tail := len(s) - to
		s = apply(s, edits)
		edits = shifted(c.secrets(s[from:len(s)-tail], nil), from)
	}
	return apply(s, edits)
}

// secrets finds what to redact, in order. With a nil st, it skips the secrets that depend on earlier lines.
func (c *Cleaner) secrets(s string, st *state) []edit {
	codes := colours(s)
	plain := apply(s, codes)
	edits := c.findKnown(plain, nil)
	if st != nil {
		edits = st.find(plain, edits)
	}
	edits = merged(c.findEscaped(plain, findByShape(plain, edits)))
	if len(codes) == 0 {
		return edits
	}
	// A colour can split a token, or be all that separates it from the word before.
	return merged(findByShape(s, c.findKnown(s, recolour(edits, codes))))
}

// startsSomething has the bytes that findByShape stops at.
var startsSomething = tableOf(func(b byte) bool { return isAlnum(b) || oneOf(b, `:\%[=>,(-`) })

// findByShape finds the secrets that are known by their look, in one pass over the words.
func findByShape(s string, edits []edit) []edit {
	w := wordScanner{s: s}
	for i := 0; i < len(s); {
		b := s[i]
		switch {
		case !startsSomething[b]:
			i++
		case isAlnum(b):
			end := skip(s, i+1, isAlnum)
			if e, ok := w.secretAt(i, end); ok {
				edits, end = append(edits, e), max(end, e.end)
			} else {
				w.placed(i, end)
			}
			i = end
		case b == ':' && (strings.HasPrefix(s[i:], "://") || strings.HasPrefix(s[i:], `:\/\/`)):
			i = skip(s, i+1, func(b byte) bool { return b == '/' || b == '\\' })
			if e, ok := urlPassword(s, i); ok {
				edits = append(edits, e)
			} else {
				w.add(i, urlToken)
			}
		case b == '\\' || b == '%' || b == '[':
			i += max(1, escapeLen(s, i))
		case b == '=' || b == ':' || b == '>' || b == ',' || b == '(':
			if w.add(i, namedValue); b == '>' {
				w.add(i, w.successor)
			}
			i++
		case b == '-' && at(s, i+1) == '-' && isLetter(at(s, i+2)):
			w.add(i, optionValue)
			i++
		default:
			i++
		}
	}
	// These come last, so that a more specific match chooses the placeholder.
	return append(edits, w.named...)
}

// add keeps what find finds at i, unless that lies inside the last such value.
func (w *wordScanner) add(i int, find func(string, int) (edit, bool)) {
	if n := len(w.named); n == 0 || i >= w.named[n-1].end {
		if e, ok := find(w.s, i); ok {
			w.named = append(w.named, e)
		}
	}
}

type wordScanner struct {
	s string
	// noJWT is how far a failed look for a web token has read.
	noJWT int
	// named holds the secrets that are known by their names.
	named []edit
}

// secretAt finds the secret that the word from i to end starts or announces.
func (w *wordScanner) secretAt(i, end int) (edit, bool) {
	s, word := w.s, w.s[i:end]
	for _, t := range tokensByStart[s[i]].before(at(s, i+1)) {
		if strings.HasPrefix(s[i:], t.prefix) {
			if end := t.end(s, i); end > 0 {
				return edit{i, end, "[redacted:" + t.kind + "]"}, true
			}
		}
	}
	switch {
	case (word == "u" || word == "user") && at(s, i-1) == '-':
		return loginOption(s, end)
	case len(word) < 3:
		return edit{}, false
	case at(s, end) == '.' || at(s, end) == ':' && isDigit(s[i]):
		if e, ok := markedToken(s, i, end); ok {
			return e, true
		}
	}
	switch {
	case word[:3] == "eyJ" && i >= w.noJWT:
		end, ok := jwtEnd(s, i)
		w.noJWT = end
		return edit{i, end, redactedJWT}, ok
	case strings.HasPrefix(word, encodedPEM) && isEncodedKey(s[i:]):
		return edit{i, skip(s, i, isBase64), redactedKey}, true
	case len(word) >= len("bearer") && oneOf(s[i]|0x20, "abps"), len(word) == 3 && at(s, end) == '=':
		return afterKeyword(s, i, end)
	}
	return edit{}, false
}

func afterKeyword(s string, i, end int) (edit, bool) {
	is := func(name string) bool { return end-i == len(name) && strings.EqualFold(s[i:end], name) }
	switch {
	case is("authorization"):
		return authorization(s, end)
	case is("bearer"):
		return bearer(s, end)
	case (is("password") || is("passwd") || is("pwd")) && oneOf(at(s, i-1), "?&"):
		return queryPassword(s, end)
	case is("secretaccesskey"):
		return awsSecret(s, end)
	case is("secret") && hasPrefixFold(s[end:], "_access_key"):
		return awsSecret(s, end+len("_access_key"))
	}
	return edit{}, false
}

// redactJSON redacts each key and value of a valid document by itself, so that
// an escape hides nothing and the document stays whole.
func (c *Cleaner) redactJSON(data rawjson.Value) []byte {
	patch := rawjson.Patch{Of: data}
	var st state // a key can be an array of its lines
	name := ""
	for i, token := range data.Tokens() {
		switch {
		case token.IsString():
			text := verbatim(token)
			if clean := c.redactValue(name, text, &st); clean != text {
				patch.Replace(i, token, clean)
			}
			// In a list of headers, the name is itself a value.
			if text != "value" {
				name = text
			}
		case len(token) >= MinSecret && len(c.findKnown(string(token), nil)) > 0: // only a number is that long
			patch.Replace(i, token, redactedSecret)
		}
	}
	return patch.Value()
}

// verbatim reads a string. Where it has no escape, bytes that are not UTF-8 stay, as a secret may hold them.
func verbatim(token rawjson.Value) string {
	if bytes.IndexByte(token, '\\') < 0 {
		return string(token[1 : len(token)-1])
	}
	return token.Text()
}

func (c *Cleaner) redactValue(name, text string, st *state) string {
	lead := ""
	if n := len(name); n <= maxSecretName && all(name, isDotted) && (namesSecret(name) || n >= 13 && mentions(name, "authorization")) {
		lead = name + `: "`
	}
	s := lead + text
	edits := c.secrets(s, st)
	st.find("\n", nil)
	if clean, ok := strings.CutPrefix(c.applyAndRescan(s, edits), lead); ok {
		return clean
	}
	return c.redact(text)
}
