package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jig/models"
)

// walker follows one command line and collects its parts.
type walker struct {
	scope Scope
	table *Table
	parts []Part
	seen  map[partKey]int

	// src is the text that the nodes being walked came from. topStmt is the
	// statement of the command line that led to them.
	src     string
	topStmt *syntax.Stmt
	// scriptDepth counts the scripts, as of eval or sh -c, that the walk is inside.
	scriptDepth int
	stdin       string
	// stdout gathers what is printed into a pipe or a substitution, and is nil outside one.
	stdout *[]string

	functions map[string][]*function
	declared  []*function
	// locals are the variables to restore when the current function returns.
	locals []string
	// jumped holds the states that left by break, continue or return.
	jumped []state
	// written maps a path to the text that the line put there.
	written map[string]string
	// chosen holds the contexts and workspaces that the line switched to.
	chosen []string

	// switched is the branch that the line last checked out, and stashed counts
	// the stash entries that it has added, less those that it has taken.
	switched string
	stashed  int
	// jobs says where each process id that the line reads comes from.
	jobs []models.Signalled
	// invocations are the calls of programs that are being described, the outermost first.
	invocations []invocation

	depth, work int
	err         error
}

// spend charges for work, and reports whether the walk may go on.
func (w *walker) spend(n int) bool {
	if w.work += n; w.work > maxWork && w.err == nil {
		w.err = ErrTooLarge
	}
	return w.err == nil
}

// enter goes one level deeper, and reports whether the walk may go on. Each
// call needs a call of leave, whatever it reports.
func (w *walker) enter() bool {
	if w.depth++; w.depth > MaxDepth && w.err == nil {
		w.err = ErrTooDeep
	}
	return w.spend(stepCost)
}

func (w *walker) leave() { w.depth-- }

// source returns a node as it was written.
func (w *walker) source(node syntax.Node) string {
	return w.between(node.Pos(), node.End())
}

func (w *walker) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(w.src))
	return w.src[min(int(from.Offset()), end):end]
}

// partKey tells a new part from another visit to the same one.
type partKey struct {
	topStmt                  *syntax.Stmt
	text, argv, action, risk string
	effect                   models.Effect
	external, literal        bool
}

// emit adds a part. One that is reached in several states is listed once, with
// the files and targets of all, and with no Dir unless they agree.
func (w *walker) emit(p Part) {
	key := partKey{w.topStmt, p.Text, strings.Join(p.Argv, separator), p.Action, p.Risk, p.Effect, p.External, p.Literal}
	if !w.spend(len(key.text) + len(key.argv)) {
		return
	}
	i, again := w.seen[key]
	if !again {
		p.invocations = w.invocations
		w.seen[key] = len(w.parts)
		w.parts = append(w.parts, p)
		return
	}
	first := &w.parts[i]
	if first.Dir != p.Dir {
		first.Dir = ""
	}
	first.Files = appendNew(first.Files, p.Files...)
	first.Refs = appendNew(first.Refs, p.Refs...)
	first.Signals = append(first.Signals, p.Signals...)
	first.Targets = appendNew(first.Targets, p.Targets...)
}

// appendNew appends the items that are not among the last few of list. Looking
// no further keeps it linear, and a repeat does no harm.
func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list[max(0, len(list)-32):], item) {
			list = append(list, item)
		}
	}
	return list
}

// print notes what the current command writes to its standard output.
func (w *walker) print(text string) {
	if w.stdout != nil && text != "" && w.spend(len(text)) {
		*w.stdout = appendNew(*w.stdout, text)
	}
}

// capture returns what run prints. Where several commands print, it is not
// known which of them ran, so the text has gaps.
func (w *walker) capture(run func()) string {
	var printed []string
	outer := w.stdout
	w.stdout = &printed
	run()
	w.stdout = outer
	return strings.Join(printed, anything+"\n")
}

// withStdin calls run with text as its standard input.
func (w *walker) withStdin(text string, run func()) {
	outer := w.stdin
	w.stdin = text
	run()
	w.stdin = outer
}
