package git

import (
	"cmp"
	"slices"
	"strings"

	"jig/engine/sys/proc"
)

// Filters returns the commands of the content filters, each with the text that holds.
func (s Settings) Filters() Settings {
	return slices.DeleteFunc(slices.Clone(s), func(f Setting) bool {
		section, _, name := splitKey(f.Key)
		return section != "filter" || name != "clean" && name != "smudge" && name != "process" || f.Value == "" || f.Value != s.Get(f.Key)
	})
}

// worktreeFilters are programs that load no code from their folder, and need to know which worktree they serve.
var worktreeFilters = []string{"git-lfs", "git-annex", "git-crypt"}

// filtersAtHome returns settings that start the filters in the main checkout. They run
// outside the sandbox, and in another worktree one such as tools/decode.sh would be a worker's copy.
func (h *Handle) filtersAtHome() (moved []Setting) {
	if h.Root == "" || h.Root == h.Repo.Checkout {
		return nil
	}
	for _, s := range h.Settings.Filters() {
		if program, _, _ := strings.Cut(s.Value, " "); slices.Contains(worktreeFilters, strings.Trim(program, `"'`)) {
			continue
		}
		home := proc.Quote(cmp.Or(DefaultWorktree(h.Repo.Checkout), h.Repo.Checkout))
		if !strings.HasSuffix(s.Key, ".process") { // git expands %f in the others
			home = strings.ReplaceAll(home, "%", "%%")
		}
		moved = append(moved, Setting{Key: s.Key, Value: "cd " + home + " || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; " + s.Value})
	}
	return moved
}
