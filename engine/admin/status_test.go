package admin_test

import (
	"os"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestStatusNamesAMistakeInThePolicyAndWritesNothing(t *testing.T) {
	e := enginetest.Open(t)
	enginetest.Configure(t, e, `rules = [{tool = "bash", decision = "perhaps"}]`)
	s := e.Admin.Status(t.Context())
	if !s.Broken || len(s.Problems) != 1 || s.Problems[0].Line != 1 || s.Repository != e.Repos.Cwd || len(s.Agents) != len(e.Agents) {
		t.Errorf("got %+v", s)
	}
	if stored, _ := os.ReadDir(e.Dirs.State); len(stored) > 0 {
		t.Errorf("it stored %v", stored)
	}
}
