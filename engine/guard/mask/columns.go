package mask

import "strings"

// secretColumns follows a table whose header has a secret's name, as in CSV or a database's output.
type secretColumns struct {
	separator byte
	// which has a bit for each such column, and is 0 outside a table.
	which uint64
}

// find reads the line of s that starts at i and ends s.
func (t *secretColumns) find(s string, i int, edits []edit) []edit {
	line := strings.TrimRight(s[i:], "\r")
	if t.which != 0 && strings.IndexByte(line, t.separator) < 0 && (line == "" || strings.Trim(line, "-+") != "") {
		t.which = 0
	}
	if t.which == 0 {
		*t = readHeader(line)
		return edits
	}
	for which := t.which; which != 0 && i < len(s); which >>= 1 {
		end := skip(s, i, func(b byte) bool { return b != t.separator })
		from := skip(s[:end], i, func(b byte) bool { return b == ' ' || b == '"' })
		if value := strings.TrimRight(s[from:end], " \"\r"); which&1 != 0 && all(value, inValue) && !strings.Contains(value, "(") && isGenerated(upTo(value, maxSample), false) {
			edits = append(edits, edit{from, from + len(value), redactedSecret})
		}
		i = end + 1
	}
	return edits
}

// readHeader finds the secrets' names in a line of nothing but names and separators.
func readHeader(line string) (t secretColumns) {
	inName := func(b byte) bool { return isSnake(b) || b == ' ' || b == '"' }
	t.separator = at(line, skip(line, 0, inName))
	// A list in code has a blank after each comma, or goes on in the next line.
	if !oneOf(t.separator, ",|\t") || !all(line, func(b byte) bool { return inName(b) || b == t.separator }) ||
		strings.Contains(line, ", ") || strings.HasSuffix(line, ",") || t.separator == '\t' && strings.Contains(line, " ") {
		return t
	}
	bit := uint64(1)
	for name := range strings.SplitSeq(line, string(t.separator)) {
		// A row of data can hold a word such as "token" too.
		if name = strings.Trim(name, ` "`); isDigit(at(name, 0)) || count(name, isDigit) > 2 {
			return secretColumns{}
		}
		if len(name) <= maxSecretName && all(name, isSnake) && namesSecret(name) && !isGenerated(name, false) {
			t.which |= bit
		}
		bit <<= 1
	}
	return t
}
