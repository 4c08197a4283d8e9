package mask

import (
	"slices"
	"strings"
)

const (
	redactedSecret = "[redacted:secret]"
	redactedKey    = "[redacted:private-key]"
	redactedURL    = "[redacted:url-password]"
	redactedHeader = "[redacted:authorization]"
	redactedJWT    = "[redacted:jwt]"
	unparseable    = "[removed:unparseable]"
	cardPrefix     = "card ****"
	hashDigits     = 6
)

// Placeholders returns what jig put into a text in place of something else,
// each once, in order.
func Placeholders(text string) (found []string) {
	seen := map[string]bool{}
	for i := 0; i < len(text); i++ {
		start := i
		switch text[i] {
		case '[':
		case '#':
			start = skipBack(text, i, isLower)
		case '*':
			start = max(0, i-len("card "))
		default:
			continue
		}
		// Such as docs/user#facade, which is a link.
		if before := at(text, start-1); text[i] != '[' && (isAlnum(before) && at(text, start-3) != '%' || oneOf(before, "./-_")) {
			continue
		}
		if p := text[start : start+placeholderLen(text[start:])]; p != "" && !seen[p] {
			seen[p] = true
			found = append(found, p)
		}
	}
	return found
}

// placeholderLen measures the placeholder that s starts with, if any.
func placeholderLen(s string) int {
	if s = upTo(s, 32); at(s, 0) == '[' {
		name, _, closed := strings.Cut(s[1:], "]")
		verb, what, _ := strings.Cut(name, ":")
		if closed && (verb == "redacted" && isSecretKind(what) || verb == "removed" && listed(removedKinds, what)) {
			return len(name) + 2
		}
		return 0
	}
	if strings.HasPrefix(s, cardPrefix) {
		if end := len(cardPrefix) + 4; skip(s, len(cardPrefix), isDigit) == end {
			return end
		}
		return 0
	}
	mark := skip(s, 0, isLower)
	end := mark + 1 + hashDigits
	if at(s, mark) != '#' || skip(s, mark+1, isAlnum) != end || !listed(hashedKinds, s[:mark]) ||
		!all(s[mark+1:end], func(b byte) bool { return isHex(b) && !isUpper(b) }) {
		return 0
	}
	if s[:mark] == "phone" && at(s, end) == '-' && skip(s, end+1, isDigit) == end+5 {
		end += 5
	}
	return end
}

const (
	hashedKinds  = " email name user ip phone personal "
	removedKinds = " address geo birth-date government-id bank-id card-code health credential unparseable "
)

func isSecretKind(name string) bool {
	return listed(" secret private-key url-password authorization jwt terraform telegram ", name) ||
		slices.ContainsFunc(tokens[:], func(t token) bool { return t.kind == name })
}

// insidePlaceholder reports whether s[start:end] is a part of a placeholder in brackets.
func insidePlaceholder(s string, start, end int) bool {
	from := max(0, start-24)
	open := strings.LastIndexByte(s[from:start+1], '[')
	return open >= 0 && from+open+placeholderLen(s[from+open:]) >= end
}
