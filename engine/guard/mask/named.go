package mask

import (
	"slices"
	"strings"
)

// A value with no form of its own is a secret when two things hold: its name
// says so, and it looks generated. Source code has the names everywhere, and
// logs have the values, so neither is enough.

const (
	minNamed = 8
	// maxSample is how much of a value is judged, which keeps the scan linear.
	maxSample     = 96
	maxSecretName = 64
	// maxGap is how far a value may stand from its name, as in aligned columns.
	maxGap = 64

	// keyOwners make a key a secret one. A bare key is mostly a map's.
	keyOwners = " api access secret private priv signing encryption encrypt master license licence client app application auth account" +
		" service admin session write deploy subscription hmac jwt aes shared storage functions consumer ingest server webhook" +
		" preshared unseal recovery certificate "
	// describers end a name that is about a secret, and does not hold one.
	describers = " name names id ids uuid file filename path dir url uri type kind hash hashed digest sha checksum fingerprint thumbprint ref arn" +
		" prefix suffix header field regex regexp pattern format length len count version endpoint address addr at time date user username" +
		" email host domain label hint error message method mode scope class selector identifier stdin" +
		" region provider bucket algorithm issuer audience ttl expiry lifetime "
	// publicWords anywhere in a name say that its value may be shown.
	publicWords = " public publishable pub page next continuation cursor sync idempotency cancellation hashed encrypted "
)

// assignment returns where the value starts that the mark at i gives a secret's name, or -1.
// quoted is set if the value is in quotes, and bare if it follows an = with no space, as in a .env file.
func assignment(s string, i int) (start int, quoted, bare bool) {
	start = afterLeadIn(s, skip(upTo(s, i+maxGap), i+1, func(b byte) bool { return isBlank(b) || isQuote(b) || oneOf(b, `=>\`) }))
	if at(s, start-1) == '\\' && start < len(s) { // an escape such as \n, and no quote's
		return -1, false, false
	}
	quoted, bare = isQuote(at(s, start-1)), start == i+1 && s[i] == '='
	if (s[i] == ',' || s[i] == '(') && !quoted || s[i] == ',' && !isQuote(at(s, i-1)) || start < len(s) && !inValue(s[start]) {
		return -1, false, false
	}
	if !followsSecretName(s, i) && !endsSecretTag(s, i) {
		return -1, false, false
	}
	return start, quoted, bare
}

// followsSecretName reports whether a secret's name stands before the mark at i.
func followsSecretName(s string, i int) bool {
	end := i
	for range 2 {
		end = skipBack(s, end, func(b byte) bool { return isBlank(b) || isQuote(b) || oneOf(b, `\]?`) })
		floor := max(0, end-maxSecretName)
		from := floor + skipBack(s[floor:], end-floor, isDotted)
		if s[i] == ':' && strings.EqualFold(s[from:end], "key") && at(s, from-1) == ' ' { // as in "API key:"
			from = floor + skipBack(s[floor:], max(0, from-1-floor), isLetter)
		}
		if !isLink(s, from, end, s[i]) {
			return namesValue(s, from, end, s[i])
		}
		if end = skipBack(s, from, func(b byte) bool { return isBlank(b) || isQuote(b) || oneOf(b, `:,\`) }); strings.HasSuffix(s[:end], "</name><") {
			end -= len("</name><")
		}
	}
	return false
}

// isLink recognises a word between a name and its mark, as in `apiKey: string =`, `name="token" value=` or "Unseal Key 1:".
func isLink(s string, from, end int, mark byte) bool {
	switch word := s[from:end]; word {
	case "value", "--value", "string", "str":
		return true
	default:
		return mark == ':' && (word == "is" || len(word) == 1 && isDigit(word[0]) && at(s, from-1) == ' ')
	}
}

// namesValue reports whether s[from:end] is a secret's name where it stands.
func namesValue(s string, from, end int, mark byte) bool {
	name, before := s[from:end], at(s, from-1)
	if !namesSecret(name) && (before != '\\' || !oneOf(at(name, 0), "nrt") || !namesSecret(name[1:])) {
		return false
	}
	// The end of a path or of a placeholder, a closing tag, a Maven group and a README's badge name nothing.
	group, _, _ := strings.Cut(name, ".")
	isGroup := mark == ':' && isLower(at(s, end+1)) && listed(" com org io ", group)
	return !insidePlaceholder(s, from, end) && (mark != '>' || before != '/') && (mark != '(' || isSetter(name)) &&
		!strings.HasSuffix(name, ".json") && !isGroup && !strings.HasSuffix(s[:from], "badge.svg?")
}

// isSetter recognises a call such as db.setPassword or apiKey.set.
func isSetter(name string) bool {
	method := name[strings.LastIndexByte(name, '.')+1:]
	return method == "set" || mentions(method, "set", "with") && namesSecret(method)
}

// endsSecretTag reports whether i ends a tag that has a secret's name and attributes, as <password type="plain"> does.
func endsSecretTag(s string, i int) bool {
	if s[i] != '>' || !isQuote(at(s, i-1)) {
		return false
	}
	tag := s[max(0, i-maxCommand):i]
	open := strings.LastIndexAny(tag, "<>\n")
	name, _, _ := strings.Cut(tag[open+1:], " ")
	return at(tag, open) == '<' && len(name) <= maxSecretName && namesSecret(name)
}

// afterLeadIn steps over what a language puts between a mark and its value: b'…', CDATA, ODBC's brace, Markdown's bold, or a YAML anchor.
func afterLeadIn(s string, i int) int {
	switch b := at(s, i); {
	case (b == 'b' || b == 'r' || b == 'N') && isQuote(at(s, i+1)):
		return i + 2
	case b == '<' && strings.HasPrefix(s[i:], "<![CDATA["):
		return i + len("<![CDATA[")
	case b == '{' && strings.EqualFold(s[max(0, i-len(";pwd=")):i], ";pwd="):
		return i + 1
	case b == '*' && strings.HasPrefix(s[i:], "** "):
		return skip(upTo(s, i+4), i+3, isQuote)
	case b == '&' && at(s, i-1) == ' ':
		if end := skip(upTo(s, i+maxGap), i+1, isWord); end > i+1 && at(s, end) == ' ' {
			return skip(upTo(s, end+2), end+1, isQuote)
		}
	}
	return i
}

func inValue(b byte) bool { return inValues[b] }

// namedValue finds the secret that the mark at i gives a name.
func namedValue(s string, i int) (e edit, ok bool) {
	// Most values are short, and that is quicker to see than what their name means.
	first := afterLeadIn(s, skip(upTo(s, i+maxGap), i+1, func(b byte) bool { return !inValue(b) && b != '\n' || b == '=' || b == '>' }))
	if skip(upTo(s, first+minNamed), first, inValue) < first+minNamed {
		return e, false
	}
	start, quoted, bare := assignment(s, i)
	if start < 0 {
		return e, false
	}
	return valueAt(s, start, quoted, bare, bare && setsVariable(s, i))
}

// setsVariable reports whether only a variable's name, perhaps exported or in a diff, precedes i on its line.
func setsVariable(s string, i int) bool {
	floor := max(0, i-maxSecretName)
	from := floor + skipBack(s[floor:], i-floor, func(b byte) bool { return isCapital(b) || b == '_' })
	before := at(s, from-1)
	return from < i && (from == 0 || before == '\n' || before == '\t' || strings.HasSuffix(s[:from], "export ") ||
		oneOf(before, "+-") && (from == 1 || s[from-2] == '\n'))
}

// valueAt judges the value at start. With whole, no punctuation ends it.
func valueAt(s string, start int, quoted, bare, whole bool) (e edit, ok bool) {
	in := func(b byte) bool { return inValue(b) && (quoted || whole || !oneOf(b, ",;&<>()[]{}")) }
	end := skip(upTo(s, start+maxSample), start, in)
	sample := strings.TrimRight(s[start:end], ".")
	isCode := oneOf(at(s, end), "([<") && at(s, end+1) != '/' || !whole && strings.ContainsAny(sample, "*?|")
	if isCode && !quoted || !isGenerated(sample, quoted || bare) {
		return e, false
	}
	return edit{start, skipBack(s, skip(s, end, in), func(b byte) bool { return b == '.' }), redactedSecret}, true
}

// namesSecret reports whether a name such as DB_PASSWORD, secret_key_base or x-api-key holds a secret.
func namesSecret(name string) bool {
	if len(name) < 2 {
		return false
	}
	var buffer [12]string
	words := appendWords(buffer[:0], name)
	secret := false
	for i, word := range words {
		switch word {
		case "passwd", "pwd", "pass", "pw", "passphrase", "credential", "credentials", "creds", "auth", "pat", "dsn", "psk",
			"dbpass", "sshpass", "pgpass", "rootpw", "bindpw", "requirepass", "masterauth", "storepass", "keypass":
			secret = true
		case "key":
			// A variable such as STRIPE_KEY needs no more.
			secret = secret || i > 0 && (listed(keyOwners, words[i-1]) || count(name, isLower) == 0)
		case "salt":
			// A setting such as AUTH_SALT is a key. The salt that is stored beside a hash is not.
			secret = i > 0 && count(name, isLower) == 0 || secret && i < len(words)-1
		default:
			owner, isKey := strings.CutSuffix(word, "key")
			secret = secret || strings.HasSuffix(word, "password") || strings.HasSuffix(word, "secret") || strings.HasSuffix(word, "token") ||
				isKey && (strings.HasSuffix(owner, "api") || listed(keyOwners, owner))
		}
	}
	return secret && !listed(describers, words[len(words)-1]) && !slices.ContainsFunc(words, func(word string) bool { return listed(publicWords, word) })
}

// appendWords splits a name at punctuation, digits and capitals, into lower case.
func appendWords(words []string, name string) []string {
	for i := 0; i < len(name); {
		if !isLetter(name[i]) {
			i++
			continue
		}
		end := skip(name, i, isUpper)
		if end-i > 1 && isLower(at(name, end)) {
			end-- // the last capital of APIKey starts a word
		} else if end-i <= 1 {
			end = skip(name, end, isLower)
		}
		words, i = append(words, strings.ToLower(name[i:end])), end
	}
	return words
}

// followers has, for each letter, those that commonly follow it in English and in code.
var followers = [26]string{
	"bcdfgiklmnprstuvy", "aeijlouy", "acehiklortu", "adeilorsuy", "acdefgilmnpqrstvwxy", "aefilorstu", "ehinorsu", "aeiot", "abcdefglmnoprstvz",
	"os", "aeis", "adeilostuy", "abeimopsu", "acdefgiklnostuvy", "abcdefgiklmnoprstuvw", "aeiloprstu", "u", "acdefgikmnorstuvy", "acehiklopstuy",
	"acehiloprstuwy", "abcegilmnprst", "aei", "aehior", "ipt", "lmpst", "e",
}

// isGenerated reports whether a value is a literal that nobody would make of
// words. Unless literal is set it may be a name in code, and must look more so.
func isGenerated(value string, literal bool) bool {
	if len(value) < minNamed || isStandIn(value) {
		return false
	}
	odd, pairs := 0, 0
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		switch {
		case oneOf(a, "._-/:") || oneOf(b, "._-/:=") || !isAlnum(a) && !isAlnum(b):
			continue
		case !isAlnum(a) || !isAlnum(b):
			odd++
		case isDigit(a) && isDigit(b):
			odd++
		case isDigit(a) != isDigit(b):
			odd += 2
		case isLower(a) && isUpper(b):
			odd++
			fallthrough
		default:
			if !oneOf(b|0x20, followers[a|0x20-'a']) {
				odd += 2 - count(value[i:i+1], isUpper)*count(value[i-1:i], isLower)
			}
		}
		pairs++
	}
	// Each odd pair counts two, and random text has more odd pairs than even ones.
	percent := 30
	if !literal || mentions(value, "token", "secret", "pass", "test", "key", "user") {
		percent = 42
	}
	if len(value) < 16 && all(value, isLetter) || strings.Contains(value, "_") && all(value, func(b byte) bool { return isLower(b) || b == '_' }) {
		percent = 60
	}
	return pairs >= minNamed-2 && 50*odd >= percent*pairs && (literal || len(value) >= 12)
}

// isStandIn recognises what stands where a secret would: a reference, a path, a hash, a number or a sample.
func isStandIn(value string) bool {
	scheme, _, _ := strings.Cut(strings.Replace(value, "-", ":", 1), ":")
	switch {
	case isReference(value), isFiller(value), count(value, isLetter) == 0, count(value, isAlnum)*3 < len(value)*2:
		return true
	case strings.Trim(value, value[:1]) == "", placeholderLen(value) > 0, strings.HasPrefix(value, "0x") && len(value) < 20:
		return true
	case strings.Contains(value, ".") && longestRun(value) < 20 && count(value, isDigit) < 3:
		return true // a member in code, or a file
	case isDigit(value[0]) && strings.Contains(upTo(value, 5), ".") && all(value[:strings.IndexByte(value, '.')], isParameter) && longestRun(value) < 12:
		return true // a version
	case listed(" sha1 sha256 sha384 sha512 md5 h1 arn urn op vault pass file ssm ref ", scheme), strings.Contains(value, "://"), strings.Contains(value, "..."):
		return true
	case value[0] == '$' && strings.Count(value, "$") >= 3, strings.HasPrefix(value, "ENC["), strings.Contains(value, "[redacted:"):
		return true // a password's hash, or what is encrypted or gone already
	case oneOf(value[0], "/.~") && strings.ContainsAny(value, "._-"):
		return true
	}
	return mentions(value, "example", "dummy", "fake", "placeholder", "changeme", "abcdef", "123456", "xxxx")
}

// optionValue finds the secret after a long option whose dashes are at i, as in "--password VALUE".
func optionValue(s string, i int) (e edit, ok bool) {
	if end := skip(upTo(s, i+maxSecretName), i+2, isWord); at(s, end) == ' ' && !isAlnum(at(s, i-1)) && at(s, end+1) != '-' {
		if e, ok = namedValue(s, end); ok {
			return e, true
		}
		return commandOption(s, i, end)
	}
	return e, false
}

// loginOption finds the password in "-u name:password", whose option ends at i.
func loginOption(s string, i int) (e edit, ok bool) {
	start := skip(upTo(s, i+3), i, func(b byte) bool { return b == ' ' || isQuote(b) })
	colon := skip(upTo(s, start+maxSecretName), start, func(b byte) bool { return isDotted(b) || b == '@' })
	if start == i || at(s, colon) != ':' {
		return e, false
	}
	return valueAt(s, colon+1, false, true, true)
}

// pendingNamed returns where an unfinished line ends in a value that may turn out to be a named secret.
func pendingNamed(s string) int {
	word := skipBack(s, len(s), func(b byte) bool { return !isSpace(b) })
	// Whatever would make a secret of a random ending may make one of the real ending.
	const ending = "q7Zk2Lm9Xw4Rt8Bv3Ny6Jc5Hd1Fp"
	if from := max(0, word-maxCommand); word < len(s) && len(s)-from < maxAuthority {
		for _, e := range findByShape(s[from:]+ending, nil) {
			if e.text == redactedSecret && from+e.start < len(s) && from+e.end > len(s) {
				return from + e.start
			}
		}
	}
	for i := max(0, word-maxGap, len(s)-maxHeld); i < len(s); i++ {
		if oneOf(s[i], "=:>,( ") {
			if start, _, _ := assignment(s, i); start >= word {
				return start
			}
		}
	}
	return len(s)
}
