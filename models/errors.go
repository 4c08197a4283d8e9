package models

import "strings"

// UnsavedError refuses a removal, naming the work that it would lose.
type UnsavedError struct {
	Name string
	Work []string
}

func (e *UnsavedError) Error() string {
	return e.Name + " has work that exists nowhere else:\n  " + strings.Join(e.Work, "\n  ") +
		"\nPush or merge it first, or run `jig rm --force`, which keeps it for 30 days."
}

// UntrustedError refuses to go on until the user has read and trusted the
// commands that a repository names.
type UntrustedError struct {
	Repo     Repo
	Programs []Program
}

func (e *UntrustedError) Error() string {
	var text strings.Builder
	text.WriteString(e.Repo.Name + " names commands, flags, variables or secrets to copy that you have not trusted:\n")
	for _, p := range e.Programs {
		text.WriteString("  " + p.Key + " in " + p.File + "\n")
	}
	return text.String() + "Run `jig trust` to read and allow them."
}
