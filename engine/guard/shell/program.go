package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jig/models"
)

// program describes a call of a program, and of those that it starts.
func (w *walker) program(c call) {
	defer w.leave()
	if !w.enter() || len(c.args) == 0 || !w.spend(wordCost*len(c.args)) {
		return
	}
	file := plain(c.args[0].text)
	base := baseName(file)
	if !exact(base) || hasGlob(base) && base != "[" {
		part := c.part()
		part.Risk, part.Files = computedProgram, w.mentions(c, c.args[1:])
		w.emit(part)
		w.print(anything)
		return
	}
	name, entry := w.findProgram(file)
	if entry == nil {
		w.unknown(c)
	} else {
		a := w.resolve(entry, c)
		w.withInvocation(invocation{name, a}, func() { w.known(name, entry, c, a) })
	}
	if strings.Contains(file, "/") {
		if text, ok := w.contents(c.args[0], c.env.dir); ok && isShellText(text) {
			w.childShell(c, text, c.args[1:])
		}
	}
}

// findProgram looks a program up as people name it: in any case, with ".exe", with the
// version that npx takes, or with the one that a distribution appends.
func (w *walker) findProgram(file string) (string, *program) {
	name := strings.TrimSuffix(strings.ToLower(baseName(file)), ".exe")
	if i := strings.LastIndexByte(name, '@'); i > 0 {
		name = name[:i]
	}
	if scope, _, ok := strings.Cut(file, "/"); ok && name == "cli" && strings.HasPrefix(scope, "@") {
		name = scope[1:]
	}
	if entry := w.table.entry(name); entry != nil {
		return name, entry
	}
	if short := strings.TrimRight(name, "0123456789.-"); short != name && short != "" {
		return short, w.table.entry(short)
	}
	return name, nil
}

// known describes a call of a program that the table has.
func (w *walker) known(name string, entry *program, c call, a arguments) {
	for _, dir := range a.pick(keyDir) {
		c.env.dir = directory(dir.text, c.env.dir)
	}
	if name == "git" && a.namesGitDir() {
		c.env.dir = ""
	}
	part := w.describe(name, c, &a)
	if entry.broken != "" {
		part.Effect, part.Risk = models.Write, "is named in "+entry.broken+", which has an error"
	}
	inner := a.command()
	scripts := a.scripts()
	// A wrapper is no part of its own, unless it does something itself.
	wraps := a.settings.get(keyDoes) == "" && (len(inner) > 0 || len(scripts) > 0 || name == "xargs" || name == "parallel")
	if !wraps || part.Risk != "" || len(part.Files) > 0 {
		w.emit(part)
	}
	if name == "sudo" || name == "doas" {
		c.env = w.export(w.set(c.env, "SUDO_USER", someName), "SUDO_USER")
	}
	if len(inner) > 0 {
		w.wrapped(c.withArgs(inner))
	}
	w.runScripts(c, &a, scripts)
	w.runEmbedded(name, c, &a)
	if !wraps {
		w.print(w.printed(name, c, &a, part))
	}
}

// runEmbedded follows the commands that a program takes in a form of its own.
func (w *walker) runEmbedded(name string, c call, a *arguments) {
	for _, source := range w.sources(c, a) {
		w.capture(func() { w.inlineCommands(name, c, source) })
	}
	switch name {
	case "find":
		w.findActions(c)
	case "xargs", "parallel":
		w.xargs(name, c, a)
	case "fd", "fdfind":
		w.fdActions(c, a)
	case "git":
		w.gitSettings(c, a)
	}
}

// command returns the words of the command that a wrapper runs.
func (a *arguments) command() []word {
	if n, _ := strconv.Atoi(a.settings.get(keyRuns)); n > 0 && n <= len(a.operands) {
		return a.operands[n-1:]
	}
	return nil
}

// wrapped runs a wrapper's command, which may start with assignments.
func (w *walker) wrapped(c call) {
	for len(c.args) > 0 {
		name, value, ok := strings.Cut(c.args[0].text, "=")
		if ok && syntax.ValidName(name) {
			c.env = w.export(w.set(c.env, name, value), name)
		} else if c.args[0].text != "-" && c.args[0].text != "--" {
			break
		}
		c.args = c.args[1:]
	}
	w.program(c)
}

// scripts returns the shell texts that a call runs. A range of operands is one
// text, as watch and its like join them.
func (a *arguments) scripts() []string {
	scripts := texts(a.pick(keyScript))
	if strings.HasSuffix(a.settings.get(keyScript), "..") && len(scripts) > 0 {
		return []string{strings.Join(scripts, " ")}
	}
	return scripts
}

func (w *walker) runScripts(c call, a *arguments, scripts []string) {
	params := []word{{anything, "$@"}}
	if a.settings.get(keyScript) == "1" && len(a.operands) > 1 {
		// In "sh -c text name args", the word after the text is $0.
		c.env, params = w.set(c.env, "0", a.operands[1].text), a.operands[2:]
	}
	stdin := w.stdin
	if slices.Contains(scripts, stdin) {
		stdin = ""
	}
	for _, text := range scripts {
		w.withStdin(stdin, func() { w.childShell(c, text, params) })
	}
	for _, file := range a.pick(keyExecutes) {
		if text, ok := w.contents(file, c.env.dir); ok {
			w.withStdin("", func() { w.childShell(c, text, params) })
		}
	}
}
