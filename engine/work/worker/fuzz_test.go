package worker

import (
	"os"
	"reflect"
	"testing"
	"time"

	"jig/engine/sys/testkit"
)

func FuzzALogReadInTwoPartsFoldsAsItDoesWhole(f *testing.F) {
	f.Add([]byte(testkit.Read(f, "testdata/events-v1.jsonl")), uint(700))
	f.Add([]byte(`{"v":1,"type":"spawned","origin":{}}
{"v":1,"type":"launched"}
{"v":1,"type":"nudged","nudge":"x"}
{"v":1,"type":"pull"}
{"v":1,"type":"terminal"}
{"v":1,"type":"answered"}
`), uint(50))
	folder := Folder(f.TempDir())
	f.Fuzz(func(t *testing.T, events []byte, split uint) {
		follower, newcomer := &Log{Folder: folder}, &Log{Folder: folder}
		for _, size := range []int{int(split % uint(len(events)+1)), len(events)} {
			testkit.Must(t, os.WriteFile(folder.path(logName), events[:size], 0o600))
			testkit.Must(t, follower.Refresh())
		}
		testkit.Must(t, newcomer.Refresh())
		if (follower.Origin == nil) != (newcomer.Origin == nil) {
			t.Fatalf("origins %v and %v", follower.Origin, newcomer.Origin)
		}
		if now := time.Now(); newcomer.Origin != nil {
			if a, b := follower.Worker(now, time.Minute), newcomer.Worker(now, time.Minute); !reflect.DeepEqual(a, b) || a.State == "" {
				t.Errorf("in parts %+v, and whole %+v", a, b)
			}
		}
	})
}
