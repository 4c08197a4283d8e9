package models

// PullState is where a pull request stands.
type PullState string

// The states of a pull request.
const (
	PullDraft  PullState = "draft"
	PullReady  PullState = "ready"
	PullMerged PullState = "merged"
	PullClosed PullState = "closed"
)

// Ended reports whether the pull request was merged or closed.
func (s PullState) Ended() bool { return s == PullMerged || s == PullClosed }

// Health is the result of a look at one side of a pull request.
type Health string

// Unsettled is neither good nor bad yet: checks still run, or the forge has
// not worked out whether the branch merges.
const (
	Healthy   Health = "ok"
	Unhealthy Health = "bad"
	Unsettled Health = "pending"
	// Unchecked is a commit with no checks, which may only be yet to start.
	Unchecked Health = "none"
)

// PullRequest is what a forge says of a worker's branch. All its text is untrusted.
type PullRequest struct {
	Number int       `json:"number"`
	URL    string    `json:"url"`
	Title  string    `json:"title"`
	State  PullState `json:"state"`
	// Head is the hash of its last commit; Base, the branch that it merges into.
	Head   string `json:"head"`
	Base   string `json:"base"`
	Checks Health `json:"checks"`
	Merges Health `json:"merges"`
	// Failures names the failed checks, as far as the login may see them.
	Failures []Check `json:"failures,omitempty"`
	// Comments is the feedback from someone else that is still open.
	Comments []Comment `json:"comments,omitempty"`
	// Threads counts the review threads that are open, answered or not.
	Threads int `json:"threads,omitempty"`
	// Commits holds the hash and whole subject of each commit but merges.
	// jig uses them to fill BadCommits, and does not store them.
	Commits    []Commit `json:"-"`
	BadCommits []Commit `json:"badCommits,omitempty"`
}

// Problems names what is wrong with it, in the words of the HEALTH column.
func (pr PullRequest) Problems() (names []string) {
	for i, bad := range []bool{pr.Checks == Unhealthy, pr.Merges == Unhealthy, len(pr.Comments) > 0, len(pr.BadCommits) > 0} {
		if bad {
			names = append(names, []string{"ci", "conflicts", "reviews", "commits"}[i])
		}
	}
	return names
}

// Check is a failed check.
type Check struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
}

// Comment is the latest word in an open review thread, or a review that asks
// for changes. Its ID changes when someone else adds to the thread.
type Comment struct {
	ID     string `json:"id"`
	Author string `json:"author"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Body   string `json:"body"`
	URL    string `json:"url,omitempty"`
}

// Issue is a piece of work in a tracker. All its text is untrusted.
type Issue struct {
	// Key names it within its provider: "ENG-123", "#42", or a file's name.
	Key    string   `json:"key"`
	Title  string   `json:"title"`
	Body   string   `json:"body,omitempty"`
	URL    string   `json:"url,omitempty"`
	Labels []string `json:"labels,omitempty"`
	// Priority runs from 1, urgent, to 4, low. It is 0 where none is set.
	Priority int `json:"priority,omitempty"`
	// Planned is set for an issue that is ready to be started.
	Planned bool `json:"planned"`
	// Blocked is set while it has a dependency that is open, or cannot be told.
	Blocked bool `json:"blocked,omitempty"`
}
