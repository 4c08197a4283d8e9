package models

// FileDiff is what a patch does to one file. All its text is untrusted, and need not be UTF-8.
type FileDiff struct {
	// Path is its name afterwards, or before if it is deleted. OldPath is set for a rename.
	Path, OldPath string
	// OldMode and NewMode are git's, as in "100644". They are set if the patch says them.
	OldMode, NewMode string
	Created, Deleted bool
	// Binary is set if git shows no lines of it, as also for a very large file.
	Binary bool
	// Commit is the line that names its commit, on the first file of each in a log.
	Commit string
	// Notes are the lines of its header that no field holds.
	Notes []string
	Hunks []Hunk
	Lines

	// The rest is set only in a review.

	// Folded says why its lines are hidden at first: "generated", "lock file" or "binary".
	Folded string
	// Uncommitted is set if some of what is shown is in no commit.
	Uncommitted bool
	Read        bool
}

// Hunk is a run of changed lines, with their context.
type Hunk struct {
	// OldStart and NewStart are the numbers of its first line on each side, from 1.
	// On a side with no lines, that is the number of the line after it.
	OldStart, NewStart int
	OldCount, NewCount int
	// Heading is the function or section that it lies in.
	Heading string
	// Lines have no line feed. Each starts with ' ', '+' or '-', or with '\' to say
	// that the line before it has no line feed.
	Lines []string
	Read  bool
}
