package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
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
	// files hold settings, and logins only logins. Spec.locate says where each is.
	files, logins string
	// variables hold logins, and may end in a star.
	variables string
	// pointer is the variable that moves the first file, for a sandbox that cannot put a copy in its place.
	pointer string
}

var registries = []registry{
	{
		name: "npm", programs: "npm pnpm yarn bun npx pnpx bunx", verbs: "install i ci add update up upgrade dedupe fetch outdated audit view info dlx",
		files: `$npm_config_userconfig .npmrc .yarnrc.yml .yarnrc $CONFIG/pnpm/rc $CONFIG/pnpm/auth.ini .bunfig.toml $CONFIG/.bunfig.toml
			$CHECKOUT/.npmrc $CHECKOUT/.yarnrc.yml $CHECKOUT/bunfig.toml`,
		variables: "NPM_TOKEN NODE_AUTH_TOKEN YARN_NPM_AUTH_*", pointer: "NPM_CONFIG_USERCONFIG",
	},
	{name: "maven", programs: "mvn mvnw", files: ".m2/settings.xml", logins: ".m2/settings-security.xml"},
	{name: "gradle", programs: "gradle gradlew", files: ".gradle/gradle.properties $GRADLE_USER_HOME/gradle.properties", variables: "ORG_GRADLE_PROJECT_*"},
	{
		name: "bundler", programs: "bundle bundler gem", verbs: "install update add lock outdated cache", variables: "BUNDLE_*", pointer: "BUNDLE_USER_CONFIG",
		files: ".bundle/config $BUNDLE_USER_HOME/config $CHECKOUT/.bundle/config .gemrc $CONFIG/gem/gemrc",
	},
	{
		name: "cargo", programs: "cargo", files: ".cargo/config.toml .cargo/config $CARGO_HOME/config.toml $CARGO_HOME/config", variables: "CARGO_REGISTRIES_*",
		logins: ".cargo/credentials.toml .cargo/credentials $CARGO_HOME/credentials.toml $CARGO_HOME/credentials",
	},
	{
		name: "pip", programs: "pip pip3 python python3 uv", verbs: "install download wheel sync add lock", pointer: "PIP_CONFIG_FILE",
		files: "$CONFIG/pip/pip.conf .pip/pip.conf $CONFIG/uv/uv.toml $UV_CONFIG_FILE", variables: "PIP_*INDEX_URL UV_*INDEX*",
		logins: ".local/share/uv/credentials/credentials.toml $XDG_DATA_HOME/uv/credentials/credentials.toml",
	},
	{name: "conda", programs: "conda mamba micromamba", verbs: "install create update search", files: ".condarc $CONFIG/conda/.condarc .mambarc", pointer: "CONDARC"},
	{name: "go", programs: "go", files: "$CONFIG/go/env", variables: "GOPROXY", pointer: "GOENV"},
	{name: "nuget", programs: "dotnet nuget", files: ".nuget/NuGet/NuGet.Config $CONFIG/NuGet/NuGet.Config"},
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

// locate returns the paths of a list of names. One is below home, unless it starts with
// $CONFIG, $CHECKOUT or a variable. It leaves out the worktree, where git would commit a copy.
func (s Spec) locate(names string, env environment) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		switch first, rest, _ := strings.Cut(name, "/"); {
		case first == "$CONFIG":
			paths = append(paths, s.inConfig(env, rest)...)
		case first[0] != '$':
			paths = append(paths, filepath.Join(s.Home, name))
		default:
			dir := env.get(first[1:])
			if first == "$CHECKOUT" {
				dir = s.Checkout
			}
			if filepath.IsAbs(dir) && !within(dir, s.Root) {
				paths = append(paths, filepath.Join(dir, rest))
			}
		}
	}
	return paths
}

func (s Spec) filesOf(r registry, env environment) []string {
	return s.locate("$"+r.pointer+" "+r.files+" "+r.logins, env)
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
		lent, logins, texts := slices.Contains(l.Lent, r.name), l.locate(r.logins, env), ""
		for n, path := range l.filesOf(r, env) {
			text, ok := l.disk.read(path)
			if !ok || l.among(path, l.expand(l.Config.Hide)) {
				continue
			}
			switch settings, had := withoutLogins(path, text); {
			case !had && within(path, l.Checkout) && !within(l.Home, l.Checkout): // git would take a copy for a change
			case lent:
				texts += text
				l.hideBehind(path, l.disk.find(path).path)
			case slices.Contains(logins, path):
				l.add(secret, path)
			default:
				l.hideBehind(path, l.settingsOf(r, path, text, settings, n == 0))
			}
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
func (l *layout) settingsOf(r registry, path, text, settings string, first bool) string {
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
