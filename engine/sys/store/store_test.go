package store_test

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

type line struct {
	N   int
	Pad string
}

func scan(t *testing.T, path string, offset int64) (numbers []int, next int64) {
	next, err := store.Scan(path, offset, func(l line) { numbers = append(numbers, l.N) })
	testkit.Must(t, err)
	return numbers, next
}

func TestALogSurvivesATornLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	testkit.Write(t, path, `{"N":1}`+"\n"+`{"N":2,"Pa`)
	before, offset := scan(t, path, 0)
	testkit.Must(t, store.Append(path, line{N: 3}))
	if after, _ := scan(t, path, offset); !slices.Equal(before, []int{1}) || !slices.Equal(after, []int{3}) {
		t.Errorf("got %v, then %v", before, after)
	}
}

func TestWritersAtOnceLoseNoLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	var writers sync.WaitGroup
	for n := range 50 {
		writers.Go(func() {
			if err := store.Append(path, line{n, strings.Repeat("x", 20_000)}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if numbers, _ := scan(t, path, 0); len(numbers) != 50 {
		t.Errorf("got %d lines", len(numbers))
	}
}

func TestALateWriterDoesNotBringARemovedFolderBack(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	err := store.Append(filepath.Join(dir, "log"), line{})
	if _, statErr := os.Stat(dir); err == nil || statErr == nil {
		t.Errorf("got %v, and the folder: %v", err, statErr)
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "doc")
	testkit.Write(t, path, `{"v":2,"N":"changed"}`)
	if err := store.ReadJSON(path, 1, &line{}); err == nil || !strings.Contains(err.Error(), "upgrade jig") {
		t.Errorf("got %v", err)
	}
}

func TestFoldersFollowTheEnvironment(t *testing.T) {
	env := map[string]string{"HOME": "/h", "XDG_CONFIG_HOME": "relative", "XDG_DATA_HOME": "/d"}
	getenv := func(name string) string { return env[name] }
	want := store.Dirs{Home: "/h", Config: "/h/.config/jig", Data: "/d/jig", State: "/h/.config/jig/state", Runtime: "/h/.config/jig/state"}
	if got, err := store.Locate(getenv); got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	env["JIG_STATE_DIR"], env["XDG_RUNTIME_DIR"] = "/s", "/r"
	want.State, want.Runtime = "/s", "/r/jig"
	if got, err := store.Locate(getenv); got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestASocketWorksUnderAPathOfAnyLength(t *testing.T) {
	path, err := store.SocketPath(filepath.Join(t.TempDir(), strings.Repeat("deep/", 40), "s.sock"))
	testkit.Must(t, err)
	listener, err := net.Listen("unix", path)
	testkit.Must(t, err)
	testkit.Must(t, listener.Close())
}

func TestVersion1TrustHoldsForTheExactTextInOneRepository(t *testing.T) {
	dirs := store.Dirs{State: "testdata/v1"}
	shop, program := models.Repo{GitDir: "/src/shop/.git"}, models.Program{Key: "worktree.on_create", Text: "npm ci"}
	longer := program
	longer.Text += " "
	if !dirs.Trusted(shop, program) || dirs.Trusted(shop, longer) || dirs.Trusted(models.Repo{GitDir: "/src/blog/.git"}, program) {
		t.Error("trust reaches too far, or not far enough")
	}
}
