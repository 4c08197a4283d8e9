package landing

import (
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestAnEditByHandShowsInTheListAndInAPatch(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	row := m.Sleeper("api")
	m.As(row).EndsTurn()
	app := m.App(120, 30)
	app.Await("api")
	app.Press("d")
	app.Await("No changes yet.")
	for _, text := range []string{"first", "second \x1b]0;title\a"} {
		testkit.Write(t, filepath.Join(row.Worktree, "new", "folder", "file"), text+"\n")
		app.Await("+1 -0 new", text[:5])
	}

	testkit.Contains(t, m.Jig("diff", "api"), "+++ b/new/folder/file\n", "+second \x1b]0;title\a")
	m.Open(80, 24, "jig", "diff", "api", "--turn").Await(`+second \x1b]0;title\x07`, "[exit 0]")
	m.Refuses(2, "unread", "diff", "api", "--unread", "--turn")
	m.Refuses(1, "there is no worker", "diff", "nobody")
}
