package fspath_test

import (
	"os"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

func TestWithinGoesByWholeNames(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/a", "/a"}: true, {"/a/b", "/a/"}: true, {"/a", "/"}: true, {"/a/..b", "/a"}: true,
		{"/ab", "/a"}: false, {"/a/../b", "/a"}: false, {"/", "/a"}: false, {"a", ""}: false, {"", "/a"}: false,
	} {
		if fspath.Within(pair[0], pair[1]) != want {
			t.Errorf("%q within %q: want %t", pair[0], pair[1], want)
		}
	}
}

func TestRealResolvesTheFoldersOfAFileThatIsNotThere(t *testing.T) {
	dir, target := testkit.Dir(t), testkit.Dir(t)
	testkit.Must(t, os.Symlink(target, dir+"/link"))
	if got := fspath.Real(dir + "/link/new/file"); got != target+"/new/file" {
		t.Errorf("got %s", got)
	}
}
