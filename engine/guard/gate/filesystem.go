package gate

import (
	"path"
	"slices"
	"strings"
)

// fileSystem answers questions about paths for one call. Links can change between calls, so
// everything here is resolved afresh, and only when it is needed.
type fileSystem struct {
	*Policy
	disk
	at  Place
	cwd string
	// secrets and guards hold each protected path under every name that it has.
	secrets, guards []protected
	// ticket is the real folder of the active ticket, once that is known.
	ticket *string
}

func (s *fileSystem) root() string     { return s.real(s.at.Root) }
func (s *fileSystem) checkout() string { return s.real(s.at.Checkout) }
func (s *fileSystem) home() string     { return s.real(s.machine.Home) }

// inWorktree takes a real path. An agent started above home has no worktree.
func (s *fileSystem) inWorktree(name string) bool {
	root := s.root()
	return within(name, root) && !below(s.home(), root)
}

// elsewhere returns the real dir if it is not in the worktree, and else "".
func (s *fileSystem) elsewhere(dir string) string {
	if dir == "" || dir == s.at.Root {
		return ""
	}
	if dir = s.real(dir); within(dir, s.root()) {
		return ""
	}
	return dir
}

// otherRepository is like elsewhere, but also tells a repository that is nested
// in the worktree, such as a submodule.
func (s *fileSystem) otherRepository(dir string) string {
	if other := s.elsewhere(dir); other != "" || dir == "" {
		return other
	}
	root := s.root()
	for dir = s.real(dir); below(dir, root); dir = path.Dir(dir) {
		if s.present(dir + "/.git") {
			return dir
		}
	}
	return ""
}

// tempDir returns the temporary folder that holds a real path, if one does.
// Home and repositories do not turn temporary by lying in one.
func (s *fileSystem) tempDir(name string) (found string) {
	for _, dir := range []string{"/tmp", "/private/tmp", "/var/tmp", "/dev/shm", s.machine.Temp} {
		if dir = s.real(dir); dir != "/" && within(name, dir) && len(dir) > len(found) {
			found = dir
		}
	}
	for _, kept := range []string{s.home(), s.checkout(), s.real(s.worktrees)} {
		if within(name, kept) && within(kept, found) {
			return ""
		}
	}
	return found
}

func (s *fileSystem) allSecret() []protected {
	if s.secrets == nil {
		s.secrets = s.withRealNames(s.secret)
	}
	return s.secrets
}

func (s *fileSystem) allGuarded() []protected {
	if s.guards != nil {
		return s.guards
	}
	l := pathList{&s.machine, slices.Clone(s.guarded)}
	if strings.HasSuffix(s.at.Checkout, ".git") {
		l.add(byDefault, s.at.Checkout) // a bare repository
	}
	s.guards = s.withRealNames(l.paths)
	// Some agents keep linked worktrees in their own, guarded, folder.
	if root := s.root(); s.at.Checkout != "" && root != s.checkout() {
		for i, p := range s.guards {
			if p.line.File == "" && !p.own && below(root, p.path) {
				s.guards[i].except = root
			}
		}
	}
	// A guarded file that is a link must not be open to edits at its target.
	l.paths = nil
	for _, file := range s.files {
		l.add(byJig, file)
	}
	for _, dir := range slices.Compact([]string{s.root(), s.checkout()}) {
		l.add(byJig, dir, ownNames...)
		l.add(byDefault, dir, slices.Concat(guardedNames, s.machine.GuardedInProject)...)
	}
	for _, p := range l.paths {
		if target := s.real(p.path); target != p.path && !within(s.root(), target) {
			p.path = target
			s.guards = append(s.guards, p)
		}
	}
	return s.guards
}

func (s *fileSystem) withRealNames(paths []protected) []protected {
	all := slices.Clip(paths)
	for _, p := range paths {
		if target := s.real(p.path); target != p.path {
			p.path = target
			all = append(all, p)
		}
	}
	return all
}

// guardedName looks for the names that are guarded wherever they stand. It
// returns the guarded path, and whether name is inside it or a folder above it.
func (s *fileSystem) guardedName(name string, globs bool) (protected, relation) {
	start := 0
	// A repository may itself lie below such a name.
	if root := s.root(); s.at.Checkout != "" && within(name, root) && root != "/" {
		start = len(root)
	} else if s.at.Checkout != "" && within(name, s.at.Root) && s.at.Root != "/" {
		start = len(s.at.Root)
	}
	found, how := protected{}, apart
	for i := start; i < len(name)-1; i++ {
		if name[i] != '/' {
			continue
		}
		dir, rest := name[:i], name[i+1:]
		for group, names := range [][]string{ownNames, guardedNames, s.machine.GuardedInProject} {
			for _, guarded := range names {
				r := s.relateName(dir, rest, guarded, globs)
				if r > how && (group < 2 || s.inProject(dir)) {
					found, how = protected{path: path.Join("/", dir, guarded), own: group == 0}, r
				}
			}
		}
	}
	return found, how
}

// relateName knows that a glob only matches what exists, so that rm *.toml is
// held back only where there is a jig.toml.
func (s *fileSystem) relateName(dir, rest, guarded string, globs bool) relation {
	guarded = strings.TrimSuffix(guarded, "/")
	r := relate(rest, guarded, false)
	if r != apart || !globs {
		return r
	}
	if r = relate(rest, guarded, true); r == apart || s.missing(dir+"/"+guarded) {
		return apart
	}
	return r
}

func (s *fileSystem) inProject(dir string) bool {
	dir = s.real(dir)
	return within(dir, s.root()) || within(dir, s.checkout()) || within(s.real(s.cwd), dir) && !within(s.home(), dir)
}

// short writes a path as a person would.
func (s *fileSystem) short(name string) string {
	if root := s.root(); below(name, root) && root != "/" && root != s.home() {
		return name[len(root)+1:]
	}
	if home := s.home(); within(name, home) && home != "/" {
		return "~" + name[len(home):]
	}
	return name
}
