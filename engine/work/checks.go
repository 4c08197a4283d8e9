package work

// Checks runs a repository's check on a tree.
type Checks struct{}
