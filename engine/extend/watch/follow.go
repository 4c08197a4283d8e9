package watch

import (
	"context"

	"jig/engine/sys/fswatch"
	"jig/engine/sys/store"
)

// Follow sends the id of each watch that changes from now until ctx ends, or ""
// when any may have.
func (s *Store) Follow(ctx context.Context) <-chan string {
	ids, files := make(chan string), fswatch.New(ctx)
	subscribe := func() {
		_ = store.MakeDir(s.dir()) // reading says what is wrong
		files.Add(s.dir())
	}
	subscribe()
	go func() {
		for {
			var change fswatch.Change
			select {
			case <-ctx.Done():
				return
			case change = <-files.Changes:
			}
			id, isWatch := idOf(change.Path)
			switch {
			case change.Path == s.dir(): // it has gone, and is made again at the next poll
				files.Add(s.dir())
				id = ""
			case change.Path == "":
				subscribe()
				id = ""
			case !isWatch:
				continue
			}
			select {
			case ids <- id:
			case <-ctx.Done():
			}
		}
	}()
	return ids
}
