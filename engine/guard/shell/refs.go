package shell

import (
	"slices"
	"strings"

	"jig/models"
)

const (
	heads, tags = "refs/heads/", "refs/tags/"
	// ownBranch stands for a branch that the line has made, or for a detached HEAD.
	ownBranch = "."
)

// refChanges lists the branches, tags and stash entries that a call of git moves
// or deletes if they exist. Whose they are is for the gate to find out.
func (w *walker) refChanges(a *arguments) []models.RefChange {
	if len(a.operands) == 0 {
		return nil
	}
	command, rest := a.operands[0].text, a.operands[1:]
	switch command {
	case "branch":
		return w.branchChanges(a, rest)
	case "tag":
		if a.hasAny("-d --delete") {
			return refsNamed(tags, rest)
		} else if a.hasAny("-f --force") {
			return refsNamed(tags, first(rest))
		}
	case "checkout", "switch", "worktree":
		if command != "worktree" {
			w.noteSwitch(a, rest)
		}
		return refsNamed(heads, slices.Concat(a.valuesOf("-B", false), a.localValues("-C"), a.valuesOf("--force-create", false)))
	case "stash":
		return w.stashChanges(rest)
	case "fetch", "pull":
		return w.fetchChanges(a, command, rest)
	case "update-ref", "symbolic-ref":
		return w.plumbingChanges(a, command, rest)
	case "rebase":
		return w.rebaseChanges(a, rest)
	case "reset":
		if len(rest) == 1 && rest[0].text != "HEAD" && !a.has("--") {
			return w.currentBranch()
		}
	case "commit", "merge", "cherry-pick", "revert", "am":
		return w.currentBranch()
	}
	return nil
}

func (a *arguments) hasAny(options list) bool {
	return slices.ContainsFunc(strings.Fields(string(options)), a.has)
}

// hasLocal reports whether one of the options is given after the subcommand.
func (a *arguments) hasLocal(options list) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return !o.global && options.has(o.name) })
}

// localValues is valuesOf for an option that means something else before the subcommand.
func (a *arguments) localValues(name string) (words []word) {
	for _, o := range a.options {
		if o.name == name && o.valued && !o.global {
			words = append(words, o.value)
		}
	}
	return words
}

func first(words []word) []word { return words[:min(1, len(words))] }

func refsNamed(prefix string, names []word) (changes []models.RefChange) {
	for _, name := range names {
		ref := prefix + display(name.text)
		if computed(name.text) || strings.Contains(name.text, "@{") {
			ref = models.SomeRef
		}
		changes = append(changes, models.RefChange{Ref: ref})
	}
	return changes
}

func (w *walker) currentBranch() []models.RefChange {
	if w.switched == ownBranch {
		return nil
	}
	return []models.RefChange{{Ref: models.CurrentBranch, Switched: w.switched}}
}

// noteSwitch follows which branch the later parts of the line act on.
func (w *walker) noteSwitch(a *arguments, rest []word) {
	switch {
	case a.hasLocal("-b -B -c -C -d") || a.hasAny("--create --force-create --orphan --detach"):
		w.switched = ownBranch
	case len(rest) != 1 || a.has("--"):
	case rest[0].text == "-" || !exact(rest[0].text):
		w.switched = ""
	default:
		w.switched = rest[0].text
	}
}

func (w *walker) branchChanges(a *arguments, rest []word) []models.RefChange {
	moves, copies := a.hasAny("-m -M --move"), a.hasLocal("-c -C") || a.has("--copy")
	switch {
	case a.hasAny("-r --remotes"):
		return nil
	case a.hasAny("-d -D --delete") || moves && len(rest) > 1:
		return refsNamed(heads, rest)
	case moves:
		return append(w.currentBranch(), refsNamed(heads, rest)...)
	case copies:
		return refsNamed(heads, rest[max(0, len(rest)-1):])
	case a.hasAny("-f --force"):
		return refsNamed(heads, first(rest))
	}
	return nil
}

func (w *walker) stashChanges(rest []word) []models.RefChange {
	if len(rest) == 0 || list("push save").has(rest[0].text) {
		w.stashed++
		return nil
	}
	action, entry := rest[0].text, rest[1:]
	switch {
	case action == "clear":
		return []models.RefChange{{Ref: models.WholeStash}}
	case action == "branch":
		entry = entry[min(1, len(entry)):]
	case action != "pop" && action != "drop":
		return nil
	}
	number := "0"
	if len(entry) > 0 {
		number = strings.TrimSuffix(strings.TrimPrefix(entry[0].text, "stash@{"), "}")
	}
	// Each entry that the line adds or takes shifts the numbers of the others.
	change := models.RefChange{Ref: "stash@{" + number + "}", Stashed: w.stashed > 0 && number == "0"}
	if !isNumber(number) || w.stashed != 0 && !change.Stashed {
		change.Ref = models.WholeStash
	}
	w.stashed--
	return []models.RefChange{change}
}

// fetchChanges finds the refspecs that end in a branch or a tag, or that fill a remote's branch from a folder.
func (w *walker) fetchChanges(a *arguments, command string, rest []word) (changes []models.RefChange) {
	fromFolder := len(rest) > 0 && strings.IndexAny(rest[0].text, "./") == 0
	for _, spec := range slices.Concat(rest[min(1, len(rest)):], a.valuesOf("--refmap", false)) {
		switch _, to, _ := strings.Cut(spec.text, ":"); {
		case to == "", !fromFolder && matchesAny("refs/remotes/*|remotes/*", to):
		case strings.HasPrefix(to, "refs/"):
			changes = append(changes, refsNamed("", []word{spec.with(to)})...)
		case matchesAny("heads/*|tags/*|remotes/*", to):
			changes = append(changes, refsNamed("refs/", []word{spec.with(to)})...)
		default:
			changes = append(changes, refsNamed(heads, []word{spec.with(to)})...)
		}
	}
	if a.hasAny("-P --prune-tags") || a.hasAny("-t --tags") && a.hasAny("-f --force") {
		changes = append(changes, models.RefChange{Ref: tags + "*"})
	}
	if command == "pull" {
		changes = append(changes, w.currentBranch()...)
	}
	return changes
}

func (w *walker) plumbingChanges(a *arguments, command string, rest []word) []models.RefChange {
	switch {
	case a.has("--stdin"):
		return []models.RefChange{{Ref: models.SomeRef}}
	case len(rest) == 0 || len(rest) == 1 && !a.hasAny("-d --delete"):
		return nil
	case rest[0].text == "refs/stash":
		return []models.RefChange{{Ref: models.WholeStash}}
	case rest[0].text != "HEAD":
		return refsNamed("", first(rest))
	case command == "update-ref":
		return w.currentBranch()
	case len(rest) > 1:
		w.switched = strings.TrimPrefix(rest[1].String(), heads)
	}
	return nil
}

// rebaseChanges knows that a second operand is the branch to check out and rebase.
func (w *walker) rebaseChanges(a *arguments, rest []word) []models.RefChange {
	if a.hasAny("--continue --abort --skip --quit --edit-todo") {
		return nil
	}
	if a.has("--update-refs") { // which moves every branch in the range
		return []models.RefChange{{Ref: models.SomeRef}}
	}
	if len(rest) > 1 || len(rest) == 1 && a.has("--root") {
		branch := rest[len(rest)-1]
		if !exact(branch.text) {
			return refsNamed(heads, []word{branch})
		}
		w.switched = branch.text
	}
	return w.currentBranch()
}
