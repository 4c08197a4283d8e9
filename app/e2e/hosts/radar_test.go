package hosts

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// awaitNews gives a worker prompts until its agent hears of a conflict, and returns what it heard.
func awaitNews(t *testing.T, w *rig.Machine) (heard string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if heard = w.Run(w.Payload("UserPromptSubmit", "", nil), "hook", "claude").Text(); !strings.Contains(heard, "would conflict") {
			return errors.New("the agent has heard " + heard)
		}
		return nil
	})
	return heard
}

func TestConflictsAreForeseenAcrossMachines(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.AddHost("big")
	testkit.Commit(t, m.Repo, "shared", "old\n", "Add a file")
	m.Jig("spawn", "api", "--host", "big", "--base", "main", "--", "cat")
	m.Jig("spawn", "near", "--base", "main", "--", "cat")
	api, near := big.Worker("api"), m.As(m.Await("near", "running"))
	testkit.Commit(t, api.Dir, "other", "from big\n", "Add another")
	testkit.Write(t, filepath.Join(api.Dir, "shared"), "line of big\n")
	testkit.Write(t, filepath.Join(near.Dir, "shared"), "line of home\n")

	objects := testkit.Git(t, m.Repo, "count-objects", "-v")
	testkit.Equal(t, "the conflicts", strings.Fields(m.Jig("conflicts")), strings.Fields("WORKER WITH FILES api near shared"))
	testkit.Equal(t, "the repository's objects", testkit.Git(t, m.Repo, "count-objects", "-v"), objects)

	testkit.Write(t, filepath.Join(api.Dir, "shared"), "later line of big\n")
	api.Does("touch shared")
	api.EndsTurn()
	app := m.App(120, 35)
	app.Await("with near", "with api")
	app.Press("c")
	app.Await("later line of big", "line of home")
	app.Resize(40, 20)
	app.Await("later line of big", "line of home")
	testkit.Contains(t, awaitNews(t, near), "api", "later line of big")
	heard := awaitNews(t, api)
	if testkit.Contains(t, heard, "near", "shared"); strings.Contains(heard, "line of home") {
		t.Errorf("the host was sent a line from here: %s", heard)
	}

	testkit.Commit(t, m.Repo, "other", "from the base\n", "Move the base")
	testkit.Contains(t, awaitNews(t, api), "Your base", "from the base")
}

func TestTwoHostsConflictWithEachOther(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big, far := m.AddHost("big"), m.AddHost("far")
	m.Jig("spawn", "api", "--host", "big", "--base", "main", "--", "cat")
	m.Jig("spawn", "docs", "--host", "far", "--base", "main", "--", "cat")
	api, docs := big.Worker("api"), far.Worker("docs")
	testkit.Commit(t, api.Dir, "shared", "line of big\n", "Add a file")
	testkit.Write(t, filepath.Join(docs.Dir, "shared"), "line of far\n")
	testkit.Commit(t, m.Repo, "unsent", "unsent\n", "Move the base")
	testkit.Equal(t, "the conflicts", strings.Fields(m.Jig("conflicts")), strings.Fields("WORKER WITH FILES api docs shared"))

	rig.Daemon(m)
	rivals := map[string]*rig.Machine{"docs": api, "api": docs}
	for _, w := range rivals {
		w.Does("touch shared")
		w.EndsTurn()
	}
	for other, w := range rivals {
		heard := awaitNews(t, w)
		if testkit.Contains(t, heard, other, "shared"); strings.Contains(heard, "line of") {
			t.Errorf("a host was sent a line of another's: %s", heard)
		}
	}
}
