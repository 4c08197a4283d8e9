// Package sandbox confines a command: with bubblewrap on Linux, and Seatbelt
// on macOS. Credentials are hidden, and guarded paths and a person's own files
// are read-only. Tools' folders in home and the temporary folders stay writable,
// so ordinary work goes on.
package sandbox

import (
	"context"
	"os"

	"jig/config"
	"jig/models"
)

// Spec describes a sandbox. Its paths are absolute unless they say otherwise,
// need not exist, and may be symbolic links.
type Spec struct {
	Home, Temp string
	// Root is the worktree, Checkout the main checkout, and GitDir git's common directory.
	Root, Checkout, GitDir string
	// Repositories are the checkouts that jig knows, which are read-only wherever they lie.
	Repositories []string
	// Secret paths are hidden, and Guarded ones read-only.
	Secret, Guarded []string
	// GuardedNames are relative, and guarded in Root, Checkout and the folders above them.
	GuardedNames []string
	// Sockets are sockets, or folders of them, to keep out of reach.
	Sockets []string
	// Writable folders are open even inside a guarded one, but never inside a secret one.
	Writable []string
	// Shown files can be read even inside a secret folder.
	Shown []string
	// Approved holds the real paths that the gate lets this command change. They
	// open what is read-only by default, and nothing that is protected.
	Approved []string
	// ReadOnly leaves only the temporary folders writable, so there is nothing to sweep elsewhere.
	ReadOnly bool
	// Disposable is set if Root is thrown away afterwards, so that nothing in it is guarded or swept.
	Disposable bool
	// Switches is set if git may move the worktree to another commit. UnlockGuarded
	// is set for the run of git that does, and lets it write the guarded names there.
	Switches, UnlockGuarded bool
	// Reveal holds the secret paths and sockets that this one run may use, and
	// Keep the variables that it may have.
	Reveal, PassEnv []string
	// Wanted names the registries that the command may download from, and Lent those whose login it has.
	Wanted, Lent []string
	Config       config.Sandbox
	// Self is jig's program, which calls Inside for `jig _inside`.
	Self string
	// Scratch is a folder in jig's state, for the quarantine.
	Scratch string
	// Ask puts a need to a person, and may block for minutes. Nil refuses.
	Ask func(context.Context, models.Need) (allowed bool)
	// Tell, if set, lets a person know what a sweep has done.
	Tell func(text string)
}

// Command is a program to confine. A nil stream is the null device.
type Command struct {
	Argv []string
	// Around, if set, is a command that runs the sandbox, which is appended to it. It must hand on its descriptors and exit code.
	Around []string
	Dir    string
	// Env is the caller's whole environment, from which Run drops the secrets.
	Env                   []string
	Stdin, Stdout, Stderr *os.File
	// Seen is set if a person allowed this very program, so a login that it makes stays.
	Seen bool
	// Signals, if set, are passed to the program in place of this process's own.
	Signals <-chan os.Signal
}

// Outcome is what a confined program left.
type Outcome struct {
	Code int
	// Notes say what was quarantined, stripped, or refused by the proxy.
	Notes []string
}
