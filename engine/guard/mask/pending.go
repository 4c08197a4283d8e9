package mask

import "strings"

// pending returns where an unfinished line ends in what may yet turn out to be
// a secret, or its length.
func (c *Cleaner) pending(line string, st state) int {
	line = withoutOpenCode(line)
	plain := withoutColours(line)
	whole := withoutOpenEscape(plain)
	codes := escapes(whole)
	first := min(c.pendingPlain(plain, st), codedOffset(c.pendingPlain(apply(whole, codes), st), codes))
	return min(colouredOffset(line, first), pendingToken(line))
}

func (c *Cleaner) pendingPlain(s string, st state) int {
	return min(c.known().pending(s), c.prints.Load().pending(s), pendingToken(s), pendingValue(s, st),
		pendingNamed(s), pendingQuoted(s), st.lines.pending(s))
}

// withoutOpenCode cuts off half a colour code.
func withoutOpenCode(line string) string {
	i := strings.LastIndexByte(line, esc)
	if i >= 0 && (i == len(line)-1 || oneOf(line[i+1], "[(") && all(line[i+2:], isParameter)) {
		return line[:i]
	}
	return line
}

// pendingToken finds the first word at the end of s that starts as a token does.
func pendingToken(s string) int {
	tail := skipBack(s, len(s), func(b byte) bool { return isEncoded(b) || b == '.' || b == ':' })
	// An escape that ends inside the tail starts just before it.
	for i := skipBack(s, tail, func(b byte) bool { return isDigit(b) || oneOf(b, `;[\%`) }); i < len(s); {
		if !isAlnum(s[i]) {
			i += max(1, escapeLen(s, i))
			continue
		}
		starts := func(prefix string) bool { return strings.HasPrefix(s[i:], upTo(prefix, len(s)-i)) }
		if starts("eyJ") || starts(encodedPEM) || mayBeMarked(s[i:]) {
			return i
		}
		for _, t := range tokensByStart[s[i]].formats {
			if starts(t.prefix) {
				return i
			}
		}
		i = skip(s, i, isAlnum)
	}
	return len(s)
}

// pendingValue holds back the last word if something before it announces a secret.
func pendingValue(s string, st state) int {
	word := skipBack(s, len(s), func(b byte) bool { return !isSpace(b) })
	st.find(s, nil)
	if st.key.linesLeft > 0 || mentions(s[max(0, word-maxAuthority):], "authorization", "bearer ", "secretaccesskey", "secret_access_key", "secret_id") ||
		mentions(s[word:], "password=", "passwd=", "pwd=") {
		return word
	}
	for _, mark := range []string{"://", `:\/\/`} {
		if i := strings.LastIndex(s[word:], mark); i >= 0 {
			authority := skip(s, word+i+1, func(b byte) bool { return b == '/' || b == '\\' })
			if colon := strings.IndexByte(s[authority:], ':'); colon >= 0 && all(s[authority:], inAuthority) {
				return authority + colon + 1
			}
			if name, _, _ := strings.Cut(s[authority:], "@"); all(name, isWord) && all(s[authority:], inAuthority) {
				return authority
			}
		}
	}
	// As in name:password@tcp(
	if _, rest, _ := strings.Cut(s[word:], ":"); isAlnum(at(rest, 0)) && all(rest, inValue) {
		return len(s) - len(rest)
	}
	return len(s)
}
