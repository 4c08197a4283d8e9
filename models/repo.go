package models

// Repo identifies a repository, whichever of its worktrees one stands in.
type Repo struct {
	// GitDir is the git common directory, with symlinks resolved.
	GitDir string `json:"gitDir"`
	// Checkout is the main checkout, where jig.toml is read. For a bare
	// repository it equals GitDir.
	Checkout string `json:"checkout"`
	// Name is what people call the repository. It need not be unique.
	Name string `json:"name"`
	// ID stays with GitDir when that is renamed, and no copy has it. CheckoutID is
	// the same for a checkout that does not hold its git directory. Older records
	// have neither.
	ID         string `json:"id,omitempty"`
	CheckoutID string `json:"checkoutId,omitempty"`
}

// Is reports whether both are one repository, even if it has moved in between.
func (r Repo) Is(other Repo) bool { return r.GitDir == other.GitDir || r.ID != "" && r.ID == other.ID }

// Program is a command that a repository names. It runs only after the user
// has trusted this exact text.
type Program struct {
	// File and Key say where it is named: jig.toml and worktree.on_create.
	File string `json:"file"`
	Key  string `json:"key"`
	Text string `json:"text"`
}

// Progress is how far a worktree has moved from its base.
type Progress struct {
	Commits int    `json:"commits"`
	Dirty   bool   `json:"dirty,omitempty"`
	Head    string `json:"head,omitempty"`
	Subject string `json:"subject,omitempty"`
}

// Commit is one line of history, with the size of its change.
type Commit struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}
