package sandbox

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jig/engine/sys/chars"
)

// A package manager keeps its logins in the same file as its settings. Hiding
// the file would drop ignore-scripts and the company's registry with them, so a
// command sees a copy that lacks only the logins.

// registry says where one family of package managers keeps its logins.
// Its lists have spaces between their items.
type registry struct {
	name     string
	programs string
	// verbs are the subcommands that download. Empty means that any may.
	verbs string
	// files are below home, or below the config folder if they start with "$CONFIG/".
	files string
	// logins are the files in home that hold nothing else.
	logins string
	// variables hold logins, and may end in a star.
	variables string
	// pointer is the variable that moves the first file, for a sandbox that cannot put a copy in its place.
	pointer string
}

var registries = []registry{
	{
		name: "npm", programs: "npm pnpm yarn bun npx pnpx bunx", verbs: "install i ci add update up upgrade dedupe fetch outdated audit view info dlx",
		files: ".npmrc .yarnrc.yml .yarnrc $CONFIG/pnpm/rc", variables: "NPM_TOKEN NODE_AUTH_TOKEN YARN_NPM_AUTH_*", pointer: "NPM_CONFIG_USERCONFIG",
	},
	{name: "maven", programs: "mvn mvnw", files: ".m2/settings.xml", logins: ".m2/settings-security.xml"},
	{name: "gradle", programs: "gradle gradlew", files: ".gradle/gradle.properties", variables: "ORG_GRADLE_PROJECT_*"},
	{name: "bundler", programs: "bundle bundler", verbs: "install update add lock outdated cache", files: ".bundle/config", variables: "BUNDLE_*", pointer: "BUNDLE_USER_CONFIG"},
	{name: "cargo", programs: "cargo", files: ".cargo/config.toml .cargo/config", logins: ".cargo/credentials.toml .cargo/credentials", variables: "CARGO_REGISTRIES_*"},
	{
		name: "pip", programs: "pip pip3 python python3 uv", verbs: "install download wheel sync add lock", pointer: "PIP_CONFIG_FILE",
		files: "$CONFIG/pip/pip.conf .pip/pip.conf $CONFIG/uv/uv.toml", variables: "PIP_*INDEX_URL UV_*INDEX*",
	},
}

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// downloads reports whether a program's call may fetch from the registry.
func (r registry) downloads(argv []string) bool {
	name := filepath.Base(argv[0])
	bare := len(argv) == 1 && (name == "yarn" || name == "bundle") || listed("npx pnpx bunx", name) || name == "yarn" && strings.HasPrefix(argv[1], "--")
	return listed(r.programs, name) && (r.verbs == "" || bare || slices.ContainsFunc(argv[1:], func(word string) bool { return listed(r.verbs, word) }))
}

// Registries names the registries that a program's call may download from.
func Registries(argv []string) (names []string) {
	for _, r := range registries {
		if len(argv) > 0 && r.downloads(argv) {
			names = append(names, r.name)
		}
	}
	return names
}

func (s Spec) filesOf(r registry, env environment) (paths []string) {
	if moved := env.get(r.pointer); r.pointer != "" && filepath.IsAbs(moved) && !within(moved, s.Root) {
		paths = append(paths, moved)
	}
	for name := range strings.FieldsSeq(r.files + " " + r.logins) {
		if rest, ok := strings.CutPrefix(name, "$CONFIG/"); ok {
			paths = append(paths, s.inConfig(env, rest)...)
		} else {
			paths = append(paths, filepath.Join(s.Home, name))
		}
	}
	return paths
}

// read returns the text of the file that a path leads to.
func (d disk) read(path string) (text string, ok bool) {
	p := d.find(path)
	if p.absent || p.dir {
		return "", false
	}
	data, err := readIn(filepath.Split(p.path))
	return string(data), err == nil
}

// addSettings gives each package manager's and agent's file its stand-in. One that cannot be read or copied stays hidden.
func (l *layout) addSettings(env environment) {
	for _, r := range registries {
		lent, texts := slices.Contains(l.Lent, r.name), ""
		for n, path := range l.filesOf(r, env) {
			text, ok := l.disk.read(path)
			if !ok || l.among(path, l.expand(l.Config.Hide)) || !lent && listed(r.logins, relativeTo(l.Home, path)) {
				continue
			}
			standIn := l.disk.find(path).path
			texts += text
			if !lent {
				standIn = l.settingsOf(r, path, text, n == 0)
			}
			l.hideBehind(path, standIn)
		}
		if lent {
			l.keepVariables(r, texts, env)
		}
	}
	l.addServerFiles(env)
}

// hideBehind hides a file, and shows another in its place where that can be mounted.
func (l *layout) hideBehind(path, standIn string) {
	l.add(secret, path)
	file := l.disk.find(path).path
	for i := range l.rules {
		if l.rules[i].path == file {
			l.rules[i].standIn = standIn
		}
	}
}

// settingsOf returns the file that shows one without its logins: itself if it has none, and "" if none can be made.
func (l *layout) settingsOf(r registry, path, text string, first bool) string {
	settings, _ := withoutLogins(path, text)
	if settings == text {
		return l.disk.find(path).path
	}
	standIn, err := l.standIn(settings)
	if err != nil {
		return ""
	}
	if first && r.pointer != "" && !l.among(path, l.Reveal) {
		l.pointers = append(l.pointers, r.pointer+"="+standIn)
	}
	return standIn
}

// keepVariables lets the command have a registry's variables, and those that its file refers to.
func (l *layout) keepVariables(r registry, text string, env environment) {
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		if anyOf(matches, name, strings.Fields(r.variables)...) || anyOf(strings.Contains, text, "${"+name+"}", "${"+name+"?", "${"+name+":", "${env."+name+"}") {
			l.PassEnv = append(slices.Clip(l.PassEnv), name)
		}
	}
}

// hasLogin reports whether the sandbox keeps a login to the registry from a command.
func (s Spec) hasLogin(r registry, env environment) bool {
	return slices.ContainsFunc(s.filesOf(r, env), func(path string) bool {
		text, _ := disk{}.read(path)
		_, had := withoutLogins(path, text)
		return had
	}) || slices.ContainsFunc(env, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return anyOf(matches, name, strings.Fields(r.variables)...) && dropped(name, value, s.Config.Env)
	})
}

// withoutLogins returns a settings file with no secret in it, and whether it had a
// login. Comments go too, since people keep old tokens there.
func withoutLogins(path, text string) (settings string, had bool) {
	if strings.Contains(text, "\x00") { // as in UTF-16, where no login could be told from a setting
		return blank(path), true
	}
	if filepath.Ext(path) == ".xml" {
		text = regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAllString(text, "")
		const value = `>(?:[^<]|<!\[CDATA\[(?s:.*?)\]\]>)+<`
		settings = regexp.MustCompile(`(?i)(<(?:[\w.-]*(?:pass|token|secret|key|master)[\w.-]*|value))`+value).ReplaceAllString(text, "$1><")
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

// withoutUsers takes the name and password out of each address in a text. A name alone may be a token.
func withoutUsers(text string) string {
	return userInAddress().ReplaceAllString(text, "$1")
}

var userInAddress = chars.Pattern(`(https?://)[^\s/"'<]+@`)

// isNpmLogin reports whether a new .npmrc holds only what `npm login` writes.
func isNpmLogin(p place) bool {
	if filepath.Base(p.path) != ".npmrc" || len(p.links) > 0 {
		return false
	}
	text, _ := disk{}.read(p.path)
	return regexp.MustCompile(`^(//[\w.:/@-]+:_authToken=[\w.=+/-]+\r?\n?)+$`).MatchString(text)
}
