package worker

import (
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestAFolderGoesThoughACacheIsBeingSavedInIt(t *testing.T) {
	for range 50 {
		f := Folder(testkit.Dir(t) + "/api")
		testkit.Must(t, store.MakeDir(string(f)))
		saved, done := make(chan struct{}, 1), make(chan struct{})
		go func() {
			defer close(done)
			for i := 0; i < 100 && store.WriteUnsynced(f.cacheFile(), nil) == nil; i++ {
				if i == 0 {
					close(saved)
				}
			}
		}()
		<-saved
		err := f.remove()
		if <-done; err != nil || fspath.Exists(string(f)) {
			t.Fatalf("it is still there: %v", err)
		}
	}
}
