package mask

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

func TestRacersGetOnePrivateKey(t *testing.T) {
	dirs := store.Dirs{State: testkit.Dir(t)}
	var keys [8][]byte
	var racers sync.WaitGroup
	for i := range keys {
		racers.Go(func() { keys[i], _ = DayKey(dirs, noon) })
	}
	racers.Wait()
	for _, key := range keys {
		if len(key) != keyBytes || !bytes.Equal(key, keys[0]) {
			t.Fatalf("got %x", keys)
		}
	}
	files, _ := os.ReadDir(keyDir(dirs))
	if info, err := files[0].Info(); err != nil || len(files) != 1 || info.Name() != "2026-03-10.key" || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", files, err)
	}
}

func TestEachDayHasItsKeyForTwoDays(t *testing.T) {
	dirs := store.Dirs{State: testkit.Dir(t)}
	testkit.Must(t, Prune(dirs, noon))
	first, _ := DayKey(dirs, noon)
	if second, _ := DayKey(dirs, noon.AddDate(0, 0, 1)); bytes.Equal(first, second) {
		t.Error("two days have one key")
	}
	testkit.Must(t, Prune(dirs, noon.AddDate(0, 0, 2)))
	if files, _ := os.ReadDir(keyDir(dirs)); len(files) != 1 || files[0].Name() != "2026-03-11.key" {
		t.Errorf("left %v", files)
	}
}

func TestAStoredKeyOpensAndADamagedOneIsRefused(t *testing.T) {
	if key, err := DayKey(store.Dirs{State: "testdata"}, noon); string(key) != "0123456789abcdef0123456789abcdef" {
		t.Errorf("got %q, %v", key, err)
	}
	dirs := store.Dirs{State: testkit.Dir(t)}
	testkit.Write(t, filepath.Join(keyDir(dirs), "2026-03-10.key"), "short")
	if _, err := DayKey(dirs, noon); err == nil || !strings.Contains(err.Error(), "delete it") {
		t.Errorf("got %v", err)
	}
}
