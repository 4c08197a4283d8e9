package worktree

import (
	"slices"
	"strings"
	"testing"
)

// A record that was passed over could be work that a removal then deletes.
func FuzzARecordOfGitStatusIsKeptOrRefused(f *testing.F) {
	hash := strings.Repeat("a", 40)
	for _, seed := range []string{
		"# branch.oid " + hash, "? new file", "! build/", "1 .M N... 100644 100644 100644 " + hash + " " + hash + " a b",
		"u UU N... 100644 100644 100644 100644 " + hash + " " + hash + " " + hash + " c", "1 M", "1        ", "2 R.",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, record string) {
		var st status
		if st.add(record, true) != nil || strings.HasPrefix(record, "#") {
			return
		}
		kept := slices.Concat(st.changed, st.untracked, st.ignored)
		if len(kept) != 1 || !strings.HasSuffix(record, kept[0]) {
			t.Fatalf("%q gave %+v", record, st)
		}
	})
}
