package gate

import (
	"path"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/shell"
	"jig/models"
)

// maxAlwaysCommand keeps a rule short enough to be read before it is accepted.
const maxAlwaysCommand = 300

// alwaysRule returns the rule in always.toml that lifts an ask, if there is one.
func (c *inquiry) alwaysRule(s *subject, cl class, files concern) *config.Rule {
	for i := range c.cfg.Always {
		r := &c.cfg.Always[i]
		if r.Decision != models.Allow || !matches(&r.Rule, s, cl) || cl.unknown && r.Tool != s.tool {
			continue
		}
		if c.saysItAll(s, files) {
			return r
		}
	}
	return nil
}

// saysItAll reports whether a rule can see what the ask is about. A rule sees
// arguments only: not the folder that a cd chose, a host set by a variable, or
// the file that a relative path leads to from here.
func (c *inquiry) saysItAll(s *subject, files concern) bool {
	if s.tool != models.ToolBash {
		return len(files.files) == 0
	}
	if s.unparsed || s.Dir == "" || c.site.otherRepository(s.Dir) != "" {
		return false
	}
	for _, t := range files.files {
		ownFile := t.Access == shell.Reads && !t.Computed && c.site.inWorktree(t.reals[0])
		if !ownFile && (t.Computed || !slices.Contains(s.Argv, t.Path)) {
			return false
		}
	}
	command := strings.ToLower(s.joined)
	return !slices.ContainsFunc(s.Targets, func(target string) bool {
		return !strings.Contains(command, strings.ToLower(target))
	})
}

// always returns the narrowest rule that would lift this ask, or nil.
func (c *inquiry) always(s *subject, cl class, files concern) *models.Rule {
	if !c.saysItAll(s, files) || !plain(s.tool) {
		return nil
	}
	rule := &models.Rule{Tool: s.tool, Action: s.Action, Environment: cl.environment, Effect: cl.effect, Decision: models.Allow}
	if s.tool == models.ToolBash {
		// What a bare program does is all in its input, which a rule cannot see.
		if !s.Literal || len(s.Argv) == 0 || len(s.Argv) == 1 && !s.Unknown && path.Base(s.Argv[0]) == s.Argv[0] {
			return nil
		}
		rule.Command = commandPattern(s.Argv)
		if rule.Command == "" || len(rule.Command) > maxAlwaysCommand || slices.ContainsFunc(strings.Fields(s.Action), looksRandom) {
			return nil
		}
	}
	if cl.kind == models.Production && cl.effect != models.Read || !matches(rule, s, cl) {
		return nil
	}
	return rule
}

// commandPattern writes a command as a pattern that matches it and little else.
// Credentials and prose become <value>. If a word might be a secret, but also
// might decide what the command does, there is no pattern.
func commandPattern(argv []string) string {
	words := make([]string, len(argv))
	afterSecretWord := false
	for i, word := range argv {
		name, value, assigns := strings.Cut(word, "=")
		option := strings.HasPrefix(word, "-")
		switch {
		case i > 0 && !option && takesPrivateValue(argv[i-1], word):
			word = anyValue
		case assigns && plain(name) && (namesSecret(name) || option && takesPrivateValue(name, value)):
			word = name + "=" + anyValue
		case !plain(word), assigns && !option, afterSecretWord && !option, mayHoldValue(word):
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
	if strings.Contains("pPaw", word[1:2]) {
		return word != "-auto-approve"
	}
	return namesSecret(word) || word == "-b" || word == "-k"
}

func namesSecret(word string) bool {
	word = strings.ToLower(word)
	return slices.ContainsFunc(
		[]string{"token", "secret", "pass", "pwd", "key", "auth", "cred", "login", "bearer", "cookie", "session", "webhook"},
		func(hint string) bool { return strings.Contains(word, hint) },
	)
}

// plain reports whether a word is a name or a path: no prose, pattern, query or
// password in a URL, and nothing that looks generated.
func plain(word string) bool {
	odd := func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune("._-/:=@+,", r) }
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
