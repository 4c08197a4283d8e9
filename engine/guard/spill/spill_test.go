package spill_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/guard/spill"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAnIDCannotLeaveTheFolder(t *testing.T) {
	dirs := store.Dirs{State: "/state"}
	for _, id := range []string{"..", "../../x", "", "a/b", strings.Repeat("x", 300)} {
		if file := spill.File(dirs, id, id); filepath.Dir(filepath.Dir(file)) != dirs.Spill() || len(file) > 100 {
			t.Errorf("%q gives %s", id, file)
		}
	}
}

func TestStructuredContentIsCappedAndKeptForTheRetention(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	file := spill.File(dirs, "s", "c")
	shown, err := spill.Cap(file, models.Result{Texts: []string{"summary"}, Data: []byte(`"` + strings.Repeat("x", 51_000) + `"`)})
	if err != nil || !strings.HasPrefix(shown, "summary\n") || len(shown) > 8500 {
		t.Fatalf("got %d bytes, %v", len(shown), err)
	}
	testkit.Must(t, spill.Prune(dirs, time.Now().AddDate(0, 0, 6), 7))
	if len(testkit.Read(t, file)) < 50_000 {
		t.Error("the file is not whole")
	}
	testkit.Must(t, spill.Prune(dirs, time.Now().AddDate(0, 0, 8), 7))
	if left, _ := os.ReadDir(dirs.Spill()); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestTheOldestFilesGoOnceAllAreOverAGibibyte(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	for age, session := range []string{"new", "recent", "old"} {
		file, then := spill.File(dirs, session, "c"), time.Now().Add(-time.Duration(age)*time.Minute)
		testkit.Write(t, file, "")
		testkit.Must(t, errors.Join(os.Truncate(file, 400<<20), os.Chtimes(file, then, then)))
	}
	spill.Trim(dirs)
	if left, _ := filepath.Glob(filepath.Join(dirs.Spill(), "*", "*")); !slices.Equal(left, []string{spill.File(dirs, "new", "c"), spill.File(dirs, "recent", "c")}) {
		t.Errorf("left %v", left)
	}
}
