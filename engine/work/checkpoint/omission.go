package checkpoint

import (
	"path"
	"slices"
)

// Reason says why a file or folder is in no checkpoint. Its numbers are stored.
type Reason uint8

const (
	saved Reason = iota
	// rebuildable is for what tools make again, and for sockets and pipes.
	rebuildable
	// largeOutput is for a build's output or a log that is over smallOutput.
	largeOutput
	// postponed is for a large ignored file that keeps changing. A thorough save takes it.
	postponed
	tooLarge
	noRoom
	unreadable
)

// Omission is a file or folder that a checkpoint does not hold.
type Omission struct {
	// Path is relative to the worktree.
	Path    string
	Reason  Reason
	Ignored bool
}

// Matters reports whether it may be the only copy of someone's work.
func (o Omission) Matters() bool { return o.Reason > largeOutput }

// Lasts reports whether it Matters, and a thorough save would not hold it either.
func (o Omission) Lasts() bool { return o.Reason > postponed }

// Why completes a sentence that starts with the path.
func (o Omission) Why() string {
	switch o.Reason {
	case tooLarge:
		return "is too large for a checkpoint"
	case noRoom:
		return "does not fit in the room that checkpoints have"
	case unreadable:
		return "cannot be read for a checkpoint"
	}
	return "is in no checkpoint"
}

// isOutput reports whether an ignored entry has the look of a build's output or
// a log. jig never deletes it on that evidence, but lets an agent do so without asking.
func isOutput(name string, mode uint32) bool {
	if mode&modeFile != 0 {
		return mode&0o100 != 0 && path.Ext(name) == "" || isOutputFile(name)
	}
	return slices.Contains([]string{"dist", "build", "out", "bin", "obj", "target", "coverage", "htmlcov", ".cache", "logs"}, name)
}

func isOutputFile(name string) bool {
	return slices.Contains([]string{".log", ".o", ".a", ".so", ".dylib", ".exe", ".class", ".test", ".out", ".prof"}, path.Ext(name))
}
