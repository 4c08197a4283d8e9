package mask

import "strings"

// keyState follows a private key from line to line. The lines that mark a key
// stay, and each line of its body becomes a placeholder. So a line never waits
// for the next, and a marker with no body after it is just text.
type keyState struct {
	// linesLeft is how many more lines may pass without any body before the key is over.
	linesLeft int
	// body is set once some of the body was seen; diff, when lines start with a +.
	body, diff bool
}

const (
	// Armour headers and a blank line can stand between a marker and the body.
	linesBeforeBody = 6
	// Another process can write a line into the middle.
	linesInsideBody = 3
	longBody        = 32
)

// find adds the bodies of the keys in s to edits.
func (k *keyState) find(s string, edits []edit) []edit {
	for i := 0; i < len(s); {
		if k.linesLeft == 0 {
			if i = k.nextMarker(s, i); i < 0 {
				break
			}
			continue
		}
		switch b := s[i]; {
		case b == '\n':
			k.linesLeft--
			i++
		case strings.HasPrefix(s[i:], redactedKey):
			k.body, k.linesLeft = true, linesInsideBody
			i += len(redactedKey)
		case b == '-' && (strings.HasPrefix(s[i:], "--END ") || strings.HasPrefix(s[i:], "-- END ")):
			k.linesLeft = 0
		case b == '-' && strings.HasPrefix(s[i:], "--BEGIN "):
			k.linesLeft = 0
		case isBase64(b):
			i, edits = k.run(s, i, edits)
		default:
			i += max(1, escapeLen(s, i))
		}
	}
	if k.linesLeft == 0 {
		*k = keyState{}
	}
	return edits
}

// nextMarker starts the next key, and returns where its marker ends, or -1.
func (k *keyState) nextMarker(s string, from int) int {
	for i := from; ; i++ {
		// Both spellings start with a P, which is rare enough to search for.
		if i = indexFrom(s, "P", i); i < 0 {
			return -1
		}
		if strings.HasPrefix(s[i:], "Private-Lines: ") && isDigit(at(s, i+15)) {
			*k = keyState{linesLeft: 2}
			return i + 15
		}
		if !strings.HasPrefix(s[i:], "PRIVATE KEY") {
			continue
		}
		label := max(0, i-32)
		label += skipBack(s[label:i], i-label, func(b byte) bool { return isCapital(b) || b == ' ' })
		if at(s, label-1) == '-' && strings.HasPrefix(strings.TrimLeft(s[label:i], " "), "BEGIN ") {
			*k = keyState{linesLeft: linesBeforeBody, diff: label >= 6 && s[label-6] == '+'}
			return i + len("PRIVATE KEY")
		}
	}
}

// run judges the run of base64 at start, and returns its end.
func (k *keyState) run(s string, start int, edits []edit) (int, []edit) {
	if before := at(s, start-1); k.diff && s[start] == '+' && (before == '\n' || before == 0) {
		start++
	}
	end := skip(s, start, isBase64)
	for n := escapedBase64(s[end:]); n > 0; n = escapedBase64(s[end:]) {
		end = skip(s, end+n, isBase64)
	}
	if k.isBody(s[start:end], s[end:]) {
		k.body, k.linesLeft = true, linesInsideBody
		edits = append(edits, edit{start, end, redactedKey})
	}
	return end, edits
}

// escapedBase64 measures the escape that some JSON writers use for /, + or =.
func escapedBase64(s string) int {
	switch {
	case strings.HasPrefix(s, `\/`):
		return 2
	case hasPrefixFold(s, `\u002b`), hasPrefixFold(s, `\u003d`):
		return 6
	}
	return 0
}

func (k *keyState) isBody(run, after string) bool {
	if len(run) >= longBody {
		// A path before grep's colon, or a long name in code, is none.
		upper, name, path := count(run, isUpper), all(run, isLetter), strings.Contains(run, "/")
		if oneOf(at(after, 0), ":(_") && (name || path) {
			return false
		}
		return 4*upper >= len(run) || 8*upper >= len(run) && !name || len(run) >= 60 && !path
	}
	// The last line is short, and nothing follows it but the end of a string.
	rest := strings.TrimLeft(upTo(after, 16), " \"'`,;+)$")
	last := rest == "" || oneOf(rest[0], "\r\n\\-")
	padded := len(run)%4 == 0 && (strings.HasSuffix(run, "=") || count(run, isUpper) > 0)
	return k.body && k.linesLeft >= linesInsideBody-1 && last && len(run) >= 4 && (padded || looksRandom(run))
}
