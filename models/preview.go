package models

// Preview shows what a call would do, or what a worker has done.
type Preview struct {
	// Summary completes "wants to": "push 2 commits to origin".
	Summary string `json:"summary"`
	// Facts are short labelled values, such as the remote's address.
	Facts []Fact `json:"facts,omitempty"`
	// Warnings say what is dangerous, and what the preview cannot show.
	Warnings []string `json:"warnings,omitempty"`
	Commits  []Commit `json:"commits,omitempty"`
	// Page is Markdown for the person to read, such as a plan.
	Page string `json:"page,omitempty"`
	// Diff is a unified diff. If it was cut, a warning says so.
	Diff string `json:"diff,omitempty"`
	// Fingerprint changes when what the call would do changes.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Fact is a labelled value.
type Fact struct {
	Label string `json:"label"`
	Value string `json:"value"`
}
