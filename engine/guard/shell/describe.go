package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"jig/models"
)

// describe makes the part for a call from its settings.
func (w *walker) describe(name string, c call, a *arguments) Part {
	part := c.part()
	part.Action, part.Risk = a.action(name), a.settings.get(keyRisk)
	part.Discards = Discard(a.settings.get(keyDiscards))
	part.Opaque = len(w.sources(c, a)) > 0
	does := a.settings.get(keyDoes)
	part.External = does == doesRemoteRead || does == doesRemoteWrite
	if does == doesRead || does == doesRemoteRead || w.onlyQueries(a) {
		part.Effect = models.Read
	}
	w.addTargets(&part, a)
	w.addFiles(name, &part, a)
	switch {
	case name == "find":
		part.Files = w.searchFiles(c)
	case name == "git" && part.External:
		placeGitRemote(&part, a)
	}
	if a.asksForHelp(c) {
		part.External, part.Effect, part.Risk, part.Discards = false, models.Read, "", ""
	} else if name == "git" && does != doesRead {
		part.Refs = w.refChanges(a)
	}
	part.Signals = w.signalled(a)
	for _, task := range slices.Concat(a.pick(keyTasks), a.pick(keyExecutes)) {
		if part.Risk == "" && isNamedToShip(task.text) {
			part.Effect, part.Risk = models.Write, namedToShip
			part.Action = strings.TrimSuffix(part.Action, " "+task.String()) + " " + task.String()
		}
	}
	changes := slices.ContainsFunc(part.Files, func(f File) bool { return f.Access >= Writes })
	// A script of the project's own may share its name with a harmless program.
	own := strings.Contains(c.args[0].text, "/") && !strings.Contains(c.args[0].text, "bin/")
	if !part.External && (changes || own || part.Risk != "") {
		part.Effect = models.Write
	}
	return part
}

// action returns the program with its subcommand.
func (a *arguments) action(name string) string {
	if action := a.settings.get(keyAction); action != "" {
		return name + " " + action
	}
	n, _ := strconv.Atoi(a.settings.get(keySubcommands))
	for i, operand := range a.operands[:min(n, len(a.operands))] {
		if i > 0 && (!exact(operand.text) || isNumber(operand.text) || strings.ContainsAny(operand.text, " /.=")) {
			break
		}
		name += " " + operand.String()
	}
	return name
}

// asksForHelp reports whether the call only prints help or a version. Among
// other words, --help may be a value or data, so it counts only straight after
// a subcommand.
func (a *arguments) asksForHelp(c call) bool {
	last := c.args[len(c.args)-1].text
	if len(c.args) == 2 && (last == "--help" || last == "--version") {
		return true
	}
	depth, _ := strconv.Atoi(a.settings.get(keySubcommands))
	if depth == 0 || len(c.args) < 2 {
		return false
	}
	if len(c.args) == 2 && list("version -v -V -version").has(last) || c.args[1].text == "help" {
		return !a.ruled && a.settings.get(keyTasks) == ""
	}
	if depth > 1 {
		depth++ // Such programs have groups within groups.
	}
	words := len(c.args) - 2
	return list("--help -help -h").has(last) && !a.takesValue(last) && len(a.operands) == words && words <= depth && a.has(last)
}

// onlyQueries reports whether a database client is given statements, and all of
// them only read.
func (w *walker) onlyQueries(a *arguments) bool {
	statements := a.pick(keySQL)
	return len(statements) > 0 && !slices.ContainsFunc(statements, func(s word) bool {
		return !w.spend(len(s.text)) || !isReadOnlySQL(s.text)
	})
}

func (w *walker) addTargets(part *Part, a *arguments) {
	for _, target := range a.pick(keyTargets) {
		part.Targets = appendNew(part.Targets, target.String())
	}
	for _, choice := range a.pick(keyChooses) {
		w.chosen = appendNew(w.chosen, choice.String())
	}
	if part.External && a.settings.get(keyTargets) != "" && w.spend(wordCost*len(w.chosen)) {
		part.Targets = appendNew(part.Targets, w.chosen...)
	}
	urls := a.pick(keyURLs)
	places := slices.Concat(urls, a.pick(keyHosts))
	for _, operand := range a.operands {
		if a.isRemote(operand) {
			places = append(places, operand)
		}
	}
	here := len(urls) > 0
	for _, place := range places {
		if file, ok := strings.CutPrefix(place.text, "file://"); ok {
			part.Files = w.addFile(part.Files, place.with(file), part.Dir, Reads, false)
			continue
		}
		host := hostOf(place.text)
		here = here && isLoopback(host)
		if host != "" && host != anything {
			part.Targets = appendNew(part.Targets, display(host))
		}
	}
	part.External = part.External && !here
}

// isRemote reports whether an operand names a place on another machine.
func (a *arguments) isRemote(operand word) bool {
	globs := a.settings.get(keyRemote)
	if globs == "" || strings.HasPrefix(operand.text, "/") || strings.HasPrefix(operand.text, "./") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(globs), func(glob string) bool { return matches(glob, operand.text) })
}

func (a *arguments) isRecursive() bool {
	return slices.ContainsFunc(strings.Fields(a.settings.get(keyRecursive)), func(o string) bool { return o == "always" || a.has(o) })
}

func (w *walker) addFiles(name string, part *Part, a *arguments) {
	recursive := a.isRecursive()
	moves := a.settings.get(keyDeletes) == a.settings.get(keyReads)
	add := func(k key, access Access) {
		for _, file := range a.pick(k) {
			if name == "git" && access == Reads {
				file = gitFile(file)
			}
			switch {
			case a.isRemote(file):
			case k == keyReplaces, k == keyDeletes && !moves:
				part.Files = w.addLost(part.Files, file, part.Dir, access, recursive)
			default:
				part.Files = w.addFile(part.Files, file, part.Dir, access, recursive)
			}
		}
	}
	add(keyLists, Lists)
	add(keyReads, Reads)
	add(keyExecutes, Reads)
	add(keyWrites, Writes)
	add(keyReplaces, Writes)
	add(keyDeletes, Deletes)
	for _, file := range a.pick(keyReverts) {
		if exact(file.text) {
			part.Files = w.addLost(part.Files, file, part.Dir, Reverts, false)
		}
	}
	for _, mount := range a.pick(keyMounts) {
		part.Files = w.addMount(part.Files, mount, part.Dir)
	}
	for _, file := range a.pick(keyMentions) {
		part.Files = w.addMention(part.Files, file, part.Dir)
	}
	for _, code := range a.pick(keyCode) {
		part.Files = w.addOpened(part.Files, code.text, part.Dir)
	}
	w.addDestinations(part, a)
}

func (w *walker) addDestinations(part *Part, a *arguments) {
	dests := a.pick(keyInto)
	if len(dests) == 0 {
		return
	}
	sources := slices.Concat(a.pick(keyReads), a.pick(keyLists))
	for _, dest := range dests {
		if a.isRemote(dest) || !w.spend(len(sources)*len(dest.text)+len(sources)) {
			continue
		}
		// The destination is the new name, or a directory that the sources go in.
		part.Files = w.addLost(part.Files, dest, part.Dir, Writes, false)
		for _, source := range sources {
			if name := baseName(source.text); exact(name) && !hasGlob(name) && name != "." && name != ".." && name != "" && !isStream(dest.text) {
				part.Files = w.addLost(part.Files, dest.with(strings.TrimSuffix(dest.text, "/")+"/"+name), part.Dir, Writes, false)
			}
		}
	}
}

// directory returns where an option such as -C leads from dir. A program
// resolves ".." on the disk, so it is only folded where it comes first.
func directory(text, dir string) string {
	to := absolute(text, dir)
	if rest := strings.TrimLeft(text, "./"); to == "" || strings.Contains(rest, "..") {
		return to
	}
	return path.Clean(to)
}
