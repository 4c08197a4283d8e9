package gate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"jig/engine/guard/shell"
	"jig/models"
)

// unsaved asks about a subject that would destroy work of which there is no
// copy. If a checkpoint has one, discarding that work is no risk.
func (s *fileSystem) unsaved(sub *subject) concern {
	if !sub.mayChangeFiles() {
		return concern{}
	}
	losses, touched := s.losses(sub)
	discards := s.discards(sub)
	if !s.at.Checkpointed && (sub.Risk != "" || len(losses)+len(discards) == 0 || s.at.Checkout == "" && s.tempDir(s.root()) != "") {
		return concern{}
	}
	if s.at.Unsaved != nil {
		if why := s.at.Unsaved(sub.Action, append(losses, discards...)); why != "" {
			c := asks(why)
			c.files = touched
			return c
		}
	}
	if s.at.Checkpointed && discards != nil {
		sub.Risk = ""
	}
	return concern{}
}

// mayChangeFiles is false for what only reads, and for jig's own tools. A command
// that reads from elsewhere counts, since git pull and npm install are such.
func (s *subject) mayChangeFiles() bool {
	switch {
	case s.need || s.outside || s.tool == models.ToolTicket || s.tool == models.ToolWatch:
		return false
	case s.tool == models.ToolBash && s.External:
		return true
	}
	return s.Effect != models.Read || slices.ContainsFunc(s.Files, changesDisk)
}

// losses lists the named files in the worktree that would not survive. Where
// there are checkpoints, that is every file of a file tool, since only those are saved for it.
func (s *fileSystem) losses(sub *subject) (losses []models.Loss, touched []touch) {
	for _, file := range sub.Files {
		if !file.Lost && (sub.tool == models.ToolBash || !s.at.Checkpointed) || file.Computed {
			continue
		}
		t := s.touch(sub, file)
		for _, name := range t.reals {
			if s.inWorktree(name) {
				losses = append(losses, models.Loss{Path: s.relative(name), Glob: t.globs, Deep: t.Deep})
				touched = append(touched, t)
			}
		}
	}
	return losses, touched
}

// discards lists what a command such as git reset --hard throws away. It is nil
// unless that is certain to lie in the worktree.
func (s *fileSystem) discards(sub *subject) []models.Loss {
	if sub.Discards == "" || sub.Dir == "" || !s.inWorktree(s.real(sub.Dir)) || s.at.Checkout == "" {
		return nil
	}
	if nested := s.otherRepository(sub.Dir); nested != "" {
		return []models.Loss{{Path: s.relative(nested)}}
	}
	switch {
	case sub.Risk == "":
		return []models.Loss{{Path: ".", Spares: models.SparesUntracked}}
	case sub.Discards == shell.DiscardsChanges:
		return []models.Loss{{Path: ".", Spares: models.SparesIgnored}}
	}
	var losses []models.Loss
	for _, file := range sub.Files {
		if name := s.real(file.Path); !file.Computed && s.inWorktree(name) && !hasGlob(name) && !strings.Contains(name, "/:") {
			losses = append(losses, models.Loss{Path: s.relative(name)})
		}
	}
	if len(losses) == 0 || len(losses) < len(sub.Files) {
		return []models.Loss{{Path: "."}}
	}
	return losses
}

// relative takes a real path in the worktree.
func (s *fileSystem) relative(name string) string {
	return cmp.Or(strings.TrimPrefix(path.Clean(name[len(s.root()):]), "/"), ".")
}
