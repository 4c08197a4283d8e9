package mask

import (
	"encoding/base64"
	"strings"
)

// state is what earlier lines say about the next.
type state struct {
	key   keyState
	lines lineState
}

func (st *state) find(s string, edits []edit) []edit { return st.lines.find(s, st.key.find(s, edits)) }

// lineState finds the secrets that only an earlier line announces, and the lines
// of a private key whose start was not read.
type lineState struct {
	// data is one more than the indent of the "data:" that the line is under, as in
	// a Kubernetes secret, and entries that of the block's own entries.
	data, entries int
	// named is how many more lines may hold the value for a "name: DB_PASSWORD".
	named int
	// open is set after a secret's name that ends its line, and loose after a line of a key's body.
	open, loose bool
	// armoured is set between BEGIN and END, where the marker says what the lines are.
	armoured bool
	columns  secretColumns
}

func (l *lineState) find(s string, edits []edit) []edit {
	hasData := strings.Contains(s, dataMark)
	for start := 0; start < len(s); {
		end := indexFrom(s, "\n", start)
		if end < 0 {
			end = len(s)
		}
		text := start + marginOf(s[start:end])
		line := strings.TrimRight(s[text:end], " \r")
		if from, to, gone := l.line(line, text-start); from < to {
			edits = append(edits, edit{text + from, text + to, gone})
		}
		if hasData {
			edits = inlineData(s[:end], text, edits)
		}
		edits = l.columns.find(s[:end], text, edits)
		start = end + 1
	}
	return edits
}

// marginOf measures the indent of a line, with a line number or a diff's sign.
func marginOf(line string) int {
	number := skip(line, skip(line, 0, isBlank), isDigit)
	switch {
	case number > 0 && isDigit(line[number-1]) && oneOf(at(line, number), "\t:"):
		number++
	case number > 0 && strings.HasPrefix(line[number:], "→"):
		number += len("→")
	default:
		number = 0
	}
	return skip(line, number, func(b byte) bool { return isBlank(b) || b == '-' })
}

// line returns the secret in one line, if from is less than to.
func (l *lineState) line(line string, indent int) (from, to int, gone string) {
	named, open, loose := l.named, l.open, l.loose
	l.named, l.open, l.loose = max(0, named-1), endsInName(line), false
	if l.data > indent {
		l.data = 0
	}
	l.armoured = (l.armoured || opensArmour(line)) && !closesArmour(line)
	if body := strings.TrimPrefix(line, "+"); !l.armoured && all(line, isBase64) {
		if l.loose = isKeyLine(line) || isKeyLine(body); l.loose || loose && len(line) >= 4 && strings.HasSuffix(line, "=") {
			return 0, len(line), redactedKey
		}
	}
	if open {
		if from, to = valueAlone(line); from < to {
			return from, to, redactedSecret
		}
	}
	return l.entry(line, indent, named > 0)
}

// opensArmour recognises a PEM file's first line, or the tag round a certificate or signature in XML.
func opensArmour(line string) bool {
	return strings.Contains(line, "-BEGIN ") || strings.HasPrefix(line, "BEGIN ") && strings.HasSuffix(line, "--") ||
		at(line, 0) == '<' && (strings.Contains(line, "X509Certificate>") || strings.Contains(line, "SignatureValue>"))
}

func closesArmour(line string) bool {
	return strings.Contains(line, "-END ") || strings.HasPrefix(line, "END ") || strings.Contains(line, "</")
}

// splitEntry reads "key: value" or <key>value</key>. The value starts at from, which is 0 if the line is neither.
func splitEntry(line string) (key, value string, from int) {
	if end := skip(line, 1, isLetter); at(line, 0) == '<' && at(line, end) == '>' {
		value, _, _ = strings.Cut(line[end+1:], "<")
		return line[1:end], value, end + 1
	}
	colon := strings.IndexByte(upTo(line, 2*maxSecretName), ':')
	if colon < 0 {
		return "", "", 0
	}
	from = skip(line, colon+1, func(b byte) bool { return b == ' ' || isQuote(b) })
	return strings.Trim(line[:colon], `{"`), strings.TrimRight(line[from:], `"',}`), from
}

// entry returns the secret in a line that holds a key and its value.
func (l *lineState) entry(line string, indent int, named bool) (from, to int, gone string) {
	key, value, from := splitEntry(line)
	if from == 0 {
		l.named = 0
		return 0, 0, ""
	}
	switch {
	case key == "data" && line[0] != '<' && (value == "" || value == "{"):
		l.data, l.entries = indent+1, 0
	case value == "" || value == "{":
		// The value may be a field of what the name opens.
		if all(key, isDotted) && namesSecret(key) {
			l.named = 3
		}
	case listed(" name Name key Key ParameterKey OptionName ", key):
		if l.named = 0; len(value) <= maxSecretName && all(value, func(b byte) bool { return isDotted(b) || b == '/' }) && namesSecret(value) {
			l.named = 3
		}
	case named && listed(" value Value ParameterValue ", key) && all(value, inValue) && isGenerated(upTo(value, maxSample), true):
		return from, from + len(value), redactedSecret
	}
	if l.data > 0 && indent >= l.data && l.entries == 0 {
		l.entries = indent
	}
	if l.data > 0 && indent == l.entries && isEncodedEntry(key, value) {
		return from, from + len(value), redactedSecret
	}
	return 0, 0, ""
}

// isKeyLine recognises a whole line of a PEM or an OpenSSH key by its width.
func isKeyLine(line string) bool {
	return (len(line) == 64 || len(line) == 70) && 5*count(line, isUpper) >= len(line) && count(line, isLower) > 0 && count(line, isDigit) > 0
}

// isEncodedEntry reports whether a value is base64 of some text, or of generated bytes.
func isEncodedEntry(key, value string) bool {
	words := appendWords(nil, key)
	if len(value) < 4 || len(value)%4 != 0 || !all(value, isBase64) || len(words) == 0 || listed(" id cursor hash sha ", words[len(words)-1]) {
		return false
	}
	head := upTo(value, maxSample)
	plain, err := base64.StdEncoding.DecodeString(head)
	readable := all(string(plain), func(b byte) bool { return b >= ' ' && b < 0x7f || isSpace(b) })
	return err == nil && (readable && !all(head, isLower) || len(value) >= 24 && !all(head, isHex) && looksRandom(head))
}

const dataMark = `"data":{"`

// inlineData finds the entries of `"data":{"a":"…"}` on the line of s that starts at i.
func inlineData(s string, i int, edits []edit) []edit {
	for i = indexFrom(s, dataMark, i); i >= 0; i = indexFrom(s, dataMark, i) {
		for i += len(dataMark); ; {
			keyEnd := skip(s, i, isDotted)
			if !strings.HasPrefix(s[keyEnd:], `":"`) {
				break
			}
			start := keyEnd + len(`":"`)
			end := skip(s, start, isBase64)
			if isEncodedEntry(s[i:keyEnd], s[start:end]) && at(s, end) == '"' {
				edits = append(edits, edit{start, end, redactedSecret})
			}
			if i = end + placeholderLen(s[end:]); !strings.HasPrefix(s[i:], `","`) {
				break
			}
			i += len(`","`)
		}
	}
	return edits
}

// pending returns where an unfinished line ends in what this state may make a secret.
func (l lineState) pending(line string) int {
	text := marginOf(line)
	if l.columns.which != 0 || !l.armoured && len(line)-text <= 71 && all(line[text:], isBase64) {
		return text
	}
	if l.named > 0 || l.open || l.data > 0 || strings.Contains(line, dataMark) {
		return skipBack(line, len(line), inValue)
	}
	return len(line)
}
