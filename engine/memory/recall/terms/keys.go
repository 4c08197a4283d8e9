package terms

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// standards, and some everyday labels, have names in the shape of a ticket key.
const standards = " AES AGPL ANSI ASCII BASE BIP BSD COVID CP CRC CWE ECMA EIP ERC EUC FIPS FY GMT GPL GPT H1 H2 HMAC HTML HTTP " +
	"IEC IEEE IPV ISO JPEG JSR KOI8 LATIN LGPL MD MPEG MPL NIST PEP PHASE PKCS Q1 Q2 Q3 Q4 RFC RSA SEV SHA SHA2 SHA3 SSL STEP " +
	"TLS UCS USB UTC UTF WCAG WINDOWS X86 "

// Keys returns the ticket keys in text, in order and with repeats: the matches
// of pattern that no letter or digit touches, or with a nil pattern, whatever
// is shaped like ABC-123 and is not a standard such as UTF-8.
func Keys(text string, pattern *regexp.Regexp) (keys []string) {
	text = uncoloured(text)
	if pattern != nil {
		for _, at := range pattern.FindAllStringIndex(text, -1) {
			if at[0] < at[1] && apart(text, at[0], at[1]) {
				keys = append(keys, text[at[0]:at[1]])
			}
		}
		return keys
	}
	for start, dash := range runs(text, isAlnum) {
		project := text[start:dash]
		if !strings.HasPrefix(text[dash:], "-") || len(project) < 2 || len(project) > 20 || !isUpper(project[0]) || count(project, isLower) > 0 {
			continue
		}
		end := dash + 1
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		// CVE-2024-1234, JDK-1.8 and the middle of a UUID go on with more digits.
		goesOn := end+1 < len(text) && (text[end] == '-' || text[end] == '.') && isDigit(text[end+1])
		if end > dash+1 && end-dash <= 12 && !goesOn && apart(text, start, end) && !among(standards, project) && !random(project) {
			keys = append(keys, text[start:end])
		}
	}
	return keys
}

// apart reports whether no letter or digit touches text[start:end]. Scripts
// that put no spaces between words touch everything, and do not count.
func apart(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	touches := func(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unspaced(r) }
	return !touches(before) && !touches(after)
}

// Names returns the tokens of text that could be a key under some pattern, or
// an identifier out of its context, and that would not be written by chance as
// "login" or "404" is. From fix/eng-12-login it has eng-12-login and eng-12.
func Names(text string) (names []string) {
	text = uncoloured(text)
	for start, end := range runs(text, isNamePart) {
		name := strings.Trim(text[start:end], "_.-")
		letters := count(name, isLetter)
		number := all(name, isDigit) && (len(name) > 5 || strings.HasSuffix(text[:start], "#"))
		if len(name) > longestName || !number && (letters == 0 || letters == len(name) || len(name) < 3) {
			continue
		}
		names = append(names, name)
		word := 0
		for i, j := range runs(name, isAlnum) {
			if i > 0 && j-word < len(name) && name[i-1] != '.' && isLetter(name[word]) && all(name[i:j], isDigit) {
				names = append(names, name[word:j])
			}
			word = i
		}
	}
	return names
}
