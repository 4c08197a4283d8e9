package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// resolved returns s with real paths for the folders that others are compared with.
func (s Spec) resolved(d disk) Spec {
	for _, path := range []*string{&s.Home, &s.Temp, &s.Root, &s.Checkout, &s.GitDir, &s.Scratch} {
		if *path != "" {
			*path = d.find(*path).path
		}
	}
	return s
}

// plan collects every rule but those for the project's own secrets.
func (s Spec) plan(env environment) *layout {
	l := &layout{disk: disk{}}
	l.Spec = s.resolved(l.disk)
	// A command can make a path in the worktree lead anywhere, so those open nothing.
	l.add(shared, slices.DeleteFunc(l.expand(s.Config.Share), func(path string) bool { return within(path, l.Root) })...)
	l.add(homeOrTemp, l.Home, l.Temp, "/tmp", "/var/tmp")
	if filepath.Base(l.Temp) == "T" { // on macOS, Swift and clang keep their module cache beside it
		l.add(homeOrTemp, filepath.Join(filepath.Dir(l.Temp), "C"))
	}
	l.add(work, l.Root, l.GitDir)
	// The person works in the main checkout. It is read-only, so no sweep need undo their changes.
	if !l.holdsHomeOrTemp(l.Checkout) {
		l.add(personal, l.Checkout)
	}
	l.addPersonal(env)
	l.addApproved()

	guards := slices.Concat(s.Guarded, below(l.Home, lockedInHome...), l.inConfig(env, lockedInConfig...), l.expand(s.Config.Lock))
	tools := l.toolchains(env)
	l.addWritable(slices.Concat(guards, tools, []string{s.Scratch}))
	l.add(work, filepath.Join(l.Home, ".docker/buildx"))
	l.add(toolchain, slices.DeleteFunc(tools, func(dir string) bool { return l.among(dir, s.Writable) })...)
	l.add(guarded, slices.DeleteFunc(slices.Concat(guards, l.gitPrograms(env)), func(path string) bool {
		return l.disk.find(path).path == l.GitDir
	})...)
	l.add(guarded, slices.DeleteFunc(linksIn(l.folders(s.Guarded)), func(path string) bool { return l.holdsWork(path) })...)
	l.addNames()
	l.add(guarded, s.Self)
	l.add(shown, l.Scratch)

	l.addRuntime(env)
	l.add(socket, l.sockets(env)...)
	l.add(secret, l.secrets(env)...)
	l.addSettings(env)
	l.addStartupFiles(env)
	for _, path := range linksIn(l.folders(s.Secret)) {
		if !l.among(filepath.Dir(path), s.Reveal) && !l.holdsWork(path) && within(l.disk.find(path).path, l.Home) {
			l.add(secret, path)
		}
	}
	if l.Scratch != "" {
		l.add(secret, filepath.Join(l.Scratch, quarantineDir))
	}
	if s.ReadOnly {
		l.rules = slices.DeleteFunc(l.rules, func(r rule) bool { return r.kind.writable() })
		l.add(system, l.Home, l.Root, l.GitDir, l.Checkout)
		l.add(homeOrTemp, l.Temp, "/tmp")
	}
	l.addRevealed()
	// A shown file that has since become a link is no longer the one that the gate judged.
	l.add(public, slices.DeleteFunc(slices.Clone(s.Shown), func(path string) bool { p := l.disk.find(path); return p.path != path || p.dir })...)
	return l
}

func (s Spec) secrets(env environment) []string {
	return slices.Concat(s.Secret, below(s.Home, credentialsInHome...), s.inConfig(env, credentialsInConfig...), s.expand(s.Config.Hide))
}

// addRevealed opens what is revealed inside a hidden folder.
func (l *layout) addRevealed() {
	for _, path := range l.Reveal {
		p := l.disk.find(path)
		if slices.ContainsFunc(l.rules, func(r rule) bool { return r.kind.hidden() && within(p.path, r.path) }) {
			l.add(lent, path)
		}
	}
}

func (l *layout) add(k kind, paths ...string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			continue
		}
		r := rule{place: l.disk.find(path), kind: k}
		if k.hidden() && l.among(r.path, l.Reveal) {
			// It stays a mount point: replacing it would uncover it in every other sandbox.
			r.kind = lent
		}
		// Another user's folder keeps its own secrets.
		foreign := r.shut && !owned(r.path)
		// A variable may name the null device as its config file.
		device := within(r.path, "/proc") || within(r.path, "/dev") && !within(r.path, "/dev/shm")
		if r.path == "/" || foreign || device || (r.absent || r.shut) && r.kind.writable() {
			continue
		}
		if k == guarded || k == toolchain || k == secret {
			for _, met := range r.links {
				met.Secret = k == secret
				l.links = append(l.links, met)
			}
		}
		l.rules = append(l.rules, r)
	}
}

// among reports whether path leads into one of dirs.
func (l *layout) among(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(l.disk.find(path).path, l.disk.find(dir).path) })
}

func (l *layout) folders(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !l.disk.find(path).dir })
}

// holdsWork reports whether protecting path would take home, the worktree or
// the temporary folder with it.
func (l *layout) holdsWork(path string) bool {
	dir := l.disk.find(path).path
	return within(l.Root, dir) || l.holdsHomeOrTemp(dir)
}

func (l *layout) holdsHomeOrTemp(dir string) bool {
	return within(l.Home, dir) || within(l.Temp, dir) || within("/tmp", dir)
}

// addApproved opens a folder, since a file is made, replaced or removed through
// the one that holds it. A path that has become a link is not what was judged.
func (l *layout) addApproved() {
	for _, path := range l.Approved {
		p := l.disk.find(path)
		if p.path != path || within(path, l.Root) {
			continue
		}
		for !p.dir && filepath.IsAbs(p.path) {
			p = l.disk.find(filepath.Dir(p.path))
		}
		l.add(shared, p.path)
	}
}

// addWritable passes over a folder that only a link leads into a guarded one,
// since a command may have made the link while the folder was absent.
func (l *layout) addWritable(guards []string) {
	for _, dir := range l.Writable {
		strays := slices.ContainsFunc(guards, func(guard string) bool {
			return l.among(dir, []string{guard}) && !within(dir, guard)
		})
		if !strays || l.disk.find(dir).path == dir {
			l.add(work, dir)
		}
	}
}

// toolchains lists the version managers that are installed, and the folders on PATH
// that a command could otherwise write.
func (l *layout) toolchains(env environment) []string {
	dirs := l.folders(below(l.Home, toolchains...))
	for _, dir := range filepath.SplitList(env.get("PATH")) {
		if l.among(dir, []string{l.Home, l.Temp, "/tmp"}) && !l.among(dir, []string{l.Root}) && !l.holdsWork(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

// names lists the guarded names in the worktree, the checkout and the folders above them.
func (l *layout) names() (paths []string) {
	seen := map[string]bool{}
	for _, tree := range l.trees() {
		paths = append(paths, below(tree, lockedNames...)...)
		paths = append(paths, filepath.Join(tree, ".git"))
		for dir := tree; !seen[dir] && dir != "/" && (dir == l.Home || !within(l.Home, dir)); dir = filepath.Dir(dir) {
			seen[dir] = true
			paths = append(paths, below(dir, l.GuardedNames...)...)
		}
	}
	if l.GitDir == "" { // so that `git init` works
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == filepath.Join(l.Root, ".git") })
	}
	return paths
}

func (s Spec) trees() []string {
	return slices.DeleteFunc(slices.Compact([]string{s.Root, s.Checkout}), func(tree string) bool { return tree == "" || s.Disposable && tree == s.Root })
}

// addRuntime hides the login's runtime folder, which holds the session bus,
// systemd's socket, the display's and most agents'.
func (l *layout) addRuntime(env environment) {
	for _, dir := range []string{env.get("XDG_RUNTIME_DIR"), "/run/user/" + strconv.Itoa(os.Getuid())} {
		if path := l.disk.find(dir).path; filepath.IsAbs(dir) && !within(l.Home, path) && path != l.Temp && path != "/tmp" {
			l.add(runtimeDir, dir)
			l.add(shown, filepath.Join(dir, "fnm_multishells")) // it is on PATH
		}
	}
}
