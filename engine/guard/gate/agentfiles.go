package gate

import (
	"path"
	"slices"
	"strings"

	"jig/engine/guard/shell"
)

// An agent's folder is guarded because its settings and hooks are there. This file
// has the exceptions: the harmless parts of such folders, and of .git and .ssh.

// ownFolder returns the folder of an agent's plans or memory that a file really lies in, or "".
func (s *fileSystem) ownFolder(t touch) (found string) {
	if t.Computed || s.machine.Own == nil {
		return ""
	}
	patterns := s.machine.Own(s.root())
	if s.at.Checkout != "" { // Worktrees share the main checkout's memory.
		patterns = append(patterns, slices.DeleteFunc(s.machine.Own(s.checkout()), func(dir string) bool { return within(dir, s.checkout()) })...)
	}
	for _, name := range t.reals {
		if found = s.folderAmong(name, patterns); found == "" {
			return ""
		}
	}
	return found
}

// folderAmong returns the folder above a real path that one of the patterns names.
// Only what precedes a pattern's last name is followed through links, since a command can make the rest.
func (s *fileSystem) folderAmong(name string, patterns []string) string {
	for _, pattern := range patterns {
		fixed, _, _ := strings.Cut(pattern, "*")
		fixed = path.Dir(fixed)
		pattern = s.real(fixed) + pattern[len(fixed):]
		for dir := name; dir != "/" && dir != "."; dir = path.Dir(dir) {
			if matched, _ := path.Match(pattern, dir); matched || dir == pattern {
				return dir
			}
		}
	}
	return ""
}

// instructionFolder returns the skills, commands or the like that a file lies in, or "".
func (s *fileSystem) instructionFolder(t touch) (found string) {
	if t.Computed {
		return ""
	}
	var patterns []string
	for _, name := range s.machine.Instructions {
		patterns = append(patterns, path.Join(s.root(), name), path.Join(s.home(), name))
	}
	for _, name := range t.reals {
		// A skill's folder can hold a plugin, whose hooks would run.
		name = strings.TrimSuffix(strings.TrimSuffix(name, "/.gitignore"), "/.gitkeep")
		if found = s.folderAmong(name, patterns); found == "" || strings.Contains(name[len(found):], "/.") {
			return ""
		}
	}
	return found
}

// askableChange returns an ask for the changes in a guarded folder that a person may allow. Others are denied.
func (s *fileSystem) askableChange(t touch, p protected) (_ concern, ok bool) {
	switch {
	case p.own || p.line.File != "":
	case s.instructionFolder(t) != "":
		return asks(t.verb() + " " + s.short(t.reals[0]) + ", which agents take as instructions"), true
	case t.Access == shell.Deletes && !t.Computed && path.Base(p.path) == ".git" && strings.HasSuffix(t.reals[0], ".lock"):
		return asks("deletes " + s.short(t.reals[0]) + ", which a running git may be using"), true
	}
	return concern{}, false
}

// publicKey reports whether a file is only read, and is the public half of an ssh key.
func (s *fileSystem) publicKey(t touch, p protected) bool {
	return !t.changes() && !t.Computed && p.source == byDefault && path.Base(p.path) == ".ssh" &&
		!slices.ContainsFunc(t.names, func(name string) bool { return !strings.HasSuffix(name, ".pub") })
}

// exceptions lists the protected folders that the sandbox must open for a part of
// a command line, and the files that it must show.
func (c *evaluation) exceptions(s *subject) (opens, shows []string) {
	for _, file := range s.Files {
		if file.Computed || file.Access < shell.Writes && !strings.HasSuffix(file.Path, ".pub") {
			continue
		}
		t := c.fs.touch(s, file)
		if p, how := t.find(c.fs.allSecret()); how == inside && c.fs.publicKey(t, p) {
			shows = append(shows, t.reals[0])
			if t.globs && c.machine.Glob != nil {
				matched, _ := c.machine.Glob(t.reals[0]) // the sandbox passes over a link among them
				shows = append(shows, matched...)
			}
		} else if dir := c.fs.ownFolder(t) + c.fs.instructionFolder(t); t.changes() && dir != "" {
			opens = append(opens, dir)
		}
	}
	return opens, shows
}
