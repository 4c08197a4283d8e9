// Package shell says what a command line would do, without running it or
// reading the disk. It only describes: the gate decides.
package shell

import "jig/models"

// Scope is what a command line starts from.
type Scope struct {
	// Cwd, Home and Temp are absolute. Temp is the value of TMPDIR.
	Cwd, Home, Temp string
}

// Part is one simple command or redirection that a line can run.
type Part struct {
	// Text is the part as it was written.
	Text string
	// Argv is its words, unquoted, without assignments and wrappers. A word
	// that is only known at run time is kept as written, and clears Literal.
	Argv    []string
	Literal bool
	// Action is the program and its subcommand: "git push", "gh pr merge". A
	// more dangerous form has an action of its own: "git push --force".
	Action string
	// Dir is the absolute directory that it acts in, or empty if not known.
	Dir string
	// External is set when it reaches beyond this machine.
	External bool
	Effect   models.Effect
	// Unknown is set for a program that the table does not describe.
	Unknown bool
	// Opaque is set for such a program, and for source in another language that the
	// line supplies. Either may change files that Files lacks.
	Opaque bool
	// Risk, if set, is why the part should ask although it is local. It
	// completes a sentence that starts with the part: "discards uncommitted work".
	Risk string
	// Discards is set for a part that throws away work in the repository at Dir
	// without naming each file. Its Risk, if any, is that loss and nothing else.
	Discards Discard
	// Refs are the branches, tags and stash entries that it moves or deletes in the repository at Dir.
	Refs []models.RefChange
	// Signals are the processes that it signals, other than the shell's own jobs.
	Signals []models.Signalled
	// Targets are the places that it names: contexts, namespaces, profiles,
	// hosts and workspaces.
	Targets []string
	// Repository is set when a push names a URL, a path or a computed word in
	// place of a remote. It may hold a credential.
	Repository string
	// Files are the paths that it is known to touch.
	Files []File

	// invocations are its own call and those of the wrappers round it.
	invocations []invocation
}

// File is a path that a part touches.
type File struct {
	// Path is absolute and may hold glob characters. It is not cleaned, since
	// ".." after a symlink is not a step back. If Computed is set, it is the
	// word as written, and the real path is only known at run time.
	Path     string
	Computed bool
	Access   Access
	// Recursive is set when everything below Path is touched too.
	Recursive bool
	// Picked is set when the stars in Path are not globs, but
	// stand for names that a search or a program such as date supplies.
	Picked bool
	// Lost is set when what is at Path now is deleted or overwritten whole, and
	// not merely edited or moved.
	// Deep is set beside it when a search finds the file, at any depth below its folder.
	Lost, Deep bool
}

// Discard says which of a repository's files a part throws away.
type Discard string

// The values of the table's "discards".
const (
	// DiscardsChanges covers changes to tracked files, and untracked files.
	DiscardsChanges Discard = "changes"
	// DiscardsIgnored covers ignored files as well.
	DiscardsIgnored Discard = "ignored"
)

// Access is what a part does to a file.
type Access int

// The kinds of access. Names are paths given to a program that may or may not
// read them; Lists sees names and sizes, but no content. Reverts discards the
// uncommitted changes to a path if it exists, and else means no file at all.
const (
	Lists Access = iota
	Names
	Reads
	Writes
	Deletes
	Reverts
)
