package owner_test

import (
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/owner"
	"jig/models"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestARecordOfFormatOneStillSaysWhatTheWorkerMade(t *testing.T) {
	root := testkit.Isolate(t)
	repo, file := testkit.Repo(t, filepath.Join(root, "shop")), filepath.Join(root, "refs.json")
	testkit.Git(t, repo, "branch", "api")
	testkit.Git(t, repo, "branch", "backup")
	testkit.Write(t, file, strings.ReplaceAll(testkit.Read(t, "testdata/v1/refs.json"), "HASH", testkit.Git(t, repo, "rev-parse", "HEAD")))
	at, err := git.Locate(repo)
	testkit.Must(t, err)
	s := owner.Session{Git: git.New(proc.Run, nil), Repo: at.Repo, Root: repo, Worker: &owner.Worker{Branch: "api", File: file}}
	testkit.Equal(t, "its own", s.ForeignRef(t.Context(), repo, models.RefChange{Ref: "refs/heads/backup"}), "")
	testkit.Contains(t, s.ForeignRef(t.Context(), repo, models.RefChange{Ref: "refs/heads/main"}), "did not make")
}
