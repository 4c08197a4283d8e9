package worktree_test

import (
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

func TestAWorktreeWithAVersion1MarkIsJigsOwn(t *testing.T) {
	f := spawned(t)
	mark := strings.Replace(testkit.Read(t, "testdata/v1/jig.json"), "$START", f.sh("git rev-parse HEAD"), 1)
	testkit.Write(t, f.sh("git rev-parse --absolute-git-dir")+"/jig.json", mark)
	f.remove(false)
	f.gone()
}
