package mask

import (
	"encoding/base64"
	"strings"
)

// These secrets have no shape of their own, and are known by where they stand.
// Source code has the same places, so each is judged by its value as well.

const maxAuthority = 2048

func inAuthority(b byte) bool { return b > ' ' && b != 0x7f && !oneOf(b, "/\"`<>\\") }

// urlPassword finds the password in the authority that starts at i.
func urlPassword(s string, i int) (e edit, ok bool) {
	authority := s[i:skip(upTo(s, i+maxAuthority), i, inAuthority)]
	// A list of addresses has an @ in each.
	if first := strings.IndexByte(authority, '@'); first >= 0 {
		authority = authority[:skip(authority, first, func(b byte) bool { return !oneOf(b, ",;'?") })]
	}
	host := strings.LastIndexByte(authority, '@')
	user, password, ok := strings.Cut(authority[:max(host, 0)], ":")
	if !ok || len(password) < 4 || isReference(password) || strings.ContainsAny(user, "?#[,") {
		return e, false
	}
	// In host:80?to=a@b, what follows the colon is a port.
	if port := skip(password, 0, isDigit); port > 0 && oneOf(at(password, port), "?,'") || isSample(user, password, authority[host+1:]) {
		return e, false
	}
	return edit{i + len(user) + 1, i + host, redactedURL}, true
}

// isReference recognises a variable, a template, a pattern or a blanked value.
func isReference(value string) bool {
	switch first := at(value, 0); {
	case first == '$':
		end := skip(value, 1, isSnake)
		return oneOf(at(value, 1), "{(") || (end == len(value) || end > 1 && oneOf(value[end], ",/")) && !looksRandom(value)
	case first == '%':
		return escapeLen(value, 0) == 0
	case oneOf(first, "{[(<'"):
		return true
	}
	return strings.Contains(value, "${") || strings.Contains(value, "#{") || strings.Contains(value, "{{") ||
		strings.Trim(value, "*xX.…") == "" || isConstant(value)
}

// isConstant recognises a name such as API_TOKEN or C.NL80211_KEY_MAX.
func isConstant(s string) bool {
	parts := strings.Count(s, "_") + 1
	return parts > 1 && (count(s, isDigit) < 3 || parts > 2 && longestRun(s) < 12) && all(s, func(b byte) bool { return isCapital(b) || b == '_' || b == '.' })
}

const (
	samplePasswords = " pass passwd password passw0rd p@ssword p%40ssword pwd secret mypass mypassword mysecretpassword yourpassword" +
		" your_password your-password token changeme test example redacted hidden masked "
	sampleUsers = " user username usr name login myuser foo me test x-access-token oauth2 "
)

// isSample recognises the logins that manuals and tests make up.
func isSample(user, password, host string) bool {
	host, _, _ = strings.Cut(strings.ToLower(host), ":")
	user, password = strings.ToLower(user), strings.ToLower(password)
	nowhere := !strings.Contains(host, ".") || host == "127.0.0.1" || strings.Contains(host, "example")
	stock := listed(samplePasswords, strings.TrimRight(password, "12")) || password == user
	return stock && (nowhere || listed(sampleUsers, user) || password == "password")
}

// valueAfter steps from the end of a name to its value, over `: `, `", "`, `"] = "` and the like.
func valueAfter(s string, i int) (start int, ok bool) {
	start = skip(upTo(s, i+32), i, func(b byte) bool { return oneOf(b, " \t\"'`\\[]:=>,") })
	between := s[i:start]
	return start, strings.ContainsAny(between, ":=") || strings.Contains(between, ",") && isQuote(at(s, start-1))
}

func inCredential(b byte) bool { return isEncoded(b) || oneOf(b, ".~%:|") }

// authorization finds the credential of the header whose name ends at i.
func authorization(s string, i int) (e edit, ok bool) {
	start, ok := valueAfter(s, i)
	if !ok {
		return e, false
	}
	s = upTo(s, start+maxHeld)
	scheme := ""
	if end := skip(upTo(s, start+24), start, isWord); at(s, end) == ' ' && end > start && !looksRandom(s[start:end]) ||
		hasPrefixFold(s[start:], "AWS4-HMAC-SHA256 ") {
		scheme, start = strings.ToLower(s[start:end]), skip(s, end, isBlank)
	}
	if listed(" digest oauth aws4-hmac-sha256 signature hawk ", scheme) {
		if e, ok = signature(upTo(s, start+maxAuthority), start); ok {
			return e, true
		}
	}
	sample := s[start:skip(upTo(s, start+96), start, inCredential)]
	switch {
	case at(s, start+len(sample)) == '(':
		return e, false
	case scheme == "basic":
		login, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(sample, "=")) // what came before an error is enough
		user, password, found := strings.Cut(string(login), ":")
		ok = found && (len(password) >= 4 && !isSample(user, password, ".") || len(user) >= 16) || !found && isCredential(sample)
	case listed(" bearer token apikey api-key key bot negotiate ntlm ssws oauth sharedkey dpop ", scheme):
		ok = isCredential(sample)
	default:
		ok = len(sample) >= 16 && looksRandom(sample) && isCredential(sample) && (count(sample, isDigit) > 0 || isGenerated(sample, true))
	}
	if !ok {
		return e, false
	}
	return edit{start, credentialEnd(s, start), redactedHeader}, true
}

func credentialEnd(s string, start int) int {
	return skipBack(s, skip(s, start, inCredential), func(b byte) bool { return oneOf(b, ".:|") })
}

func isCredential(value string) bool {
	switch {
	case len(value) < 8, isReference(value), isFiller(value), strings.HasSuffix(value, "..."):
		return false
	case looksRandom(value):
		return true
	case mentions(value, "test", "fake", "dummy", "mock", "example", "your", "valid", "placeholder"):
		return false
	}
	return count(value, isDigit) > 0 || longestRun(value) >= 20
}

// signature finds the secret part of a header that is a list of parameters.
func signature(s string, i int) (e edit, ok bool) {
	for end := skip(s, i, func(b byte) bool { return b != '\n' }); i < end; i++ {
		if s[i] != '=' || !listed(" signature response mac ", strings.ToLower(s[skipBack(s, i, isLetter):i])) {
			continue
		}
		start := skip(s, i+1, func(b byte) bool { return b == '"' || b == '\\' })
		if end := skip(s, start, inCredential); end-start >= 16 {
			return edit{start, end, redactedHeader}, true
		}
	}
	return e, false
}

// bearer finds a token after the word Bearer, which ends at i, with no header's name before it.
func bearer(s string, i int) (e edit, ok bool) {
	if at(s, i) != ' ' {
		return e, false
	}
	if sample := s[i+1 : skip(upTo(s, i+64), i+1, inCredential)]; len(sample) < 20 || !looksRandom(sample) || isReference(sample) {
		return e, false
	}
	return edit{i + 1, credentialEnd(s, i+1), redactedHeader}, true
}

// queryPassword finds the value of a URL's password parameter, whose name ends at i.
func queryPassword(s string, i int) (e edit, ok bool) {
	if at(s, i) != '=' {
		return e, false
	}
	end := skip(upTo(s, i+256), i+1, func(b byte) bool { return inAuthority(b) && !oneOf(b, "&;#'),") })
	value := s[i+1 : end]
	return edit{i + 1, end, redactedURL}, len(value) >= 4 && !isReference(value) && !isSample("", value, "")
}

// awsSecret finds the 40 characters after a name, ending at i, such as aws_secret_access_key.
func awsSecret(s string, i int) (e edit, ok bool) {
	start, ok := valueAfter(s, i)
	end := skip(upTo(s, start+41), start, isBase64)
	return edit{start, end, "[redacted:aws]"}, ok && end-start == 40 && looksRandom(s[start:end])
}
