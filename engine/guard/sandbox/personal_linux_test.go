package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/testkit"
)

func TestAScriptCannotChangeThePersonsFilesOrOtherRepositories(t *testing.T) {
	for _, extra := range []int{0, 2 * maxPersonal} {
		t.Run(fmt.Sprint(extra, " more files"), func(t *testing.T) {
			w := newWorld(t)
			elsewhere := testkit.Repo(t, filepath.Join(w.Temp, "other"))
			w.Repositories = []string{elsewhere, w.Checkout}
			w.env = append(w.env, "PIP_CACHE_DIR="+w.home("dev/pip"))
			kept := []string{"photos/a.jpg", "notes.txt", "src/other/a.go", "go/src/b/b.go", ".dotfiles/vimrc", "dev/plan.md", ".hidden/linked/a"}
			for _, name := range append(kept, "go/pkg/mod/a", ".cache/a", "dev/pip/a") {
				testkit.Write(t, w.home(name), "mine")
			}
			testkit.Must(t, os.Symlink(".hidden/linked", w.home("linked")))
			for i := range extra {
				testkit.Write(t, w.home(fmt.Sprint("scan", i)), "")
			}

			w.refused("rm -r ~/photos", "mv ~/photos ~/.cache/", "touch ~/photos/b.jpg", "rm -r "+elsewhere+"/.git")
			for _, name := range kept {
				w.refused("rm ~/"+name, "echo x > ~/"+name)
				same(t, testkit.Read(t, w.home(name)), "mine")
			}
			w.ok("cat ~/photos/a.jpg; rm ~/go/pkg/mod/a ~/.cache/a ~/dev/pip/a; git commit -q --allow-empty -m Still; touch $TMPDIR/a")
			note, needs := w.Explain(w.sh("rm ~/photos/a.jpg").out)
			testkit.Contains(t, note, w.home("photos"), "the user's own", "sandbox.share")
			testkit.Equal(t, "what a person is asked", len(needs), 0)

			w.Approved = []string{w.home("photos/b.jpg"), w.home("notes.txt"), w.Home}
			w.ok("touch ~/photos/b.jpg; rm ~/notes.txt")
			w.refused("rm ~/dev/plan.md")
			w.Approved, w.Config.Share = nil, []string{"~/dev"}
			w.ok("rm ~/dev/plan.md")
		})
	}
}
