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
	case before == '-' && at(s, i-2) == ' ':
		w.add(i, func(s string, i int) (edit, bool) { return commandOption(s, i-1, i+1) })
		if isBlank(after) && end-i >= 2 && endsLikeName(s[i:end]) {
			w.add(end, spacedValue)
		}
	case before == '_' && (s[i:end] == "id" || s[i:end] == "ID"):
		w.add(end, vaultSecretID)
	case !isBlank(after) && (s[i:end] == "value" || s[i:end] == "Value"):
		w.add(end, valueBeforeName)
	case before == '_' && (s[i:end] == "KEY" || s[i:end] == "SALT") && !isBlank(after):
		w.add(end, wordPressKey)
	case isBlank(after) && end-i >= 2 && endsLikeName(s[i:end]):
		w.add(end, spacedValue)
	case after == '=' && (before == '?' || before == '&' || before == '-') && listed(" sig key Signature signature ", s[i:end]):
		w.add(end, signedQuery)
	case after == ':' && end-i == len("cookie") && strings.EqualFold(s[i:end], "cookie"):
		w.cookies(end)
	case end-i == len("tcp") && before == '@' && after == '(' && s[i:end] == "tcp":
		w.add(i-1, mysqlLogin)
	case before == ':' && after == ':' && strings.HasSuffix(s[:i], "jdbc:oracle:"):
		w.add(end+1, oracleLogin)
	}
}

// successor finds the value that takes a secret's place, as in a plan's `"old" -> "new"`, whose arrow ends at i.
func (w *wordScanner) successor(s string, i int) (e edit, ok bool) {
	const arrow = `" -> "`
	if n := len(w.named); n == 0 || w.named[n-1].end != i-len(`" -`) || !strings.HasPrefix(s[w.named[n-1].end:], arrow) {
		return e, false
	}
	return valueAt(s, i+len(`> "`), true, false, false)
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
		return listed(" requirepass masterauth bindpw rootpw storepass keypass PASS PW ", word)
	case "ed":
		return ends("identified")
	}
	return false
}

// spacedValue finds the secret that only blanks or a table's bar part from the name that ends at i.
func spacedValue(s string, i int) (e edit, ok bool) {
	start := skip(upTo(s, i+maxGap), i, isBlank)
	for _, between := range []string{"|", "│", "BY", "by", "is", "||", "??"} {
		if strings.HasPrefix(s[start:], between) && isBlank(at(s, start+len(between))) {
			start = skip(upTo(s, start+maxGap), start+len(between), isBlank)
		}
	}
	// As in "password for ann: …".
	if rest := upTo(s[start:], maxGap); strings.HasSuffix(s[:i], "assword") && (strings.HasPrefix(rest, "for ") || strings.HasPrefix(rest, "generated for ")) {
		line, _, _ := strings.Cut(rest, "\n")
		if colon := strings.Index(line, ": "); colon >= 0 {
			return valueAt(s, start+colon+len(": "), false, false, true)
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

// secretOptions take a secret only in these commands.
var secretOptions = [...]struct {
	option   string
	commands []string
}{
	{"-p", []string{"mysql", "mariadb", "sshpass", " login ", "mongo"}}, {"-a", []string{"redis-cli", "valkey-cli"}},
	{"-w", []string{"ldap"}}, {"-P", []string{"sqlcmd"}},
	{"-b", []string{"secret set"}}, {"--body", []string{"secret set"}}, {"--value", []string{"secret set"}},
}

// commandOption finds the secret after the option from i to end, as in `mysql -pVALUE`.
func commandOption(s string, i, end int) (e edit, ok bool) {
	for _, o := range secretOptions {
		if o.option != s[i:end] {
			continue
		}
		line := s[max(0, i-maxCommand):i]
		line = line[strings.LastIndexAny(line, "\n|;&")+1:]
		start := skip(upTo(s, end+1), end, isBlank)
		// After a blank, MySQL reads a database's name.
		if !mentions(line, o.commands...) || start > end && mentions(line, "mysql", "mariadb") && !mentions(line, "sshpass", "secret set") {
			break
		}
		if isQuote(at(s, start)) {
			return valueAt(s, start+1, true, false, false)
		}
		return valueAt(s, start, false, true, false)
	}
	return e, false
}

// vaultSecretID finds the UUID after a secret_id that ends at i. Elsewhere that holds a secret's name.
func vaultSecretID(s string, i int) (e edit, ok bool) {
	if !strings.EqualFold(s[max(0, i-len("secret_id")):i], "secret_id") {
		return e, false
	}
	start := skip(upTo(s, i+maxGap), i, func(b byte) bool { return oneOf(b, " \t\"'\\:=") })
	id := s[start:skip(upTo(s, start+37), start, isWord)]
	return edit{start, start + len(id), redactedSecret}, len(id) == 36 && count(id, isHex) == 32 && isGenerated(id, true)
}

// quotedAfter returns where the value in quotes or tags starts whose name ends at i, or -1.
func quotedAfter(s string, i int) int {
	mark := skip(upTo(s, i+2), i, func(b byte) bool { return isQuote(b) || b == '\\' })
	quote := skip(upTo(s, mark+maxGap), mark+1, func(b byte) bool { return isBlank(b) || b == '\\' })
	switch {
	case at(s, i) == '>':
		return i + 1
	case oneOf(at(s, mark), "=:,") && isQuote(at(s, quote)):
		return quote + 1
	}
	return -1
}

// valueBeforeName finds the secret in `value="…" key="ApiKey"` and the like, whose first word ends at i.
func valueBeforeName(s string, i int) (e edit, ok bool) {
	start := quotedAfter(s, i)
	if start < 0 {
		return e, false
	}
	s = upTo(s, i+maxCommand)
	end := skip(s, start, func(b byte) bool { return inValue(b) && b != '<' })
	field := strings.TrimLeft(strings.TrimPrefix(s[end:], "</value>"), ` ,"'\<`)
	word := skip(field, 0, isLetter)
	from := quotedAfter(field, word)
	ok = from >= 0 && listed(" name Name key Key ", field[:word]) && isGenerated(upTo(s[start:end], maxSample), true) &&
		namesSecret(field[from:skip(field, from, isDotted)])
	return edit{start, end, redactedSecret}, ok
}

// wordPressKey finds a key or salt whose name ends at i. It is 64 characters of any kind, so a blank does not end it.
func wordPressKey(s string, i int) (e edit, ok bool) {
	const length = 64
	start := quotedAfter(s, i)
	if start < 0 || at(s, start+length) != s[start-1] {
		return e, false
	}
	value := s[start : start+length]
	signs := length - count(value, isAlnum)
	return edit{start, start + length, redactedSecret}, signs >= 8 && count(value, isBlank) < 6 && count(value, isUpper) >= 6 &&
		!strings.ContainsAny(value, "'\"\\\r\n") && !strings.Contains(value, "[redacted:") && isGenerated(only(value, isAlnum), false)
}

// pendingQuoted returns where an unfinished line has a value that what follows it may show to be a secret.
func pendingQuoted(s string) int {
	for i := max(0, len(s)-maxCommand); i < len(s); i++ {
		if name := s[:i]; strings.HasSuffix(name, "alue") || strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_SALT") {
			if start := quotedAfter(s, i); start >= 0 {
				return start
			}
		}
	}
	return len(s)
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

// oracleLogin finds the password in the "name/password@" that starts at i.
func oracleLogin(s string, i int) (e edit, ok bool) {
	login, _, found := strings.Cut(s[i:skip(upTo(s, i+maxSample), i, inValue)], "@")
	_, password, _ := strings.Cut(login, "/")
	return edit{i + len(login) - len(password), i + len(login), redactedURL}, found && isGenerated(password, true)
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
