package mask

import (
	"strconv"
	"strings"
)

// An escape can cut a token, as Markdown's \_ does, or hide the marks round a
// value, as \u0022, %3D and &quot; do. So a line with one is read a second time, decoded.

// findEscaped adds the secrets that show only when a line's escapes are decoded.
func (c *Cleaner) findEscaped(s string, edits []edit) []edit {
	// Listing the escapes of a few lines at a time saves memory.
	const block = 16 << 10
	for start := 0; start < len(s); {
		_, end := linesAround(s, start, start+block)
		lines := s[start:end]
		for codes := escapes(lines); len(codes) > 0; {
			from, to := linesAround(lines, codes[0].start, codes[0].end)
			n := 1
			for n < len(codes) && codes[n].start < to {
				n++
			}
			own := shifted(codes[:n], -from)
			line := apply(lines[from:to], own)
			edits = append(edits, shifted(recolour(merged(findByShape(line, c.findKnown(line, nil))), own), start+from)...)
			codes = codes[n:]
		}
		start = end + 1
	}
	return edits
}

// escapes finds the escaped punctuation in s, as edits that decode it.
func escapes(s string) (codes []edit) {
	for _, mark := range []string{`\`, "%", "&"} {
		for i := indexFrom(s, mark, 0); i >= 0; {
			end, text := decode(s, i)
			if text != "" {
				codes = append(codes, edit{i, end, text})
			}
			i = indexFrom(s, mark, end)
		}
	}
	return merged(codes)
}

// decode reads the escape at i. If there is none, text is empty, and end is where to look on.
func decode(s string, i int) (end int, text string) {
	// Each layer of JSON adds backslashes.
	end = max(i+1, skip(s, i, func(b byte) bool { return b == '\\' }))
	digits := end
	switch {
	case s[i] == '&' && strings.HasPrefix(s[i:], "&quot;"):
		return i + len("&quot;"), `"`
	case s[i] == '\\' && oneOf(at(s, end), "_*"):
		return end + 1, s[end : end+1]
	case s[i] == '\\' && strings.HasPrefix(s[end:], "u00"):
		digits += len("u00")
	case s[i] != '%':
		return end, ""
	}
	if isHex(at(s, digits)) && isHex(at(s, digits+1)) {
		const decoded = ` "&'+/:=?@`
		b, _ := strconv.ParseUint(s[digits:digits+2], 16, 8) // two hex digits always parse
		if k := strings.IndexByte(decoded, byte(b)); k >= 0 {
			return digits + 2, decoded[k : k+1]
		}
	}
	return end, ""
}

// withoutOpenEscape cuts off what may be half an escape.
func withoutOpenEscape(s string) string {
	i := strings.LastIndexAny(s, `\%&`)
	// A progress bar ends in a percentage.
	if number := skipBack(s, i, isDigit); i < 0 || s[i:] == "%" && number < i && !isAlnum(at(s, number-1)) {
		return s
	}
	rest := s[i:]
	digits := strings.TrimPrefix(strings.TrimPrefix(rest, `\u00`), "%")
	if rest == upTo("&quot", len(rest)) || rest == upTo(`\u00`, len(rest)) || len(digits) == 1 && isHex(digits[0]) || digits == "" {
		return strings.TrimRight(s[:i], `\`)
	}
	return s
}
