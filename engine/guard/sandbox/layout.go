package sandbox

import (
	"cmp"
	"slices"
	"strings"
)

// kind is why a path has a rule. Of two rules for one path, the later kind wins.
type kind uint8

const (
	system   kind = iota // read-only, like the rest of the machine
	personal             // read-only, since no checkpoint holds it

	shared     // opened by the config, or by Spec.Approved
	homeOrTemp // home and the temporary folders
	work       // the worktree, git's folder and Spec.Writable

	toolchain
	guarded
	overlay  // a stand-in that protects nothing
	filtered // a stand-in that lacks the file's secrets
	shown    // read-only, even among hidden sockets

	lent   // opened by Spec.Reveal
	public // read-only, even in a secret folder

	runtimeDir // replaced by an empty, writable folder
	socket
	project // a .env or key file
	secret
)

func (k kind) writable() bool { return k >= shared && k <= work || k == lent }
func (k kind) hidden() bool   { return k >= runtimeDir }

// mattersIn reports whether a rule changes anything inside one of another
// kind. Only a loan or a public file ever opens something inside a secret.
func (k kind) mattersIn(outer kind) bool {
	switch k {
	case shared:
		return outer <= personal
	case homeOrTemp:
		return !outer.writable() && outer < project
	case work:
		return outer < project
	case system, personal, toolchain, guarded, overlay:
		return outer.writable()
	case shown:
		return outer.writable() || outer == runtimeDir || outer == socket
	case lent:
		return outer != system
	case public:
		return outer.hidden()
	default:
		return !outer.hidden()
	}
}

// rule covers a real path and all that is below it.
type rule struct {
	place
	kind kind
	// standIn is the file to show in its place, if not the usual one.
	standIn string
	// draft is the folder of the copy that a command may write in its place, if it has one.
	draft string
	// outer is the kind of the rule around it.
	outer kind
}

// layout is what one command sees of the file system. Every rule comes after
// the rules around it.
type layout struct {
	Spec
	disk  disk
	rules []rule
	links []link
	// watched holds the guarded paths that git may update.
	watched []string
	// pointers lead package managers to their stand-ins, where none can be mounted.
	pointers environment
	// before is the baseline, once it is recorded, and notes are for the agent.
	before *baseline
	notes  []string
}

// normalize orders the rules, and drops those that change nothing.
func (l *layout) normalize() *layout {
	slices.SortFunc(l.rules, func(a, b rule) int { return cmp.Or(strings.Compare(a.path, b.path), cmp.Compare(b.kind, a.kind)) })
	all := slices.CompactFunc(l.rules, func(a, b rule) bool { return a.path == b.path })
	l.rules = make([]rule, 0, len(all))
	for _, r := range all {
		if r.outer = l.at(r.path).kind; r.kind.mattersIn(r.outer) {
			l.rules = append(l.rules, r)
		}
	}
	return l
}

// at returns the rule in force at a real path.
func (l *layout) at(path string) rule {
	for _, r := range slices.Backward(l.rules) {
		if within(path, r.path) {
			return r
		}
	}
	return rule{}
}

// Open returns a test of whether a command with this environment can write a
// path, or make it lead elsewhere.
func (s Spec) Open(env []string) func(path string) bool {
	l := s.plan(env).normalize()
	return func(path string) bool {
		p := disk{}.find(path)
		return l.at(p.path).kind.writable() || slices.ContainsFunc(p.links, func(met link) bool {
			restored := slices.ContainsFunc(l.links, func(known link) bool { return known.Path == met.Path })
			return !restored && l.at(met.Path).kind.writable()
		})
	}
}
