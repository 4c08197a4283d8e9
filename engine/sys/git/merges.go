package git

import (
	"context"
	"strings"
)

// Trial is a merge of which only the outcome matters.
type Trial struct {
	Ours, Theirs string
	// Clean is false if anything conflicts, and Conflicts names the files that do.
	Clean     bool
	Conflicts []string
	Err       error
}

// TryMerges fills in the outcome of each trial. One git does them all, where it
// can: git 2.38 cannot, and a later one stops at the first that it fails to make.
func (h *Handle) TryMerges(ctx context.Context, trials []Trial) {
	if len(trials) > 1 && h.tryAtOnce(ctx, trials) {
		return
	}
	for i, t := range trials {
		m, err := h.MergeTrees(ctx, t.Ours, t.Theirs)
		trials[i] = Trial{Ours: t.Ours, Theirs: t.Theirs, Clean: m.Clean, Err: err}
		for path := range m.Conflicts {
			trials[i].Conflicts = append(trials[i].Conflicts, path)
		}
	}
}

func (h *Handle) tryAtOnce(ctx context.Context, trials []Trial) bool {
	var input strings.Builder
	for _, t := range trials {
		input.WriteString(t.Ours + " " + t.Theirs + "\n")
	}
	out, err := h.Feed(ctx, input.String(), "-c", "merge.default=text", "merge-tree", "--stdin", "--name-only", "--no-messages")
	// Each answer is whether it was clean, the tree, the files, and an empty record.
	answers := strings.Split(strings.TrimSuffix(out, "\x00\x00"), "\x00\x00")
	if err != nil || len(answers) != len(trials) {
		return false
	}
	for i, answer := range answers {
		records := Records(answer)
		if len(records) < 2 {
			return false
		}
		trials[i].Clean, trials[i].Conflicts = records[0] == "1", records[2:]
	}
	return true
}
