package shell

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// variable returns a variable's value. Of the environment that the line
// inherits, only Scope is known.
func (w *walker) variable(name string, at state) string {
	if _, unsure := at.get(namerefVar); unsure {
		return anything
	}
	if value, ok := at.get(name); ok {
		return value
	}
	switch name {
	case "HOME":
		return cmp.Or(w.scope.Home, anything)
	case "TMPDIR":
		return cmp.Or(w.scope.Temp, anything)
	case "PWD":
		return cmp.Or(at.dir, anything)
	case "!":
		return someJob
	case "$", "?", "#", "RANDOM", "SECONDS", "LINENO", "BASHPID", "PPID", "UID", "EUID", "USER", "LOGNAME", "HOSTNAME":
		return someName
	case "*":
		return w.variable(paramsVar, at)
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		return w.element(w.variable(paramsVar, at), n-1)
	}
	return anything
}

// element returns one element of an array. A gap may be any number of elements.
func (w *walker) element(array string, n int) string {
	w.spend(len(array))
	for element := range strings.SplitSeq(array, separator) {
		if n == 0 || element == anything {
			return element
		}
		n--
	}
	return ""
}

func isWholeArray(p *syntax.ParamExp) bool {
	if index, ok := p.Index.(*syntax.Word); ok {
		return index.Lit() == "@" || index.Lit() == "*"
	}
	return p.Param != nil && (p.Param.Value == "@" || p.Param.Value == "*")
}

func (w *walker) parameter(p *syntax.ParamExp, at *state) string {
	operand := w.operand(p, at)
	if p.Length {
		return someName
	}
	if p.Param == nil || p.Excl || p.Slice != nil || p.Index != nil && !isWholeArray(p) {
		return anything
	}
	value := w.variable(p.Param.Value, *at)
	if !isWholeArray(p) {
		value = w.element(value, 0)
	}
	switch {
	case p.Repl != nil:
		return replaced(value, w.text(p.Repl.Orig, at), w.text(p.Repl.With, at), p.Repl.All)
	case p.Exp == nil:
		return value
	}
	switch p.Exp.Op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if value == "" {
			*at = w.set(*at, p.Param.Value, anything)
			return anything
		}
		return value
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		return cmp.Or(value, operand)
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		return trimmed(value, operand, p.Exp.Op)
	}
	return anything
}

// operand expands the words inside ${...}, which may run commands whether or
// not their value is used, and returns the one after the operator.
func (w *walker) operand(p *syntax.ParamExp, at *state) string {
	if p.Index != nil {
		w.scan(p.Index, at)
	}
	if p.Slice != nil {
		for _, bound := range []syntax.ArithmExpr{p.Slice.Offset, p.Slice.Length} {
			if bound != nil {
				w.scan(bound, at)
			}
		}
	}
	if p.Repl != nil && (p.Param == nil || p.Excl || p.Length || p.Index != nil) {
		w.text(p.Repl.Orig, at)
		w.text(p.Repl.With, at)
	}
	if p.Exp == nil {
		return ""
	}
	return w.text(p.Exp.Word, at)
}

// trimmed follows ${v%x} and ${v#x} in the forms used to rename files.
func trimmed(value, pattern string, op syntax.ParExpOperator) string {
	suffix := op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix
	switch {
	case op == syntax.RemLargePrefix && pattern == "*/" && exact(value):
		return value[strings.LastIndexByte(value, '/')+1:]
	case op == syntax.RemLargePrefix && pattern == "*/":
		return someName
	case computed(value) || !exact(pattern) || strings.Contains(value, separator):
		return anything
	case suffix && !hasGlob(pattern):
		return word{text: value}.with(strings.TrimSuffix(plain(value), pattern)).text
	case op == syntax.RemSmallSuffix && pattern == ".*" && strings.LastIndexByte(baseName(value), '.') > 0:
		return word{text: value}.with(value[:strings.LastIndexByte(value, '.')]).text
	case !hasGlob(pattern) && exact(value):
		return strings.TrimPrefix(value, pattern)
	}
	return anything
}

// replaced follows ${v/old/new} where it is short and cannot add a directory.
func replaced(value, old, with string, all bool) string {
	const short = 256
	if len(value) > short || len(with) > short || old == "" || !exact(old) || strings.ContainsAny(old, "*?[#%/") || strings.ContainsAny(with, "/&") {
		return anything
	}
	if all {
		return strings.ReplaceAll(value, old, with)
	}
	return strings.Replace(value, old, with, 1)
}

func (w *walker) assign(a *syntax.Assign, at state) state {
	value, glue := w.text(a.Value, &at), ""
	if a.Array != nil {
		var elements []word
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				elements = append(elements, w.fields([]*syntax.Word{element.Value}, &at)...)
			}
			if element.Index != nil {
				w.scan(element.Index, &at)
				elements = append(elements, word{text: anything})
			}
		}
		value, glue = strings.Join(texts(elements), separator), separator
	}
	if a.Index != nil {
		w.scan(a.Index, &at)
		value = anything
	}
	if old := w.variable(a.Name.Value, at); a.Append && old != "" {
		value = old + glue + value
	}
	return w.set(at, a.Name.Value, value)
}

// declare follows export, local, declare and their like.
func (w *walker) declare(clause *syntax.DeclClause, at state) state {
	exports := clause.Variant.Value == "export"
	for _, a := range clause.Args {
		if a.Name == nil {
			for _, arg := range w.fields([]*syntax.Word{a.Value}, &at) {
				at = w.declareWord(arg.text, exports, at)
			}
			continue
		}
		if !exports && clause.Variant.Value != "readonly" {
			w.locals = appendNew(w.locals, a.Name.Value)
		}
		if exports {
			at = w.export(at, a.Name.Value)
		}
		if !a.Naked || a.Index != nil {
			at = w.assign(a, at)
		} else if !exports {
			at = w.set(at, a.Name.Value, anything)
		}
	}
	return at
}

// declareWord follows an option of declare, or an assignment that was quoted.
func (w *walker) declareWord(text string, exports bool, at state) state {
	if name, value, ok := strings.Cut(text, "="); ok && syntax.ValidName(name) {
		return w.set(at, name, value)
	}
	if !exports && strings.HasPrefix(text, "-") && strings.ContainsAny(text, "nlu") {
		return w.set(at, namerefVar, "")
	}
	if computed(text) {
		return w.forget(at)
	}
	return at
}

func (w *walker) export(at state, name string) state { return w.set(at, exportPrefix+name, "") }

// inherited returns the state of a new shell. A variable that was not exported
// is empty there, unless the line's own environment had it, so it is not known.
func (w *walker) inherited(at state) state {
	for _, v := range at.vars {
		if _, exported := at.get(exportPrefix + v.name); !exported && syntax.ValidName(v.name) {
			at = w.set(at, v.name, anything)
		}
	}
	return at
}

// forget makes every variable that the line has set unknown.
func (w *walker) forget(at state) state {
	for _, v := range at.vars {
		if syntax.ValidName(v.name) {
			at = w.set(at, v.name, anything)
		}
	}
	return at
}
