package models

// Clash says that a worker's change would conflict with another's, or with its base.
type Clash struct {
	// With is the other worker's name. It is empty for the base.
	With  string   `json:"with,omitempty"`
	Files []string `json:"files"`
}
