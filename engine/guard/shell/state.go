package shell

import (
	"slices"
	"strings"
)

// maxStates is how many states are followed apart. The rest are merged into one.
const maxStates = 16

// state is one possible condition of the shell. A cd that may fail, a branch or
// a loop makes several, and each later command is described in all of them.
type state struct {
	// dir is absolute, or empty if not known.
	dir string
	// vars is sorted by name and never changed in place, so states share it.
	vars   []variable
	status status
}

// variable is a shell variable. Facts that the shell keeps beside its variables
// are stored here too, under names that no variable can have.
type variable struct{ name, value string }

const (
	paramsVar   = "@"
	dirStackVar = "(dirs)"
	// madeVar holds the directories that the line has made.
	madeVar = "(made)"
	// namerefVar is set once one variable can stand for another.
	namerefVar     = "(nameref)"
	aliasPrefix    = "(alias)"
	functionPrefix = "(function)"
	exportPrefix   = "(export)"

	// separator stands between the elements of an array.
	separator = "\x00"
)

// status holds the ways in which the last command may have ended.
type status uint8

const (
	succeeded status = 1 << iota
	failed
	either = succeeded | failed
)

func (at state) find(name string) (int, bool) {
	return slices.BinarySearchFunc(at.vars, name, func(v variable, name string) int {
		return strings.Compare(v.name, name)
	})
}

// get returns the value that the line gave to a variable, if it gave one.
func (at state) get(name string) (string, bool) {
	if i, ok := at.find(name); ok {
		return at.vars[i].value, true
	}
	return "", false
}

func (at state) withStatus(s status) state {
	at.status = s
	return at
}

func (at state) same(other state) bool {
	return at.dir == other.dir && slices.Equal(at.vars, other.vars)
}

func (w *walker) set(at state, name, value string) state {
	i, ok := at.find(name)
	if ok && at.vars[i].value == value || !w.spend(len(value)+wordCost*len(at.vars)) {
		return at
	}
	rest := at.vars[i:]
	if ok {
		rest = rest[1:]
	}
	at.vars = slices.Concat(at.vars[:i], []variable{{name, value}}, rest)
	return at
}

// restore gives a variable the value that it had in an earlier state.
func (w *walker) restore(at, earlier state, name string) state {
	if value, ok := earlier.get(name); ok {
		return w.set(at, name, value)
	}
	if i, ok := at.find(name); ok && w.spend(wordCost*len(at.vars)) {
		at.vars = slices.Concat(at.vars[:i], at.vars[i+1:])
	}
	return at
}

// join returns the distinct states of its arguments, the likeliest first.
func (w *walker) join(groups ...[]state) []state {
	var all []state
	for _, group := range groups {
		for _, at := range group {
			w.spend(len(all) * (1 + len(at.vars)))
			switch i := slices.IndexFunc(all, at.same); {
			case i >= 0:
				all[i].status |= at.status
			case len(all) < maxStates:
				all = append(all, at)
			default:
				all[maxStates-1] = w.widen(all[maxStates-1], at)
			}
		}
	}
	return all
}

// widen returns one state that covers all of its arguments: whatever they
// disagree on is not known in it.
func (w *walker) widen(wide state, others ...state) state {
	for _, at := range others {
		wide.status |= at.status
		if wide.dir != at.dir {
			wide.dir = ""
		}
		for _, v := range slices.Concat(wide.vars, at.vars) {
			a, inWide := wide.get(v.name)
			b, inOther := at.get(v.name)
			switch {
			case inWide && inOther && a == b:
			case isCounter(a) && isCounter(b):
				wide = w.set(wide, v.name, someName)
			default:
				wide = w.set(wide, v.name, anything)
			}
		}
	}
	return wide
}

func isCounter(value string) bool { return value == someName || isNumber(value) }

// endingIn returns the states in which the last command may have ended as s.
func endingIn(states []state, s status) []state {
	var some []state
	for _, at := range states {
		if at.status&s != 0 {
			some = append(some, at.withStatus(s))
		}
	}
	return some
}

// withAnyStatus returns the states after a command that changed nothing, and may have succeeded or failed.
func withAnyStatus(states ...state) []state {
	after := make([]state, len(states))
	for i, at := range states {
		after[i] = at.withStatus(either)
	}
	return after
}
