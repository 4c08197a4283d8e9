package models

import "slices"

// Clash says that a worker's change would conflict with another's, or with its base.
type Clash struct {
	// With is the other worker's name. It is empty for the base.
	With  string   `json:"with,omitempty"`
	Files []string `json:"files"`
}

// ClashesWith reports whether one of a worker's Clashes names another.
func (w Worker) ClashesWith(other Worker) bool {
	return other.Repo.Is(w.Repo) && slices.ContainsFunc(w.Clashes, func(c Clash) bool { return c.With == other.Name })
}

// Conflict is a Clash with both its sides. It is a released format: fields may be added, and none changed.
type Conflict struct {
	Repo string `json:"repo"`
	// Workers has two names, or one for a conflict with the base.
	Workers []string `json:"workers"`
	Files   []string `json:"files"`

	RepoPath string `json:"repoPath"`
	// Base is the branch that they are to land on.
	Base string `json:"base"`
}

// ClashLines is a Clash with the lines of both sides. All its text is untrusted.
type ClashLines struct {
	// With is the other worker's name, or if WithBase is set, the base's.
	With     string
	WithBase bool
	Files    []FileClash
}

// FileClash is how one file conflicts.
type FileClash struct {
	Path string
	// Why is set if there is more to say than Places does, as in "api deletes it, and cart changes it".
	Why    string
	Places []ClashPlace
}

// ClashPlace is one place in a file, as the worker has it and as the other side does.
type ClashPlace struct{ Ours, Theirs Excerpt }

// Excerpt is a run of a file's lines, with some around it.
type Excerpt struct {
	// First is the number of the first of Lines. If that side has removed them, it is that of the next line.
	First                int
	Before, Lines, After []string
}
