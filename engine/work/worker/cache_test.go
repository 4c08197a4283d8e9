package worker

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

var update = flag.Bool("update", false, "renew testdata/fold.cache")

// filler is enough lines to bring about a cache. They change no state.
var filler = strings.Repeat(`{"v":1,"ts":"2026-03-02T12:01:00Z","type":"sent"}`+"\n", cacheEvery/40)

// cached returns a worker whose whole log is in a cache, and that log.
func cached(t *testing.T, folder Folder) (Folder, string) {
	text := testkit.Read(t, "testdata/events-v1.jsonl") + filler
	testkit.Write(t, folder.path(logName), text)
	testkit.Must(t, folder.Log().Refresh())
	if got := folder.Log().offset; got != int64(len(text)) {
		t.Fatalf("the cache is at %d of %d", got, len(text))
	}
	return folder, text
}

func agree(t interface{ Fatalf(string, ...any) }, l *Log) {
	whole := Log{Folder: l.Folder}
	if err, other := l.Refresh(), whole.Refresh(); err != nil || other != nil || !reflect.DeepEqual(l.Fold, whole.Fold) {
		t.Fatalf("got %+v, %v\nthe whole log gives %+v, %v", l.Fold, err, whole.Fold, other)
	}
}

func TestACacheNeverChangesWhatALogSays(t *testing.T) {
	pieces := slices.Collect(strings.Lines(testkit.Read(t, "testdata/events-v1.jsonl")))
	pieces = append(pieces, filler, filler, filler, `{"v":1,"type":"laun`, "\n")
	testkit.Must(t, errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40"), flag.Set("rapid.nofailfile", "true")))
	rapid.Check(t, func(rt *rapid.T) {
		folder := Folder(t.TempDir())
		follower, text := folder.Log(), ""
		for range 12 {
			text += rapid.SampledFrom(pieces).Draw(rt, "piece")
			testkit.Write(t, folder.path(logName), text)
			agree(rt, follower)
			agree(rt, folder.Log())
		}
	})
}

func TestACacheOfAnotherLogIsDropped(t *testing.T) {
	launch := `{"v":1,"ts":"2026-03-02T13:00:00Z","type":"launched","pid":7}` + "\n"
	for name, change := range map[string]func(log, cache, text string) error{
		"cut short": func(log, _, _ string) error { return os.Truncate(log, 900) },
		"emptied":   func(log, _, _ string) error { return os.Truncate(log, 0) },
		"torn":      func(log, _, text string) error { return os.Truncate(log, int64(len(text)-5)) },
		"cut, and grown again": func(log, _, text string) error {
			return os.WriteFile(log, []byte(text[:len(text)-200]+launch+filler), 0o600)
		},
		"another worker in the same file": func(log, _, text string) error {
			return os.WriteFile(log, []byte(strings.Replace(text, `"api"`, `"web"`, 1)+launch), 0o600)
		},
		"replaced, with both ends the same": func(log, _, text string) error {
			return store.WriteFile(log, []byte(strings.Replace(text, `"code":3`, `"code":4`, 1)))
		},
		"no cache":     func(_, cache, _ string) error { return os.Remove(cache) },
		"a torn cache": func(_, cache, _ string) error { return os.Truncate(cache, 300) },
		"a later cache": func(_, cache, _ string) error {
			return os.WriteFile(cache, []byte(strings.NewReplacer(fmt.Sprintf(`{"v":%d,"value"`, cacheVersion), `{"v":99,"value"`, "s1", "s2").Replace(testkit.Read(t, cache))), 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder, text := cached(t, Folder(t.TempDir()))
			follower := folder.Log()
			agree(t, follower)
			testkit.Must(t, change(folder.path(logName), folder.cacheFile(), text))
			agree(t, folder.Log())
			agree(t, follower)
		})
	}
}

func TestWhatEndsOrRemovesAWorkerRestsOnNoCache(t *testing.T) {
	m := Manager{Dirs: store.Dirs{State: t.TempDir()}}
	folder, _ := cached(t, FolderOf(m.Dirs, "api"))
	if l, err := m.Load("api"); err != nil || !l.Confirmed() {
		t.Fatalf("a true cache is not confirmed: %v", err)
	}
	testkit.Write(t, folder.cacheFile(), strings.Replace(testkit.Read(t, folder.cacheFile()), `"Keeper":4100`, `"Keeper":4101`, 1))
	if l, err := m.Load("api"); err != nil || l.Keeper != 4101 || l.Confirmed() {
		t.Fatalf("want the false cache read, and not confirmed; got %+v, %v", l, err)
	}
	l, release, err := m.claim(t.Context(), "api")
	testkit.Must(t, err)
	if release(); l.Keeper != 4100 {
		t.Errorf("a change would rest on the false cache, with keeper %d", l.Keeper)
	}
}

func TestACacheBringsBackNoRemovedWorker(t *testing.T) {
	folder, _ := cached(t, Folder(t.TempDir()))
	l := folder.Log()
	testkit.Must(t, os.RemoveAll(string(folder)))
	l.saved = 0
	l.writeCache()
	if _, err := os.Stat(string(folder)); err == nil || l.Refresh() == nil {
		t.Error("the worker is back")
	}
}

func TestTheStoredCacheHoldsWhatItsLogFoldsTo(t *testing.T) {
	var whole Fold
	_, err := store.Scan("testdata/events-v1.jsonl", 0, whole.Apply)
	testkit.Must(t, err)
	if *update {
		store.WriteCache("testdata/fold.cache", cacheVersion, &cachedFold{Fold: whole})
	}
	// One of an earlier version is never read, so only the newest has a fixture.
	saved := store.ReadCache[cachedFold]("testdata/fold.cache", cacheVersion)
	if saved == nil || !reflect.DeepEqual(saved.Fold, whole) {
		t.Errorf("events now fold differently: raise cacheVersion, and run this test with -update. They give\n%+v", whole)
	}
}

func TestACacheHoldsEveryFieldOfAFold(t *testing.T) {
	var full Fold
	fill(reflect.ValueOf(&full).Elem())
	file := Folder(t.TempDir()).cacheFile()
	store.WriteCache(file, 1, &full)
	if got := store.ReadCache[Fold](file, 1); got == nil || !reflect.DeepEqual(*got, full) {
		t.Errorf("export the new field of Fold, so that it is cached:\n got %+v\nwant %+v", got, full)
	}
}

// fill gives a value to every field, private ones too.
func fill(v reflect.Value) {
	v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
	switch {
	case v.Type() == reflect.TypeOf(noon):
		v.Set(reflect.ValueOf(noon))
	case v.Type() == reflect.TypeFor[models.Event](): // it comes from JSON
		v.Set(reflect.ValueOf(models.Event{Text: "x"}))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case v.Kind() == reflect.Array:
		fill(v.Index(0))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case v.Kind() == reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("x"), value)
	case v.Kind() == reflect.String:
		v.SetString("x")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanFloat():
		v.SetFloat(1)
	default:
		v.SetInt(1)
	}
}
