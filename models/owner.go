package models

// The values of RefChange.Ref that are not a full ref name.
const (
	// CurrentBranch is the branch that is checked out.
	CurrentBranch = "HEAD"
	// SomeRef is one whose name is only known at run time.
	SomeRef = "?"
	// WholeStash is every stash entry. One alone is "stash@{N}".
	WholeStash = "stash"
)

// RefChange is a branch, tag or stash entry that a command moves or deletes.
type RefChange struct {
	// Ref is a full name, which may hold a star, or one of the constants above.
	Ref string
	// Switched is the branch that the line checks out before, if any.
	Switched string
	// Stashed is set if the line has tried to add a stash entry before.
	Stashed bool
}

// Signalled names the processes that a command signals, in one of three ways.
type Signalled struct {
	Pid int
	// PidFile is an absolute path.
	PidFile string
	// Lookup is a command that prints the ids of the processes on a port.
	Lookup []string
}
