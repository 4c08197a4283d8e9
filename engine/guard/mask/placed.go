package mask

import "strings"

// These values have no = or : after a secret's name. Each is known by where it
// stands, and goes only if it looks generated.

// maxCommand is how far back a program's name or a header's is looked for.
const maxCommand = 256

// placed looks for the value that the word from i to end announces, or is itself.
func (w *wordScanner) placed(i, end int) {
	s := w.s
	switch before, after := at(s, i-1), at(s, end); {
	case before == '-' && at(s, i-2) == ' ' && (s[i] == 'p' || s[i] == 'a'):
		w.add(i, shortOption)
	case isBlank(after) && end-i >= 2 && endsLikeName(s[i:end]):
		w.add(end, spacedValue)
	case after == '=' && (before == '?' || before == '&' || before == '-') && listed(" sig key Signature signature ", s[i:end]):
		w.add(end, signedQuery)
	case after == ':' && end-i == len("cookie") && strings.EqualFold(s[i:end], "cookie"):
		w.cookies(end)
	case end-i == len("tcp") && before == '@' && after == '(' && s[i:end] == "tcp":
		w.add(i-1, mysqlLogin)
	}
}

// endsLikeName is asked of most words, so it looks at two letters first.
func endsLikeName(word string) bool {
	n := len(word)
	ends := func(end string) bool { return n >= len(end) && strings.EqualFold(word[n-len(end):], end) }
	switch string([]byte{word[n-2] | 0x20, word[n-1] | 0x20}) {
	case "rd", "wd", "se":
		return ends("password") || ends("passwd") || ends("passphrase")
	case "et", "en", "ey":
		return ends("secret") || ends("token") || ends("key")
	case "ss", "pw", "th":
		return listed(" requirepass masterauth bindpw rootpw PASS PW ", word)
	case "ed":
		return ends("identified")
	}
	return false
}

// spacedValue finds the secret that only blanks or a table's bar part from the name that ends at i.
func spacedValue(s string, i int) (e edit, ok bool) {
	start := skip(upTo(s, i+maxGap), i, isBlank)
	for _, between := range []string{"|", "│", "BY", "by", "is"} {
		if strings.HasPrefix(s[start:], between) && isBlank(at(s, start+len(between))) {
			start = skip(upTo(s, start+maxGap), start+len(between), isBlank)
		}
	}
	quoted := at(s, start) == '"' || at(s, start) == '\''
	if quoted {
		start++
	}
	value := s[start:skip(upTo(s, start+maxSample), start, inValue)]
	floor := max(0, i-maxSecretName)
	from := floor + skipBack(s[floor:], i-floor, isWord)
	name := s[from:i]
	if len(value) < minNamed || oneOf(value[0], "-=:") || name == "PASS" || at(s, from-1) == '/' || !namesSecret(name) && !strings.EqualFold(name, "identified") {
		return e, false
	}
	// A branch or an image may be named for tokens, and a list has its hash beside it.
	if n := len(value); all(value, isHex) && (n == 12 || n == 40 || n == 64) && count(name, isLower) > 0 && !mentions(name, "pass") {
		return e, false
	}
	return valueAt(s, start, quoted, false, false)
}

// shortOption finds the password in `mysql -pVALUE` and the like, whose option's letter is at i.
func shortOption(s string, i int) (e edit, ok bool) {
	line := s[max(0, i-maxCommand):i]
	line = line[strings.LastIndexAny(line, "\n|;&")+1:]
	start := i + 1
	switch {
	case s[i] == 'p' && mentions(line, "mysql", "mariadb") && at(s, start) != ' ':
	case s[i] == 'p' && mentions(line, "sshpass", " login ", "mongo"), s[i] == 'a' && mentions(line, "redis-cli", "valkey-cli"):
		start = skip(upTo(s, start+1), start, isBlank)
	default:
		return e, false
	}
	if isQuote(at(s, start)) {
		return valueAt(s, start+1, true, false, false)
	}
	return valueAt(s, start, false, true, false)
}

// signedQuery finds the signature or key in an address, whose name ends at i.
func signedQuery(s string, i int) (e edit, ok bool) {
	const shortest = 20
	name := s[max(0, i-16):i]
	e, ok = valueAt(s, i+1, false, true, false)
	return e, ok && e.end-e.start >= shortest && (oneOf(at(name, skipBack(name, len(name), isLetter)-1), "?&") || mentions(name, "x-amz-signature", "x-goog-signature"))
}

// cookies finds the sessions in the header whose name ends at i.
func (w *wordScanner) cookies(i int) {
	s := w.s
	// It stops at the next header, so that a line of many is read once.
	for i++; i < len(s) && s[i] != '\n' && (s[i] != ':' || !strings.EqualFold(s[i-len("cookie"):i], "cookie")); i++ {
		if s[i] == '=' && mentions(s[skipBack(s, i, isWord):i], "sess", "sid") {
			w.add(i+1, func(s string, start int) (edit, bool) { return valueAt(s, start, false, true, false) })
		}
	}
}

// mysqlLogin finds the password in "name:password@tcp(", whose @ is at i.
func mysqlLogin(s string, i int) (e edit, ok bool) {
	floor := max(0, i-maxSample)
	login := s[floor+skipBack(s[floor:], i-floor, inValue) : i]
	_, password, found := strings.Cut(login, ":")
	return edit{i - len(password), i, redactedURL}, found && isGenerated(password, true)
}

// urlToken finds a token that stands for the user in the authority that starts at i.
func urlToken(s string, i int) (e edit, ok bool) {
	const shortest = 20
	end := skip(upTo(s, i+maxSample), i, isWord)
	if end-i < shortest || at(s, end) != '@' {
		return e, false
	}
	// Sentry's address is meant to be in a web page.
	host := s[end:skip(upTo(s, end+maxSample), end, inAuthority)]
	return edit{i, end, redactedURL}, isGenerated(s[i:end], false) && !mentions(host, "sentry")
}

// endsInName reports whether a line ends where a secret's value would start, as `password: |` and `<token>` do.
func endsInName(line string) bool {
	if line == "" || !oneOf(line[len(line)-1], ":=|>-") || len(line) > maxCommand {
		return false
	}
	line = strings.TrimSuffix(line, "</key>")
	end := skipBack(line, len(line), func(b byte) bool { return oneOf(b, ":=|>- \"'") })
	from := skipBack(line, end, isDotted)
	return at(line, from-1) != '/' && namesSecret(line[from:end])
}

// valueAlone returns the generated value that is all that a line holds, if from is less than to.
func valueAlone(line string) (from, to int) {
	value := strings.TrimPrefix(line, "<string>")
	quoted := len(value) < len(line) || isQuote(at(value, 0))
	value = strings.TrimLeft(value, `"'`)
	from = len(line) - len(value)
	value = strings.TrimRight(strings.TrimSuffix(value, "</string>"), `"',;`)
	if !all(value, inValue) || !quoted && strings.ContainsAny(value, "([<:") || !isGenerated(upTo(value, maxSample), quoted) {
		return 0, 0
	}
	return from, from + len(value)
}
