package radar

import (
	"path/filepath"
	"testing"

	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

func TestAnAgentHearsOnceOfEachFileThatConflictsElsewhere(t *testing.T) {
	folder := worker.Folder(testkit.Dir(t))
	testkit.Write(t, filepath.Join(string(folder), heardName), `{"v":1,"noted":{"near":["told"]}}`)
	hear := func(files ...string) { testkit.Must(t, Hear(folder, []models.Clash{{With: "near", Files: files}})) }
	take := func() []models.ClashLines { return takeHeard(Listener{Folder: folder, Notes: folder.Notes()}) }
	hear("told", "gone", "waits")
	hear("told", "waits", "new")
	testkit.Equal(t, "the news", take(), []models.ClashLines{named(models.ClashLines{With: "near"}, []string{"waits", "new"})})
	hear("told", "waits", "new")
	testkit.Equal(t, "the news, again", len(take()), 0)
}
