package shell

import "strings"

// script follows text that a shell reads. by is the part that hands it over.
// Text with a gap is a risk, and what is known of it is described as well.
func (w *walker) script(by, text string, at state) []state {
	defer w.leave()
	if !w.enter() || !w.spend(len(text)+16*stepCost) {
		return withAnyStatus(at)
	}
	if computed(text) {
		w.emitRisk(by, at.dir, computedText)
		if strings.TrimSpace(strings.ReplaceAll(text, anything, "")) == "" {
			w.print(anything)
			return withAnyStatus(at)
		}
	}
	text = display(strings.ReplaceAll(text, anything, "${_}"))
	stmts, err := parse(text)
	if Refused(err) {
		w.err = err
	} else if err != nil {
		w.emitRisk(by, at.dir, unparsedText)
	}
	outer := w.src
	w.src = text
	w.scriptDepth++
	out := w.list(stmts, withAnyStatus(at))
	w.scriptDepth--
	w.src = outer
	return out
}

// childShell follows text that a new shell runs with the given parameters.
func (w *walker) childShell(c call, text string, params []word) {
	jumped, locals := w.jumped, w.locals
	env := w.set(w.inherited(c.env), paramsVar, strings.Join(texts(params), separator))
	w.script(c.text, text, env)
	w.jumped, w.locals = jumped, locals
}

// contents returns the text of a script file, if the line itself supplies it:
// through a pipe, or by writing the file.
func (w *walker) contents(file word, dir string) (text string, known bool) {
	name := plain(file.text)
	switch {
	case name == "-" || name == "/dev/stdin" || name == pipePrefix+"0":
		return w.stdin, true
	case strings.HasPrefix(name, pipePrefix):
		return w.writtenText(name), true
	case computed(baseName(name)):
		return anything, true
	}
	text = w.writtenText(absolute(name, dir))
	return text, text != anything
}

// isShellText reports whether a file run as a program is read by a shell.
func isShellText(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return !strings.HasPrefix(first, "#!") || strings.HasSuffix(first, "sh") || strings.Contains(first, "sh ")
}
