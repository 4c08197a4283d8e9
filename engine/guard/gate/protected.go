package gate

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jig/config"
)

// protected is a secret or guarded path, with all that is below it.
type protected struct {
	path string
	// source says who protects it, for a listing; line is set if config does.
	source string
	line   config.Origin
	// own marks jig's policy and state.
	own bool
	// except is a folder below path that is not protected.
	except string
}

func (p protected) origin() string {
	if p.line.File != "" {
		return p.line.String()
	}
	return originProtected
}

// The sources of protected paths, other than config and variables.
const (
	byDefault = "default"
	byAgent   = "agent"
	byJig     = "jig"
)

var (
	secretInHome = []string{
		".ssh", ".gnupg", ".password-store", ".aws", ".kube", ".azure", ".postman",
		".docker/config.json", ".netrc", ".git-credentials", ".npmrc", ".pypirc",
	}
	secretInConfig  = []string{"gcloud", "gh", "glab-cli"}
	secretVariables = []string{
		"PASSWORD_STORE_DIR", "GNUPGHOME", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE",
		"GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "CLOUDSDK_CONFIG",
	}
	guardedInHome = []string{
		".local/bin", ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
		".kshrc", ".cshrc", ".tcshrc",
	}
	zshFiles = []string{".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout"}
	// These names are guarded in any folder.
	ownNames     = []string{config.RepoFile, config.LocalFile, ".jig"}
	guardedNames = []string{".git", ".envrc"}
)

// pathList collects protected paths.
type pathList struct {
	*Machine
	paths []protected
}

func (l *pathList) add(source, dir string, names ...string) {
	if !path.IsAbs(dir) {
		return
	}
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		l.paths = append(l.paths, protected{path: path.Join(dir, name), source: source, own: source == byJig})
	}
}

// addVariable passes over a value that would make all of home unusable.
func (l *pathList) addVariable(name, value string) {
	if !within(l.Home, path.Clean(value)) {
		l.add("$"+name, value)
	}
}

// addIn adds names in their usual folder, and in the one that a variable names.
func (l *pathList) addIn(usual, variable string, names ...string) {
	usual = path.Join(l.Home, usual)
	l.add(byDefault, usual, names...)
	if dir := l.Getenv(variable); path.Clean(dir) != usual {
		l.add("$"+variable, dir, names...)
	}
}

func (l *pathList) addOthers(agents []string, configured ...[]config.Path) {
	for _, name := range agents {
		l.add(byAgent, name)
	}
	for _, entry := range slices.Concat(configured...) {
		name := entry.Path
		if strings.HasPrefix(name, "~/") {
			name = l.Home + name[1:]
		}
		l.paths = append(l.paths, protected{path: path.Clean(name), source: entry.Origin.String(), line: entry.Origin})
	}
}

func (p *Policy) secretPaths() []protected {
	l := pathList{Machine: &p.machine}
	l.add(byDefault, l.Home, secretInHome...)
	l.addIn(".config", "XDG_CONFIG_HOME", secretInConfig...)
	l.add(byJig, l.StateDir, "mask", "previews", "checkpoints", "rescue")
	for _, name := range secretVariables {
		l.addVariable(name, l.Getenv(name))
	}
	for _, file := range filepath.SplitList(l.Getenv("KUBECONFIG")) {
		l.addVariable("KUBECONFIG", file)
	}
	l.add("$DOCKER_CONFIG", l.Getenv("DOCKER_CONFIG"), "config.json")
	l.addOthers(l.Secret, p.cfg.User.Secret, p.cfg.Company.Secret, p.cfg.Repo.Secret)
	return l.paths
}

func (p *Policy) guardedPaths() []protected {
	l := pathList{Machine: &p.machine}
	l.add(byJig, l.ConfigDir)
	l.add(byJig, l.StateDir)
	l.add(byJig, l.Mirrors)
	if l.RuntimeDir != l.StateDir {
		l.add(byJig, l.RuntimeDir)
	}
	l.add(byDefault, l.Home, guardedInHome...)
	l.addIn("", "ZDOTDIR", zshFiles...)
	l.addIn(".config", "XDG_CONFIG_HOME", "fish")
	l.addOthers(l.Guarded, p.cfg.User.Guarded, p.cfg.Company.Guarded, p.cfg.Repo.Guarded)
	return l.paths
}
