package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/work/rebuilt"
)

// maxPersonal is how many of home's visible names are locked one by one. Each is
// a mount, and costs every command time. Past it, home itself is locked instead.
const maxPersonal = 64

var (
	// cachesInHome are the visible folders that tools fill by themselves.
	cachesInHome = []string{
		"go", "Library", "snap", "node_modules", "perl5", "R", "Android", "flutter", "fvm", "vcpkg",
		"anaconda3", "miniconda3", "miniforge3", "mambaforge", "micromamba", "nltk_data", "scikit_learn_data", "tensorflow_datasets",
	}
	// personalInCaches are the parts of those that hold a person's own files.
	personalInCaches = []string{"go/src", "Library/Mobile Documents", "Library/CloudStorage", "Library/Mail", "Library/Messages"}
	// cacheVariables move a tool's folder. So does any variable that is named for a cache.
	cacheVariables = []string{
		"GOPATH", "CARGO_HOME", "CARGO_TARGET_DIR", "GRADLE_USER_HOME", "PNPM_HOME", "HF_HOME", "TORCH_HOME", "CONDA_PREFIX",
		"PLAYWRIGHT_BROWSERS_PATH", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME",
	}
)

// addPersonal locks what no checkpoint holds: the visible files and folders in
// home, and the person's other repositories.
func (l *layout) addPersonal(env environment) {
	if within(l.Home, l.Root) { // an agent that works in home has nothing else
		return
	}
	theirs, tools := l.sortHome()
	shares := l.expand(l.Config.Share)
	// Only in a writable home can a name at its top be made or removed.
	atTop := slices.ContainsFunc(l.Approved, func(path string) bool { return path == l.Home || filepath.Dir(path) == l.Home })
	if len(theirs) > maxPersonal && !atTop && !l.among(l.Home, shares) {
		l.rules = slices.DeleteFunc(l.rules, func(r rule) bool { return r.kind == homeOrTemp && r.path == l.Home })
		l.add(personal, l.Home)
		l.add(homeOrTemp, tools...)
	}
	theirs = slices.Concat(theirs, below(l.Home, personalInCaches...), l.Repositories, l.siblings())
	l.add(shared, l.caches(env)...)
	for _, dir := range filepath.SplitList(env.get("GOPATH")) {
		theirs = append(theirs, filepath.Join(dir, "src"))
	}
	l.add(personal, slices.DeleteFunc(theirs, func(path string) bool {
		p := l.disk.find(path)
		return p.absent || within(l.Home, p.path) || p.path == "/tmp" || within(p.path, l.Root) || l.opens(p.path, shares)
	})...)
}

// sortHome divides the top of home into the person's paths and the tools'.
func (l *layout) sortHome() (theirs, tools []string) {
	entries, _ := os.ReadDir(l.Home)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(l.Home, entry.Name())
		hidden := strings.HasPrefix(name, ".") && !strings.Contains(name, "dotfiles")
		if hidden || slices.Contains(cachesInHome, name) || entry.IsDir() && rebuilt.Known(path) {
			if entry.Type()&fs.ModeSymlink == 0 { // a link could lead to anything
				tools = append(tools, path)
			}
		} else {
			theirs = append(theirs, path)
		}
	}
	return theirs, tools
}

// opens reports whether a path is shared, or is one that the gate has let this command change.
func (l *layout) opens(path string, shares []string) bool {
	return l.among(path, shares) || slices.ContainsFunc(l.Approved, func(approved string) bool {
		matched, _ := filepath.Match(approved, path)
		return matched || approved == path
	})
}

// caches lists the tools' folders that a variable or a link may have moved among the person's own.
func (l *layout) caches(env environment) (dirs []string) {
	named := below(l.Home, ".cache", ".config", ".local", ".npm", ".cargo", ".m2", ".gradle")
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); slices.Contains(cacheVariables, name) || strings.Contains(strings.ToUpper(name), "CACHE") {
			named = append(named, filepath.SplitList(value)...)
		}
	}
	for _, dir := range named {
		if p := l.disk.find(dir); p.dir && p.path != l.Home && within(p.path, l.Home) {
			dirs = append(dirs, p.path)
		}
	}
	return dirs
}

// siblings lists the repositories beside the main checkout, if that is in a
// temporary folder or a dot-folder, which are otherwise open.
func (l *layout) siblings() (repos []string) {
	parent := filepath.Dir(l.Checkout)
	open := within(parent, l.Temp) || within(parent, "/tmp") || strings.HasPrefix(parent, l.Home+"/.")
	if !open || parent == l.Temp || parent == "/tmp" {
		return nil
	}
	for _, entry := range firstEntries(parent, maxPersonal) {
		if dir := filepath.Join(parent, entry.Name()); entry.IsDir() && fspath.Exists(filepath.Join(dir, ".git")) {
			repos = append(repos, dir)
		}
	}
	return repos
}
