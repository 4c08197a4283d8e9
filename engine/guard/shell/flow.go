package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// maxUnrolled is how many items of a for loop are followed one after another.
const maxUnrolled = 32

// list follows statements in turn, and returns the states that reach their end.
// What stands after an exit is described all the same.
func (w *walker) list(stmts []*syntax.Stmt, in []state) []state {
	exited := false
	for _, stmt := range stmts {
		if out := w.stmt(stmt, in); len(out) > 0 {
			in = out
		} else {
			exited = true
		}
	}
	if exited {
		return nil
	}
	return in
}

// branch follows statements in the states that take it. If none does, they are
// described in the others, so that no command is ever left out.
func (w *walker) branch(stmts []*syntax.Stmt, taking, others []state) []state {
	if len(taking) == 0 {
		w.list(stmts, others)
		return nil
	}
	return w.list(stmts, taking)
}

// subshell follows statements whose changes end with them.
func (w *walker) subshell(stmts []*syntax.Stmt, in ...state) []state {
	jumped := w.jumped
	w.list(stmts, in)
	w.jumped = jumped
	return withAnyStatus(in...)
}

func (w *walker) stmt(s *syntax.Stmt, in []state) []state {
	defer w.leave()
	if !w.enter() || s == nil {
		return in
	}
	if w.scriptDepth == 0 {
		defer func(outer *syntax.Stmt) { w.topStmt = outer }(w.topStmt)
		w.topStmt = s
	}
	var out []state
	w.redirected(s, in, func() { out = w.compound(s.Cmd, in) })
	switch {
	case s.Background || s.Coprocess:
		return withAnyStatus(in...)
	case len(s.Redirs) > 0 && len(out) > 0:
		// A command does not run if its redirection fails.
		out = w.join(out, w.redirectFailures(s, in))
	}
	if s.Negated {
		return w.join(withAnyStatus(out...))
	}
	return out
}

func (w *walker) compound(cmd syntax.Command, in []state) []state {
	switch cmd := cmd.(type) {
	case nil:
		return withAnyStatus(in...)
	case *syntax.Block:
		return w.list(cmd.Stmts, in)
	case *syntax.Subshell:
		return w.subshell(cmd.Stmts, in...)
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			return w.pipeline(cmd, in)
		}
		return w.andOr(cmd, in)
	case *syntax.IfClause:
		return w.ifClause(cmd, in)
	case *syntax.CaseClause:
		return w.caseClause(cmd, in)
	case *syntax.WhileClause:
		return w.whileLoop(cmd, in)
	case *syntax.TimeClause:
		return w.stmt(cmd.Stmt, in)
	case *syntax.CoprocClause:
		w.withStdin(anything, func() { w.stmt(cmd.Stmt, in) })
		return withAnyStatus(in...)
	}
	return w.each(in, func(at state) []state { return w.simple(cmd, at) })
}

// simple follows a command whose words depend on the state.
func (w *walker) simple(cmd syntax.Command, at state) []state {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		return w.callExpr(cmd, at)
	case *syntax.DeclClause:
		return withAnyStatus(w.declare(cmd, at))
	case *syntax.FuncDecl:
		return withAnyStatus(w.define(cmd, at))
	case *syntax.ForClause:
		return w.forLoop(cmd, at)
	}
	w.scan(cmd, &at)
	return withAnyStatus(at)
}

func (w *walker) each(in []state, step func(state) []state) []state {
	if len(in) == 1 {
		return step(in[0])
	}
	groups := make([][]state, len(in))
	for i, at := range in {
		groups[i] = step(at)
	}
	return w.join(groups...)
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// chain lays out a run of like operators from left to right. The tree is as
// deep as the run is long, and length must not count as nesting.
func chain(last *syntax.BinaryCmd) []*syntax.BinaryCmd {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		next, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(next) != isPipe(last) || left.Negated || len(left.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		links = append(links, next)
	}
}

func (w *walker) andOr(cmd *syntax.BinaryCmd, in []state) []state {
	links := chain(cmd)
	now := w.stmt(links[0].X, in)
	for _, link := range links {
		goesOn := succeeded
		if link.Op == syntax.OrStmt {
			goesOn = failed
		}
		if len(now) > 0 {
			in = now
		}
		ran := w.branch([]*syntax.Stmt{link.Y}, endingIn(now, goesOn), in)
		now = w.join(ran, endingIn(now, either&^goesOn))
	}
	return now
}

func (w *walker) pipeline(cmd *syntax.BinaryCmd, in []state) []state {
	outer := w.stdin
	for i, link := range chain(cmd) {
		if i == 0 {
			w.stdin = w.capture(func() { w.stmt(link.X, in) })
		}
		if link != cmd {
			w.stdin = w.capture(func() { w.stmt(link.Y, in) })
		}
	}
	last := w.stmt(cmd.Y, in)
	w.stdin = outer
	// zsh runs the last stage in the shell itself, and bash does not.
	return w.join(withAnyStatus(in...), withAnyStatus(last...))
}

func (w *walker) ifClause(clause *syntax.IfClause, in []state) []state {
	var out []state
	rest := in
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 {
			return w.join(out, w.branch(clause.Then, rest, in))
		}
		tested := w.branch(clause.Cond, rest, in)
		out = w.join(out, w.branch(clause.Then, endingIn(tested, succeeded), in))
		rest = endingIn(tested, failed)
	}
	return w.join(out, withAnyStatus(rest...))
}

func (w *walker) caseClause(clause *syntax.CaseClause, in []state) []state {
	in = w.each(in, func(at state) []state {
		w.text(clause.Word, &at)
		for _, item := range clause.Items {
			for _, pattern := range item.Patterns {
				w.text(pattern, &at)
			}
		}
		return withAnyStatus(at)
	})
	out := in
	for _, item := range clause.Items {
		ran := w.list(item.Stmts, in)
		out = w.join(out, ran)
		if item.Op != syntax.Break {
			in = w.join(in, ran)
		}
	}
	return out
}

func (w *walker) whileLoop(loop *syntax.WhileClause, in []state) []state {
	goesOn := succeeded
	if loop.Until {
		goesOn = failed
	}
	return w.repeat(in, func(in []state) []state {
		tested := w.list(loop.Cond, in)
		return w.join(w.branch(loop.Do, endingIn(tested, goesOn), in), tested)
	})
}

func (w *walker) forLoop(loop *syntax.ForClause, at state) []state {
	iter, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		w.scan(loop.Loop, &at)
		return w.repeat(withAnyStatus(at), func(in []state) []state { return w.list(loop.Do, in) })
	}
	items := w.fields(iter.Items, &at)
	if len(items) == 0 {
		items = []word{{text: anything}}
	}
	now := withAnyStatus(at)
	for _, item := range items {
		value := item.text
		if hasGlob(value) {
			value += standIn
		}
		body := func(in []state) []state {
			return w.list(loop.Do, w.each(in, func(at state) []state { return withAnyStatus(w.set(at, iter.Name.Value, value)) }))
		}
		if !exact(value) || loop.Select || len(items) > maxUnrolled {
			now = w.repeat(now, body)
		} else if after := w.withJumps(now, body); len(after) > 0 {
			now = after
		}
	}
	return now
}

// withJumps runs body, and adds the states that jumped out of it. They are kept
// for the enclosing bodies too, since a jump may leave several at once.
func (w *walker) withJumps(in []state, body func([]state) []state) []state {
	outer := w.jumped
	w.jumped = nil
	out := w.join(body(in), w.jumped)
	w.jumped = w.join(outer, w.jumped)
	return out
}

// repeat follows a body that runs any number of times. If one pass changes the
// state, it goes on with all that changed unknown, until nothing more does.
func (w *walker) repeat(in []state, body func([]state) []state) []state {
	in = withAnyStatus(in...)
	all := w.join(in, w.withJumps(in, body))
	if slices.EqualFunc(all, in, state.same) {
		return in
	}
	for wide := w.widen(all[0], all[1:]...); w.err == nil; {
		after := w.withJumps([]state{wide}, body)
		all = w.join(all, after)
		wider := w.widen(wide, after...)
		if wider.same(wide) {
			break
		}
		wide = wider
	}
	return withAnyStatus(all...)
}
