package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jig/models"
)

// The risks that come from the shell's own grammar, not from the table.
const (
	computedProgram = "runs a program that is only known at run time"
	computedText    = "runs shell text that is only known at run time"
	unparsedText    = "runs shell text that cannot be parsed"
	recursion       = "calls itself"
	namedToShip     = "is named for deploying, publishing or releasing"
	namedToDestroy  = "is named for destroying something, and jig does not know the program"
)

// call is a simple command with its words expanded.
type call struct {
	text string
	args []word
	// env is the shell's state, with the assignments that stand before the program's name.
	env state
}

// withArgs returns the call that c makes of another program.
func (c call) withArgs(args []word) call {
	c.args = args
	return c
}

// part fills in the fields of a Part that need no entry in the table.
func (c call) part() Part {
	p := Part{Text: c.text, Argv: make([]string, len(c.args)), Literal: true, Dir: c.env.dir, Effect: models.Write}
	for i, a := range c.args {
		p.Argv[i] = a.String()
		p.Literal = p.Literal && exact(a.text)
	}
	p.Action = baseName(p.Argv[0])
	return p
}

// emitRisk adds a part that stands for something that cannot be followed.
func (w *walker) emitRisk(text, dir, risk string) {
	w.emit(Part{Text: text, Dir: dir, Effect: models.Write, Risk: risk})
}

func (w *walker) callExpr(expr *syntax.CallExpr, at state) []state {
	args := w.fields(expr.Args, &at)
	env := at
	for _, a := range expr.Assigns {
		if env = w.assign(a, env); len(args) > 0 {
			env = w.export(env, a.Name.Value)
		}
	}
	if len(args) == 0 || w.err != nil {
		return withAnyStatus(env)
	}
	out := w.dispatch(call{w.source(expr), args, env})
	for i := range out {
		for _, a := range expr.Assigns {
			out[i] = w.restore(w.restore(out[i], at, a.Name.Value), at, exportPrefix+a.Name.Value)
		}
	}
	return out
}

// dispatch runs a call as the shell would: as an alias, a function, a builtin or
// a program. A definition never hides a program that the table knows, as it may
// have been undone in a way that is not followed.
func (w *walker) dispatch(c call) []state {
	name := c.args[0].text
	var out []state
	if text, ok := c.env.get(aliasPrefix + name); ok {
		env := w.restore(c.env, state{}, aliasPrefix+name)
		for _, at := range w.script(c.text, text+quote(c.args[1:]), env) {
			out = append(out, w.restore(at, c.env, aliasPrefix+name))
		}
	}
	for _, f := range w.functions[name] {
		out = w.join(out, w.invoke(f, c))
	}
	if defined, _ := c.env.get(functionPrefix + name); defined == name && w.table.entry(name) == nil && !isNamedToShip(name) {
		return out
	}
	if len(out) == 0 {
		return w.builtin(c)
	}
	return w.join(out, w.builtin(c))
}

// function is a shell function that the line defines.
type function struct {
	decl            *syntax.FuncDecl
	src             string
	called, running bool
}

func (w *walker) define(decl *syntax.FuncDecl, at state) state {
	if decl.Name == nil {
		return w.subshell([]*syntax.Stmt{decl.Body}, at)[0]
	}
	name := decl.Name.Value
	w.spend(len(w.functions[name]))
	if !slices.ContainsFunc(w.functions[name], func(f *function) bool { return f.decl == decl }) {
		f := &function{decl: decl, src: w.src}
		w.functions[name] = append(w.functions[name], f)
		w.declared = append(w.declared, f)
	}
	return w.set(at, functionPrefix+name, name)
}

func (w *walker) invoke(f *function, c call) []state {
	if f.running {
		w.emitRisk(c.text, c.env.dir, recursion)
		return withAnyStatus(c.env)
	}
	src, locals, jumped := w.src, w.locals, w.jumped
	f.called, f.running = true, true
	w.src, w.locals = f.src, []string{paramsVar}
	entry := w.set(c.env, paramsVar, strings.Join(texts(c.args[1:]), separator))
	out := w.withJumps(withAnyStatus(entry), func(in []state) []state { return w.stmt(f.decl.Body, in) })
	for i := range out {
		for _, name := range w.locals {
			out[i] = w.restore(out[i], c.env, name)
		}
	}
	f.running = false
	w.src, w.locals, w.jumped = src, locals, jumped
	return out
}

// uncalledFunctions describes the functions that the line only defines. A shell
// that outlives the line may run them later, under a name that says nothing.
func (w *walker) uncalledFunctions(end []state) {
	if len(end) == 0 {
		end = []state{{}}
	}
	for i := 0; i < len(w.declared); i++ {
		if f := w.declared[i]; !f.called {
			args := []word{literal(f.decl.Name.Value), {anything, "$@"}}
			w.each(end, func(at state) []state { return w.invoke(f, call{args[0].text, args, at}) })
		}
	}
}
