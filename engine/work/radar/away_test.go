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

func TestReleasedNotesOfConflictsAcrossMachinesAreRead(t *testing.T) {
	folder := worker.Folder(testkit.Dir(t))
	testkit.Must(t, folder.LeaveNote(heardKey, []byte(`{"v":1,"files":null,"heard":[{"with":"near","files":["a"]}]}`)))
	testkit.Must(t, folder.LeaveNote(notePrefix+"big:api-1", []byte(`{"v":1,"with":"big:api","files":["b"],`+
		`"away":{"name":"api","base":"main","branch":"work","change":{"tree":"t","head":"h","fork":"f","files":2}}}`)))
	to := Listener{Folder: folder, Notes: folder.Notes()}
	testkit.Equal(t, "what was heard", takeHeard(to), []models.ClashLines{named(models.ClashLines{With: "near"}, []string{"a"})})
	noted, others := Radar{}.takeNotes(to, models.Repo{}, mostTold)
	testkit.Equal(t, "the files", noted, map[string][]string{"big:api": {"b"}})
	testkit.Equal(t, "the other", others, []models.Worker{{
		ID: "big:api", Host: "big", Origin: models.Origin{Name: "api", Base: "main", Branch: "work"},
		Change: models.ChangeSet{Tree: "t", Head: "h", Fork: "f", Files: 2},
	}})
}
