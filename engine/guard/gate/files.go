package gate

import (
	"os"
	"path"
	"slices"
	"strings"

	"jig/engine/guard/shell"
	"jig/models"
)

// concern is what the files of a subject add to its decision. The zero value
// is none.
type concern struct {
	decision    models.Decision
	why, origin string
	// firm is set when no rule and no earlier answer may lift it.
	firm bool
	// files are those that a person is asked about.
	files []touch
}

// touch is one file of a subject, under every name that it has.
type touch struct {
	shell.File
	names []string
	// reals holds the real path, or two if it depends on when ".." is folded.
	reals []string
	globs bool
}

func (t touch) changes() bool { return t.Access >= shell.Writes }

func (t touch) verb() string {
	return [...]string{"lists", "names", "reads", "writes", "deletes", "reverts"}[t.Access]
}

func asks(why string) concern { return concern{decision: models.Ask, why: why, origin: originTable} }

func firmly(decision models.Decision, p protected, why string) concern {
	return concern{decision: decision, why: why, origin: p.origin(), firm: true}
}

// worse returns the stricter concern, then the firmer one, and else a.
func worse(a, b concern) concern {
	if b.decision != "" && (a.decision == "" || b.decision.Stricter(a.decision) || b.decision == a.decision && b.firm && !a.firm) {
		return b
	}
	return a
}

// inspect returns the worst concern among a subject's files.
func (s *fileSystem) inspect(sub *subject) (worst concern) {
	var asked []touch
	for _, file := range sub.Files {
		if isDevice(file) || file.Access == shell.Reverts && !s.present(file.Path) {
			continue
		}
		t := s.touch(sub, file)
		if t.changes() && s.ownFolder(t) != "" {
			continue
		}
		c := s.protection(sub, t)
		if c.decision != models.Deny {
			c = worse(c, worse(s.checkWorktree(t), s.credentials(sub, t)))
		}
		worst = worse(worst, c)
		if c.decision == models.Deny {
			break
		}
		if c.decision == models.Ask {
			asked = append(asked, t)
		}
	}
	worst.files = asked
	return worst
}

func (s *fileSystem) touch(sub *subject, file shell.File) touch {
	t := touch{File: file, globs: sub.tool == models.ToolBash && hasGlob(file.Path)}
	if file.Computed {
		// The variables may have other values by then, so this only ever tightens.
		guess := os.Expand(strings.ReplaceAll(file.Path, `"`, ""), func(name string) string {
			if value := s.machine.Getenv(name); value != "" {
				return value
			}
			return "/$" + name
		})
		t.names = s.trace(path.Join("/", guess), true)
		return t
	}
	t.names = s.trace(file.Path, file.Access == shell.Deletes)
	t.reals = []string{t.names[len(t.names)-1]}
	// A file tool may fold ".." before the kernel sees the path.
	if sub.tool != models.ToolBash && strings.Contains(file.Path, "..") {
		t.names = append(t.names, s.trace(path.Clean(file.Path), false)...)
		t.reals = slices.Compact(append(t.reals, t.names[len(t.names)-1]))
	}
	return t
}

// find returns the protected path that a file is inside, or else above.
func (t touch) find(paths []protected) (found protected, how relation) {
	for _, p := range paths {
		for _, name := range t.names {
			if r := relate(name, p.path, t.globs); r > how && !within(t.names[len(t.names)-1], p.except) {
				found, how = p, r
			}
		}
	}
	return found, how
}

// protection checks a file against the secret and the guarded paths.
func (s *fileSystem) protection(sub *subject, t touch) concern {
	secret, how := t.find(s.allSecret())
	switch {
	case how == inside && s.publicKey(t, secret):
	case how == inside && t.Access == shell.Names && !sub.Unknown:
		// Such a program uses a key, as ssh -i does, and does not show it.
		return asks("uses " + s.short(secret.path) + ", which is secret")
	case how == inside:
		return firmly(models.Deny, secret, s.touches(t, secret)+" is secret")
	case how == above && !t.Computed && (t.Access == shell.Deletes || t.Access == shell.Reads && t.Recursive):
		return firmly(models.Deny, secret, t.verb()+" a folder that holds "+s.short(secret.path)+", which is secret")
	case t.changes() && s.inTicket(t):
		return s.guardTicket(t)
	case t.changes():
		return s.guard(sub, t)
	case t.Access == shell.Names && sub.Unknown:
		if p, how := s.findGuarded(t); how == inside && p.own {
			return firmly(models.Ask, p, "hands "+s.short(p.path)+", which is jig's own, to a program that may change it")
		}
	}
	return concern{}
}

// touches starts a sentence about a file inside a protected path.
func (s *fileSystem) touches(t touch, p protected) string {
	name := t.names[len(t.names)-1]
	if below(name, p.path) {
		return t.verb() + " " + s.short(name) + ", and " + s.short(p.path)
	}
	return t.verb() + " " + s.short(p.path) + ", which"
}

func (s *fileSystem) findGuarded(t touch) (protected, relation) {
	found, how := t.find(s.allGuarded())
	// A star that stands for a search's results is no glob. Otherwise one jig.toml
	// would stop every "grep -l | xargs sed -i" beside it.
	globs := t.globs && !t.Picked
	for _, name := range t.names {
		if p, r := s.guardedName(name, globs); r > how {
			found, how = p, r
		}
	}
	return found, how
}

func (s *fileSystem) guard(sub *subject, t touch) concern {
	p, how := s.findGuarded(t)
	switch {
	case how == inside:
		if c, ok := s.askableChange(t, p); ok {
			return c
		}
		return firmly(models.Deny, p, s.touches(t, p)+" is guarded: an agent may only read it")
	case how == apart || t.Computed:
		return concern{}
	case t.reals[0] == s.root() && s.at.Checkout != "":
		// The worktree as a whole is the worker's, and checkWorktree judges it.
		return concern{}
	case t.Access == shell.Deletes:
		return firmly(models.Deny, p, "deletes a folder that holds "+s.short(p.path)+", which is guarded")
	case sub.Action == "mkdir" || t.reals[0] == s.root() || t.reals[0] == s.tempDir(t.reals[0]):
		return concern{}
	case !t.Recursive && !s.inWorktree(t.reals[0]):
		// As in "cp notes ~". What it puts in the folder is a file of its own.
		return concern{}
	}
	return firmly(models.Ask, p, "writes to a folder that holds "+s.short(p.path)+", which is guarded")
}

// checkWorktree asks about a change outside the worktree and the temporary folders,
// and about deleting the whole of either.
func (s *fileSystem) checkWorktree(t touch) concern {
	if !t.changes() || t.Access == shell.Writes && s.inTicket(t) {
		return concern{}
	}
	if t.Access == shell.Reverts && (!s.at.Checkpointed || !s.inWorktree(t.reals[0])) {
		return asks("discards uncommitted work in " + s.short(t.reals[0]))
	}
	if t.Computed {
		return asks(t.verb() + " " + t.Path + ", a path that is only known at run time")
	}
	for _, name := range t.reals {
		whole := name
		if dir, last := path.Split(name); t.globs && strings.Trim(last, "*") == "" {
			whole = path.Clean(dir)
		}
		deletes := t.Access == shell.Deletes
		temp := s.tempDir(name)
		switch {
		case deletes && whole == s.root() && (!s.at.Checkpointed || name == whole || t.Deep):
			return asks("can delete everything in the worktree")
		case deletes && t.Recursive && s.root() == s.home() && temp == "":
			return asks("deletes " + s.short(name) + ", which is in no worktree")
		case s.inWorktree(name):
		case deletes && relate(name, s.checkout(), t.globs) == above && s.at.Checkout != "" || deletes && name == s.checkout():
			return firmly(models.Deny, protected{}, "deletes the main checkout, which holds guarded files")
		case temp == "" || deletes && (whole == temp || within(s.root(), name)):
			return asks(t.verb() + " " + s.short(name) + ", which is outside the worktree")
		}
	}
	return concern{}
}

func changesDisk(file shell.File) bool { return file.Access >= shell.Writes && !isDevice(file) }

// isDevice reports whether a file is one that keeps nothing.
func isDevice(file shell.File) bool {
	name, ok := strings.CutPrefix(file.Path, "/dev/")
	if !ok || file.Access == shell.Deletes {
		return false
	}
	switch name {
	case "null", "zero", "full", "random", "urandom", "tty", "stdin", "stdout", "stderr":
		return true
	}
	number, ok := strings.CutPrefix(name, "fd/")
	return ok && strings.Trim(number, "0123456789") == ""
}
