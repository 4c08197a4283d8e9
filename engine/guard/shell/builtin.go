package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// builtin follows a call that may change the shell itself, and returns the
// states after it.
func (w *walker) builtin(c call) []state {
	defer w.leave()
	if !w.enter() {
		return withAnyStatus(c.env)
	}
	name, args, at := c.args[0].text, c.args[1:], c.env
	switch name {
	case "command", "builtin":
		if rest := withoutOptions(args); len(rest) > 0 && !list("-v -V -pv").has(args[0].text) {
			return w.builtin(c.withArgs(rest))
		}
	case "eval":
		return w.script(c.text, strings.Join(texts(withoutOptions(args)), " "), at)
	case "source", ".":
		return w.sourceFile(c)
	}
	w.program(c)
	switch name {
	case "cd", "pushd", "popd":
		return w.changeDir(name, args, at)
	case "exit":
		return nil
	case "break", "continue", "return":
		w.jumped = w.join(w.jumped, withAnyStatus(at))
	case "trap":
		if rest := withoutOptions(args); len(rest) > 1 {
			return w.join(withAnyStatus(at), w.script(c.text, rest[0].text, at))
		}
	case "alias":
		return withAnyStatus(w.alias(c))
	case "mkdir":
		return withAnyStatus(w.noteMkdir(args, at))
	case "rm", "rmdir", "mv":
		return withAnyStatus(w.restore(at, state{}, madeVar))
	}
	return withAnyStatus(w.assignedBy(name, args, at))
}

func withoutOptions(args []word) []word {
	for len(args) > 0 && len(args[0].text) > 1 && args[0].text[0] == '-' {
		args = args[1:]
	}
	return args
}

// assignedBy returns the state after a builtin that sets variables.
func (w *walker) assignedBy(name string, args []word, at state) state {
	switch name {
	case "read":
		return w.read(args, at)
	case "unset", "mapfile", "readarray", "getopts":
		for _, a := range args {
			if syntax.ValidName(a.text) {
				at = w.set(at, a.text, anything)
			}
		}
	case "printf":
		if len(args) > 1 && args[0].text == "-v" {
			return w.set(at, args[1].text, anything)
		}
	case "export", "declare", "typeset", "local", "readonly":
		for _, a := range args {
			at = w.declareWord(a.text, name == "export", at)
		}
	case "shift":
		params := w.variable(paramsVar, at)
		if first, rest, _ := strings.Cut(params, separator); len(args) == 0 && !computed(first) {
			return w.set(at, paramsVar, rest)
		}
		return w.set(at, paramsVar, anything)
	case "set":
		if len(args) > 0 && args[0].text == "--" {
			return w.set(at, paramsVar, strings.Join(texts(args[1:]), separator))
		}
		if _, ok := at.get(paramsVar); ok && len(withoutOptions(args)) > 0 && args[len(args)-1].text != "pipefail" {
			return w.set(at, paramsVar, anything)
		}
	}
	return at
}

// read gives its last variable a path from a listing, if that is its input.
func (w *walker) read(args []word, at state) state {
	value := strings.TrimSuffix(w.stdin, "\n")
	if !w.spend(len(value)) || exact(value) || strings.Contains(value, "\n") {
		value = anything
	}
	at = w.set(at, "REPLY", anything)
	for i := len(args) - 1; i >= 0; i-- {
		if syntax.ValidName(args[i].text) {
			at, value = w.set(at, args[i].text, value), anything
		}
	}
	return at
}

// alias describes each definition at once, since a later line may use it.
func (w *walker) alias(c call) state {
	at := c.env
	for _, a := range c.args[1:] {
		if name, text, ok := strings.Cut(a.text, "="); ok {
			w.childShell(c, text, nil)
			at = w.set(at, aliasPrefix+name, text)
		}
	}
	return at
}

// sourceFile follows "source". A file that cannot be seen is taken to leave the
// directory and the line's own variables as they are.
func (w *walker) sourceFile(c call) []state {
	w.program(c)
	if args := withoutOptions(c.args[1:]); len(args) > 0 {
		if text, known := w.contents(args[0], c.env.dir); known {
			return w.join(w.script(c.text, text, c.env), withAnyStatus(c.env))
		}
	}
	return withAnyStatus(c.env)
}
