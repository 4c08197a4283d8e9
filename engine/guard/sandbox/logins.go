package sandbox

import (
	"path/filepath"
	"regexp"
	"strings"

	"jig/engine/sys/chars"
)

// withoutLogins returns a settings file with no secret in it, and whether it had a
// login. Comments go too, since people keep old tokens there.
func withoutLogins(path, text string) (settings string, had bool) {
	if strings.Contains(text, "\x00") { // as in UTF-16, where no login could be told from a setting
		return blank(path), true
	}
	if ext := filepath.Ext(path); ext == ".xml" || ext == ".Config" {
		text = regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAllString(text, "")
		const value = `>(?:[^<]|<!\[CDATA\[(?s:.*?)\]\]>)+<`
		settings = regexp.MustCompile(`(?i)(<(?:[\w.-]*(?:pass|token|secret|key|master)[\w.-]*|value))`+value).ReplaceAllString(text, "$1><")
		settings = regexp.MustCompile(`(?i)(\skey=["']\w*password["']\s+value=)(?:"[^"]*"|'[^']*')`).ReplaceAllString(settings, `$1""`)
		settings = withoutUsers(settings)
		return settings, settings != text
	}
	var out strings.Builder
	dropping := -1 // the margin of the line whose value goes on
	continued := false
	for line := range strings.Lines(strings.NewReplacer("\ufeff", "", "\r\n", "\r\n", "\r", "\n").Replace(text)) {
		bare := strings.TrimSpace(line)
		margin := len(line) - len(strings.TrimLeft(line, " \t"))
		if dropping >= 0 && (continued || margin > dropping && filepath.Ext(path) == ".yml") {
			continued = strings.HasSuffix(bare, `\`)
			continue
		}
		dropping = -1
		switch {
		case anyOf(strings.HasPrefix, bare, "#", ";", "!"):
		case filepath.Ext(path) == ".toml" && strings.Contains(bare, "{") && !namesLogin(settingName(bare)):
			// Dropping the whole table would send an install to the public registry.
			plain := withoutUsers(loginInTable().ReplaceAllString(line, `$1""`))
			had = had || plain != line
			out.WriteString(plain)
		case holdsLogin(bare, margin):
			had, dropping, continued = true, margin, strings.HasSuffix(bare, `\`)
			if filepath.Ext(path) == ".properties" { // a build stops at a property that is missing
				out.WriteString(settingName(bare) + "=\n")
			}
		default:
			plain := withoutUsers(line)
			if strings.Contains(plain, "-D") { // among Java's options
				plain = regexp.MustCompile(`(?i)(-D[\w.]*(?:password|token|secret)=)[^\s"']+`).ReplaceAllString(plain, "$1")
			}
			had = had || plain != line
			out.WriteString(plain)
		}
	}
	return out.String(), had
}

// settingName returns what a line sets. npm's names hold a colon, as in //host/:_authToken.
func settingName(line string) string {
	end := len(line)
	if i := strings.IndexAny(line, "= \t"); i >= 0 {
		end = i
	} else if i := strings.IndexByte(line, ':'); i >= 0 {
		end = i
	}
	return strings.Trim(line[:end], `"':`)
}

// holdsLogin also counts a table written on one line, and a stray word, which may be a pasted token.
func holdsLogin(line string, margin int) bool {
	return namesLogin(settingName(line)) || strings.Contains(line, "{") && anyOf(strings.Contains, line, "npmAuth", "token", "password") ||
		margin == 0 && len(line) >= minSecret && !strings.ContainsAny(line, "=: [")
}

func namesLogin(name string) bool {
	upper := strings.ToUpper(name[strings.LastIndexAny(name, "/:")+1:])
	// Bundler names a login after its host, as in BUNDLE_GEMS__EXAMPLE__COM.
	if host, ok := strings.CutPrefix(strings.ToUpper(name), "BUNDLE_"); ok && strings.Contains(host, "__") {
		return !anyOf(strings.HasPrefix, host, "BUILD__", "GEM__", "LOCAL__", "MIRROR__")
	}
	return anyOf(strings.Contains, upper, "TOKEN", "SECRET", "PASS", "AUTHIDENT") && !anyOf(strings.HasSuffix, upper, "HELPER", "FILE") ||
		anyOf(strings.HasSuffix, upper, "_AUTH", "KEY", "PWD", "OTP", "CREDENTIALS", ".PAT", "_PAT")
}

// withoutUsers takes the name and password out of each address in a text, and
// the token out of a conda channel's. A name alone may be a token.
func withoutUsers(text string) string {
	return userInAddress().ReplaceAllString(text, "$1$2")
}

var (
	userInAddress = chars.Pattern(`(https?://)[^\s/"'<]+@|(https?://[^\s/"'<]+)/t/[\w-]{16,}`)
	loginInTable  = chars.Pattern(`(?i)([\w-]*(?:token|password)["']?\s*=\s*)(?:"(?:[^"\\]|\\.)*"|'[^']*')`)
)

// isNpmLogin reports whether a new .npmrc holds only what `npm login` writes.
func isNpmLogin(p place) bool {
	if filepath.Base(p.path) != ".npmrc" || len(p.links) > 0 {
		return false
	}
	text, _ := disk{}.read(p.path)
	return regexp.MustCompile(`^(//[\w.:/@-]+:_authToken=[\w.=+/-]+\r?\n?)+$`).MatchString(text)
}
