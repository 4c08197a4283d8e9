package mask

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
)

// MinSecret is the length of the shortest known value that is redacted. A
// shorter one would match ordinary text.
const MinSecret = 6

// minPiece is the least of a secret that counts as it, where a line break parts it from the rest.
const minPiece = 8

// known holds every spelling of the secrets that jig was told. None has a line
// break, so that a line can be cleaned without waiting for the next.
type known struct {
	plain, encoded []string
	// starts has a bit for the first four bytes of each form, so that a text is read once however many there are.
	starts  [1 << 10]uint64
	byStart map[string][]string
}

func startBit(s string) uint32 {
	_ = s[3]
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) * 0x9e3779b1 >> 16
}

func newKnown(secrets []string) *known {
	k := &known{byStart: map[string][]string{}}
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); len(secret) < MinSecret {
			continue
		}
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if line == secret || len(line) >= minPiece && !strings.HasPrefix(line, "-----") {
				k.plain = append(k.plain, line)
			}
		}
		query, quoted := url.QueryEscape(secret), quote(secret)
		escaped, component := quoted[1:len(quoted)-1], strings.ReplaceAll(query, "+", "%20")
		k.plain = append(k.plain, escaped, strings.ReplaceAll(escaped, "/", `\/`), asciiJSON(escaped, ""), asciiJSON(escaped, "<>&"),
			query, lowerEscapes(query), component, lowerEscapes(component), url.PathEscape(secret), url.User(secret).String(),
			strings.ReplaceAll(component, "%2F", "/"),                                                          // as Python writes it
			strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(component)) // and JavaScript
		digits := hex.EncodeToString([]byte(secret))
		k.encoded = append(k.encoded, digits, strings.ToUpper(digits))
		k.encoded = append(k.encoded, base64Forms(secret, base64.RawStdEncoding)...)
		k.encoded = append(k.encoded, base64Forms(secret, base64.RawURLEncoding)...)
	}
	slices.Sort(k.plain)
	slices.Sort(k.encoded)
	k.plain, k.encoded = slices.Compact(k.plain), slices.Compact(k.encoded)
	for _, form := range k.forms() {
		bit := startBit(form)
		k.starts[bit/64] |= 1 << (bit % 64)
		k.byStart[form[:4]] = append(k.byStart[form[:4]], form)
	}
	return k
}

func (k *known) forms() []string { return slices.Concat(k.plain, k.encoded) }

// base64Forms returns, for each alignment, the characters that the secret alone decides.
func base64Forms(secret string, encoding *base64.Encoding) (forms []string) {
	for lead := range 3 {
		text := encoding.EncodeToString(append(make([]byte, lead), secret...))
		forms = append(forms, text[(lead*8+5)/6:(lead+len(secret))*8/6])
	}
	return forms
}

func lowerEscapes(s string) string {
	out := []byte(s)
	for i := range len(s) {
		if s[i] == '%' {
			copy(out[i:], strings.ToLower(s[i:i+3]))
		}
	}
	return string(out)
}

func (k *known) find(s string, edits []edit) []edit {
	if len(k.byStart) == 0 {
		return edits
	}
	for i := 0; i+MinSecret <= len(s); i++ {
		if bit := startBit(s[i:]); k.starts[bit/64]&(1<<(bit%64)) != 0 {
			if end := k.match(s, i); end > 0 {
				edits = append(edits, edit{i, end, redactedSecret})
			}
		}
	}
	start := 0
	for line := range strings.Lines(s) {
		if text := strings.TrimRight(line, "\r\n"); len(text) >= minPiece && all(text, isEncoded) && k.wrapped(text) {
			edits = append(edits, edit{start, start + len(text), redactedSecret})
		}
		start += len(line)
	}
	return edits
}

// match returns the end of the longest form at i, or 0.
func (k *known) match(s string, i int) (end int) {
	for _, form := range k.byStart[s[i:i+4]] {
		if !strings.HasPrefix(s[i:], form) || insidePlaceholder(s, i, i+len(form)) {
			continue
		}
		end = max(end, i+len(form))
		if _, encoded := slices.BinarySearch(k.encoded, form); encoded {
			end = max(end, withPadding(s, i+len(form)))
		}
	}
	return end
}

func isEncoded(b byte) bool { return isBase64(b) || isWord(b) }

// withPadding takes in the end of a base64 text, which holds the secret's last bits.
func withPadding(s string, end int) int {
	for n := range 3 {
		if at(s, end+n) == '=' {
			return skip(upTo(s, end+n+2), end+n, func(b byte) bool { return b == '=' })
		}
		if !isEncoded(at(s, end+n)) {
			return end + n
		}
	}
	return end
}

// wrapped reports whether a line of base64 or hex has a piece of a secret that
// goes on past the line's edge, as base64(1) and xxd(1) write it.
func (k *known) wrapped(line string) bool {
	head := line[:minPiece]
	for _, form := range k.encoded {
		for i := indexFrom(form, head, 1); i >= 0; i = indexFrom(form, head, i+1) {
			if strings.HasPrefix(line, upTo(form[i:], len(line))) {
				return true
			}
		}
		if i := unfinished(line, form); len(line)-i >= minPiece {
			return true
		}
	}
	return false
}

// pending returns where s ends in what more bytes could make a secret, or len(s).
func (k *known) pending(s string) int {
	if len(k.encoded) > 0 && all(s, isEncoded) && count(s, isAlnum) > 0 {
		return 0
	}
	first := len(s)
	for _, form := range k.forms() {
		first = min(first, unfinished(s, form))
	}
	return first
}

// unfinished returns where s ends in the start of form, or len(s).
func unfinished(s, form string) int {
	for i := indexFrom(s, form[:1], max(0, len(s)-len(form)+1)); i >= 0; i = indexFrom(s, form[:1], i+1) {
		if strings.HasPrefix(form, s[i:]) {
			return i
		}
	}
	return len(s)
}

func indexFrom(s, part string, from int) int {
	if i := strings.Index(s[from:], part); i >= 0 {
		return from + i
	}
	return -1
}
