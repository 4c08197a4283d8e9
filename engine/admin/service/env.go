package service

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

const systemPath = "/usr/local/bin:/usr/bin:/bin"

// environment returns the unit's variables. Its errors never hold a value.
func (in Installer) environment(who account, home string, extra []string) (map[string]string, error) {
	env := map[string]string{"PATH": systemPath}
	for _, dir := range []string{"go/bin", "bin", ".local/bin"} {
		env["PATH"] = filepath.Join(home, dir) + ":" + env["PATH"]
	}
	if who.origin == oneself {
		env["HOME"] = home // it decides where the state is, and may not be the account's
	}
	kept := in.inherited(who)
	for i, entry := range slices.Concat(kept, extra) {
		name, value, ok := strings.Cut(entry, "=")
		switch {
		case !ok || !syntax.ValidName(name):
			return nil, errors.New("--env takes NAME=VALUE, with a name of letters, digits and underscores")
		case !printable(value):
			return nil, fmt.Errorf("the value of %s holds a control character or is not UTF-8", name)
		case i >= len(kept) && secret(name, value):
			return nil, fmt.Errorf("%s looks like a secret, and any user can read a unit; "+
				"leave it out, and jig says where secrets go once the service is installed", name)
		}
		env[name] = value
	}
	return env, nil
}

// inherited returns the variables that the service shares with the person's shell,
// so that both find the same programs and the same state.
func (in Installer) inherited(who account) []string {
	if who.origin == named {
		return nil
	}
	var env []string
	// A relative entry would mean another folder to the service.
	dirs := slices.DeleteFunc(filepath.SplitList(in.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	if who.origin == oneself && len(dirs) > 0 {
		env = append(env, "PATH="+strings.Join(dirs, ":"))
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "JIG_STATE_DIR", "SSH_AUTH_SOCK"} {
		value := in.Getenv(name)
		if name == "JIG_STATE_DIR" && value != "" {
			value, _ = filepath.Abs(value) // as the store reads it
		}
		// What came through sudo is the person's, unless root's own profile set it.
		roots := who.origin == behindSudo && strings.HasPrefix(value+"/", "/root/")
		if filepath.IsAbs(value) && !roots {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func alphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
	})
}

// secret guesses from the name and from the value. It catches slips; it cannot
// know every token.
func secret(name, value string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	last := words[len(words)-1]
	place := hasSuffix(last, "PATH", "FILE", "DIR", "HOME", "SOCK", "CREDENTIALS") && filepath.IsAbs(value)
	if value == "" || place {
		return false
	}
	for _, word := range words {
		if hasSuffix(word, "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIALS") ||
			slices.Contains([]string{"KEY", "PASS", "PAT", "AUTH", "COOKIE", "WEBHOOK"}, word) {
			return true
		}
	}
	if _, rest, ok := strings.Cut(value, "://"); ok {
		if host, _, _ := strings.Cut(rest, "/"); strings.Contains(host, "@") {
			return true
		}
	}
	return strings.Contains(value, "PRIVATE KEY") || slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool {
		return !alphanumeric(r) && r != '_' && r != '-'
	}), tokenLike)
}

func tokenLike(word string) bool {
	for _, prefix := range []string{"ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "lin_api_", "sk-", "xoxb-", "xoxp-", "AKIA", "AIza", "eyJ"} {
		if strings.HasPrefix(word, prefix) && len(word) >= len(prefix)+8 {
			return true
		}
	}
	return len(word) >= 32 && !strings.ContainsAny(word, "-_") && strings.ContainsFunc(word, unicode.IsDigit)
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
