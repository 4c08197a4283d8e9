package worker

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func foldText(t *testing.T, l *Log) string {
	t.Helper()
	testkit.Must(t, l.read())
	return string(store.Marshal(&l.Fold))
}

func withLog(t *testing.T, text string) Folder {
	f := Folder(t.TempDir())
	testkit.Write(t, f.path(logName), text)
	return f
}

func TestATrimNeverChangesWhatALogSays(t *testing.T) {
	pieces := slices.Collect(strings.Lines(testkit.Read(t, "testdata/events-v1.jsonl")))
	first := pieces[0]
	pieces = slices.DeleteFunc(pieces, func(line string) bool {
		var e models.Event
		return json.Unmarshal([]byte(line), &e) == nil && e.V > models.EventVersion
	})
	pieces = append(pieces, filler, `{"v":1,"type":"laun`, "\n")
	testkit.Must(t, errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "10"), flag.Set("rapid.nofailfile", "true")))
	rapid.Check(t, func(rt *rapid.T) {
		whole, trimmed := withLog(t, first), withLog(t, first)
		follower := trimmed.Log()
		for range 3 {
			more := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 40).Draw(rt, "events"), "") + "\n"
			for _, f := range []Folder{whole, trimmed} {
				testkit.Write(t, f.path(logName), testkit.Read(t, f.path(logName))+more)
			}
			testkit.Must(t, trimmed.trim(rapid.Int64Range(0, int64(len(more))).Draw(rt, "kept")))
			want := foldText(t, &Log{Folder: whole})
			for _, l := range []*Log{{Folder: trimmed}, trimmed.Log(), follower} {
				if got := foldText(t, l); got != want {
					rt.Fatalf("got  %s\nwant %s", got, want)
				}
			}
			if !strings.HasPrefix(testkit.Read(t, trimmed.path(logName)), first) {
				rt.Fatal("the spawn is no longer first")
			}
		}
	})
}

func spawnLine(t *testing.T) string {
	first, _, _ := strings.Cut(testkit.Read(t, "testdata/events-v1.jsonl"), "\n")
	return first + "\n"
}

func TestPruningBoundsALogAndKeepsItsTimeline(t *testing.T) {
	dirs := store.Dirs{State: testkit.Dir(t)}
	f, text := FolderOf(dirs, "api"), []byte(spawnLine(t))
	for i := 0; len(text) <= MaxLog; i++ {
		text = fmt.Appendf(text, `{"v":1,"ts":"2026-03-02T12:01:00Z","type":"prompt","detail":"%0200d"}`+"\n", i)
	}
	testkit.Write(t, f.path(logName), string(text))
	fold := foldText(t, f.Log())
	timeline, _ := f.Timeline(500)

	testkit.Must(t, Prune(t.Context(), dirs, time.Now()))
	if size := f.LogSize(); size > keptLog+8<<10 {
		t.Errorf("it still takes %d bytes", size)
	}
	testkit.Equal(t, "the fold", foldText(t, f.Log()), fold)
	after, _ := f.Timeline(500)
	testkit.Equal(t, "the timeline", after, timeline)
}

// The child trims without pause, and is killed at a different moment each time.
func TestNoEventIsLostToATrimOrToItsDeath(t *testing.T) {
	const role = "TRIMMED_FOLDER"
	if f := Folder(os.Getenv(role)); f != "" {
		for {
			fmt.Println(f.trim(100))
		}
	}
	f := withLog(t, spawnLine(t)+filler)
	events := 1 + strings.Count(filler, "\n")
	for round := range 4 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), role+"="+string(f))
		out, err := child.StdoutPipe()
		testkit.Must(t, errors.Join(err, child.Start()))
		kill := sync.OnceFunc(func() {
			_ = proc.Signal(child.Process.Pid, syscall.SIGKILL)
			_ = child.Wait()
		})
		t.Cleanup(kill)
		var outcome string
		_, _ = fmt.Fscanln(out, &outcome)
		testkit.Equal(t, "the first trim's error", outcome, "<nil>")
		var writers sync.WaitGroup
		for range 3 {
			events += 150 * (round + 1)
			writers.Go(func() {
				for range 150 * (round + 1) {
					if err := f.Append(models.Event{Type: models.EventSent}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		kill()
		l := &Log{Folder: f}
		testkit.Must(t, l.read())
		testkit.Equal(t, "the events", l.Events, events)
	}
}

func TestALogIsLeftWholeWhenATrimIsUnsure(t *testing.T) {
	for why, text := range map[string]string{
		"a later jig":  spawnLine(t) + `{"v":2,"type":"sent"}` + "\n" + filler,
		"upgrade":      spawnLine(t) + `{"v":1,"type":"trimmed","fold":{},"foldVersion":2}` + "\n" + filler,
		"which worker": filler,
		"hard links":   spawnLine(t) + filler,
	} {
		f := withLog(t, text)
		if why == "hard links" {
			testkit.Must(t, os.Link(f.path(logName), f.path("backup")))
		}
		testkit.Refused(t, f.trim(100), why)
		testkit.Equal(t, "the log", testkit.Read(t, f.path(logName)), text)
	}
}

// A field that is renamed or dropped would be lost from every trimmed log.
func TestATrimmedLogOfFormat1StillOpens(t *testing.T) {
	f := withLog(t, testkit.Read(t, "testdata/events-trimmed-v1.jsonl"))
	var stored Fold
	_, err := store.Scan(f.path(logName), 0, func(line logLine) {
		if line.Type == eventTrimmed {
			strict := json.NewDecoder(bytes.NewReader(line.Fold))
			strict.DisallowUnknownFields()
			testkit.Must(t, strict.Decode(&stored))
		}
	})
	l := &Log{Folder: f}
	testkit.Must(t, errors.Join(err, l.read()))
	testkit.Equal(t, "the worker", l.Origin.Name, "api")
	testkit.Equal(t, "the events and prompts", []int{l.Events, l.Prompts}, []int{123, 1})
	testkit.Equal(t, "its landing", l.LastLanded, models.Landed{Head: "9be77d1", As: "5e0f3b2"})
	// These two are stored by position, so a new stage or nudge must come last.
	testkit.Equal(t, "the stages", []stage{settingUp, launched, exited, failed, queued}, []stage{0, 1, 2, 3, 4})
	testkit.Equal(t, "the nudges", models.NudgeTypes()[:7], []models.NudgeType{"stuck", "check", "conflict", "ci", "review", "bad_commits", "idle"})
}

func TestAFoldOfALaterFormatIsNotTakenForThisOne(t *testing.T) {
	later := strings.NewReplacer(`"foldVersion":1`, `"foldVersion":2`, `"Stage":2`, `"Stage":4`)
	l := &Log{Folder: withLog(t, later.Replace(testkit.Read(t, "testdata/events-trimmed-v1.jsonl")))}
	testkit.Must(t, l.read())
	testkit.Equal(t, "the stage, by the last events of each type", l.Stage, exited)
}

func TestOldDeliveriesAreForgottenUnlessAReviewNamesThem(t *testing.T) {
	dirs := store.Dirs{State: testkit.Dir(t)}
	f := FolderOf(dirs, "api")
	for _, name := range []string{"check.sent", "comments.sent", "waits.letter"} {
		testkit.Write(t, f.path(name), "")
	}
	testkit.Write(t, f.ReviewFile(), `{"comments":[{"letter":"comments"}]}`)
	fatesAfter := func(age time.Duration) []Fate {
		testkit.Must(t, Prune(t.Context(), dirs, time.Now().Add(age)))
		return []Fate{f.Fate("check"), f.Fate("comments"), f.Fate("waits")}
	}
	testkit.Equal(t, "within 30 days", fatesAfter(sentLife-time.Hour), []Fate{Delivered, Delivered, Waiting})
	testkit.Equal(t, "afterwards", fatesAfter(sentLife+time.Hour), []Fate{Undelivered, Delivered, Waiting})
}
