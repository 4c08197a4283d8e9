package gate

import (
	"slices"
	"strings"
	"unicode"
)

// withoutSecrets cuts an action where a word that was taken for a subcommand may
// be a credential, since actions are recorded and remembered.
func withoutSecrets(action string) (kept string, cut bool) {
	words := strings.Fields(action)
	for i := 1; i < len(words); i++ {
		if looksRandom(words[i]) || words[i-1] == "login" && words[i][0] != '-' {
			return strings.Join(words[:i], " "), true
		}
	}
	return action, false
}

// commandPattern writes a command as a pattern that matches it and little else.
// Credentials and prose become <value>. If a word might be a secret, but also
// might decide what the command does, there is no pattern.
func commandPattern(argv []string, home string) string {
	words := make([]string, len(argv))
	afterSecretWord := false
	for i, word := range argv {
		name, value, assigns := strings.Cut(word, "=")
		option := strings.HasPrefix(word, "-")
		switch {
		case i > 0 && !option && takesPrivateValue(argv[i-1], word):
			word = anyValue
		case home != "" && strings.HasPrefix(word, home+"/") && isPlainWord(word[len(home):]):
			word = escapeGlob(home) + word[len(home):]
		case assigns && isPlainWord(name) && (namesSecret(name) || option && takesPrivateValue(name, value)):
			word = name + "=" + anyValue
		case !isPlainWord(word), assigns && !option, afterSecretWord && !option, mayHoldValue(word):
			return ""
		default:
			afterSecretWord = afterSecretWord || !option && i > 0 && namesSecret(word)
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// takesPrivateValue reports whether an option's value is a credential or prose.
func takesPrivateValue(option, value string) bool {
	switch option {
	case "--header", "--cookie", "--title", "--body", "--message", "--description", "--notes", "--comment":
		return true
	case "-H":
		return strings.Contains(value, ": ") || namesSecret(value)
	case "-u", "--user":
		return strings.Contains(value, ":")
	case "-m", "-t", "-b":
		return strings.Contains(value, " ")
	}
	return strings.HasPrefix(option, "--") && !strings.Contains(option, "=") && namesSecret(option)
}

// mayHoldValue tells the short options that programs use for passwords, and
// those that seem to have a value attached.
func mayHoldValue(word string) bool {
	if len(word) < 2 || word[0] != '-' || word[1] == '-' {
		return false
	}
	if strings.ContainsAny(word[1:2], "pPaw") {
		return word != "-auto-approve"
	}
	return namesSecret(word) || word == "-b" || word == "-k"
}

// hasAny reports whether one of the words is in a list with spaces between its items.
func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(item string) bool { return slices.Contains(words, item) })
}

func namesSecret(word string) bool {
	word = strings.ToLower(word)
	return slices.ContainsFunc(
		[]string{"token", "secret", "pass", "pwd", "key", "auth", "cred", "login", "bearer", "cookie", "session", "webhook"},
		func(hint string) bool { return strings.Contains(word, hint) },
	)
}

// isPlainWord reports whether a word is a name or a path: no prose, pattern, query or
// password in a URL, and nothing that looks generated.
func isPlainWord(word string) bool {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !alphanumeric(r) && !strings.ContainsRune("._-/:=@+,", r)
	}
	login, _, hasHost := strings.Cut(word, "@")
	if _, rest, isURL := strings.Cut(login, "://"); hasHost && (isURL && rest != "git" || !isURL && strings.Contains(login, ":")) {
		return false
	}
	return word != "" && !strings.ContainsFunc(word, odd) && !looksRandom(word)
}

// looksRandom tells tokens by a long run of characters, or by a shorter one
// that keeps changing between digits, small letters and capitals.
func looksRandom(word string) bool {
	for _, prefix := range []string{"ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox", "sk-", "sk_", "AKIA", "ASIA", "eyJ"} {
		if strings.HasPrefix(word, prefix) || strings.Contains(word, "="+prefix) || strings.Contains(word, "/"+prefix) {
			return true
		}
	}
	for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return !alphanumeric(r) }) {
		changes := 0
		for i := 1; i < len(run); i++ {
			// The top bits tell the three apart. A capital starts a word.
			if was, is := run[i-1]>>5, run[i]>>5; was != is && (was != 'A'>>5 || is != 'a'>>5) {
				changes++
			}
		}
		if len(run) >= 24 || len(run) >= 8 && changes >= 4 || len(run) >= 12 && strings.ContainsAny(run, "0123456789") {
			return true
		}
	}
	return false
}

func alphanumeric(r rune) bool {
	return r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}
