package models

// ChangeSet is where a worker's files stand beside its base.
type ChangeSet struct {
	// Tree is a git tree of its files, committed or not. Head is its last commit,
	// and Fork the commit at which it leaves its base.
	Tree string `json:"tree,omitempty"`
	Head string `json:"head,omitempty"`
	Fork string `json:"fork,omitempty"`
	// Lines is the size of the whole change, and Files counts its files.
	Lines Lines `json:"lines,omitzero"`
	Files int   `json:"files,omitempty"`
	// UnreadLines and UnreadFiles are the part that no person has marked as read.
	UnreadLines Lines `json:"unreadLines,omitzero"`
	UnreadFiles int   `json:"unreadFiles,omitempty"`
}

// ReviewScope says which part of a worker's change to show.
type ReviewScope struct {
	Kind ScopeKind
	// Commit is the hash, for OneCommit.
	Commit string
}

// ScopeKind is a kind of ReviewScope.
type ScopeKind int

// The scopes. UnreadOrAll is Unread if anything is, and otherwise Everything.
const (
	UnreadOrAll ScopeKind = iota
	Unread
	LastTurn
	OneCommit
	Everything
)

// ReviewDiff is one scope of a worker's change, as it was when it was loaded.
type ReviewDiff struct {
	// Worker is the worker's id.
	Worker string
	// Scope is never UnreadOrAll.
	Scope ReviewScope
	// From and To are the git trees that Files compares.
	From, To string
	// Change is the whole of it, whatever the scope.
	Change ChangeSet
	// Commits are the worker's own, newest first.
	Commits []Commit
	// Files is sorted by path. Each comment's line is in one of its hunks, if need be in one that changes nothing.
	Files    []FileDiff
	Comments []LineComment
	// Cut is set if Files lacks some of the scope. Warnings say what is not shown.
	Cut      bool
	Warnings []string
}

// Spot is a file of a ReviewDiff, or one hunk of it, by their indexes. Hunk is WholeFile for the file.
type Spot struct{ File, Hunk int }

// WholeFile is the Hunk of a Spot that is a file.
const WholeFile = -1

// CommentState is how far a comment has come.
type CommentState string

// The states of a comment. A queued one waits for the agent to be free. One
// that is on the forge is a pull request's open thread, which jig cannot change.
const (
	CommentDraft   CommentState = "draft"
	CommentQueued  CommentState = "queued"
	CommentSent    CommentState = "sent"
	CommentOnForge CommentState = "forge"
)

// LineComment is a remark on some lines of a worker's change.
type LineComment struct {
	ID    string       `json:"id"`
	State CommentState `json:"state"`
	// Author is empty for the person's own.
	Author string `json:"author,omitempty"`
	Body   string `json:"body"`
	// Path, First and Last say where it stands now: the numbers of its lines in the
	// new file. Where those are gone, both name the line that follows them. They are 0 for a whole file.
	Path  string `json:"path"`
	First int    `json:"first"`
	Last  int    `json:"last"`
	// Quote is its lines as they were when it was written, each with its sign as in a Hunk.
	Quote []string `json:"quote"`
	// Changed is set if its lines are no longer as quoted.
	Changed bool `json:"changed,omitempty"`
}
