package gate

import (
	"fmt"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

// lossesOf returns what the gate says that a call would destroy, or "-" if it
// wants no checkpoint for it.
func (w *world) lossesOf(text string) string {
	var said []string
	asked := false
	w.at.Unsaved = func(_ string, losses []models.Loss) string {
		asked = true
		for _, l := range losses {
			said = append(said, l.Path+[]string{"", " but ignored", " but untracked"}[l.Spares]+map[bool]string{true: " deep"}[l.Deep])
		}
		return ""
	}
	if w.decide(text); !asked {
		return "-"
	}
	return strings.Join(said, ", ")
}

func TestACheckpointIsWantedBeforeWhateverMayChangeAFile(t *testing.T) {
	w := newWorld(t)
	w.at.Checkpointed = true
	testkit.Write(t, w.at.Root+"/lib/.git", "")
	w.link(w.at.Root+"/alias", "src")
	for text, want := range map[string]string{
		"cat a | grep b 2>/dev/null": "-", "git status; git diff": "-", "@read a.go": "-", "@fetch https://example.test": "-", "@" + models.ToolTicket + " {}": "-",
		"python3 tool.py": "", "git pull": "", "echo x >> a": "", "rm /tmp/x": "", `@mcp__files__move {}`: "",
		"rm -rf src docs/*.md":               "src, docs/*.md",
		"cd src && git show HEAD:a > a":      "src/a",
		"echo x > alias/a":                   "src/a",
		"find src -name '*.go' -delete":      "src/*.go deep",
		"find . -name labels.csv | xargs rm": "labels.csv deep",
		"@edit alias/a.go":                   "src/a.go",
		"git reset --hard":                   ". but ignored",
		"git rebase --abort":                 ". but untracked",
		"git clean -fdx":                     ".",
		"git clean -fdx build":               "build",
		"git clean -fdx build ':(top)data'":  ".",
		"git -C lib reset --hard":            "lib",
	} {
		testkit.Equal(t, text, w.lossesOf(text), want)
	}
}

var discarding = []string{
	"git reset --hard", "git clean -fdx", "git checkout -- .", "git checkout a.go", "git restore src", "git stash -u && git checkout -f", "rm -rf *",
}

func TestWhatACheckpointHoldsIsDiscardedUnasked(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.at.Root+"/a.go", "")
	w.expect(ask, discarding...)
	w.at.Checkpointed = true
	w.expect(allow, discarding...)
	// No checkpoint of the worker's holds any of these.
	w.expect(ask,
		"git -C ../other reset --hard", `cd "$X" && git clean -fd`, "git --work-tree=../other checkout -f", "GIT_WORK_TREE=/srv git reset --hard",
		"git --git-dir=../other/.git reset --hard", "GIT_DIR=../other/.git git reset --hard", "ssh build git reset --hard", "rm -rf ../api", "git stash clear",
	)
}

func TestWhatNoCheckpointHoldsAsks(t *testing.T) {
	w := newWorld(t)
	w.at.Checkpointed = true
	w.at.Unsaved = func(_ string, losses []models.Loss) string { return fmt.Sprint("loses ", len(losses)) }
	w.expect(ask, append(discarding, "rm data/x", "./tool.sh", "@write big.bin")...)
	w.expect(allow, "ls", "@read big.bin")

	first := w.decide("rm data/x")
	testkit.Contains(t, first.Reason, "`rm data/x` loses 1")
	testkit.Equal(t, "the same call after a grant", w.decide("rm data/x", *first.Grant).Decision, allow)
	testkit.Equal(t, "another file after that grant", w.decide("rm data/y", *first.Grant).Decision, ask)
}

func TestWithoutCheckpointsOnlyNamedLossesAreLookedInto(t *testing.T) {
	w := newWorld(t)
	for text, want := range map[string]string{
		"python3 tool.py": "-", "@write a.go": "-", "mv a b/": "b, b/a", "git reset --hard": "-",
		"rm -r src": "src", "git diff | git apply -R": ". but untracked",
	} {
		testkit.Equal(t, text, w.lossesOf(text), want)
	}
}
