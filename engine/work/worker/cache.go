package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"syscall"
	"time"

	"jig/engine/sys/store"
	"jig/models"
)

const (
	// cacheVersion must rise whenever the same events would fold differently.
	cacheVersion = 1
	// cacheEvery is how many bytes a log grows between writes of the cache, and so
	// about the most that a new reader has to fold.
	cacheEvery = 4 << 10
)

func (f Folder) cacheFile() string { return f.path("fold.cache") }

// cachedFold is the fold of a log's first Offset bytes.
type cachedFold struct {
	Offset int64
	Seal   string
	Fold   Fold
}

// Log returns a Log that starts from the cached fold and keeps that fresh,
// so that its cost does not grow with the worker's history. Refresh it first:
// that drops a cache which is not of this log.
func (f Folder) Log() *Log {
	l := &Log{Folder: f, caches: f != ""}
	if !l.caches {
		return l
	}
	if c := store.ReadCache[cachedFold](f.cacheFile(), cacheVersion); c != nil && c.Offset > 0 {
		l.Fold, l.offset, l.saved, l.seal = c.Fold, c.Offset, c.Offset, c.Seal
	}
	return l
}

func (l *Log) writeCache() {
	if l.caches && l.offset-l.saved >= cacheEvery {
		store.WriteCache(l.Folder.cacheFile(), cacheVersion, &cachedFold{l.offset, l.seal, l.Fold})
		l.saved = l.offset
	}
}

// Confirmed reports whether the log, read again from its first line, still adds
// up to the same. Nothing is removed on the word of a cache.
func (l *Log) Confirmed() bool {
	whole := Log{Folder: l.Folder}
	if whole.Refresh() != nil {
		return false
	}
	ours, _ := json.Marshal(&l.Fold)
	theirs, err := json.Marshal(&whole.Fold)
	return err == nil && bytes.Equal(ours, theirs)
}

// sealOf stands for a file's first size bytes. It covers the file's identity and
// both ends of that part, which hold times to the nanosecond. So it changes when
// a log is replaced, or cut short and written again.
func sealOf(file *os.File, info os.FileInfo, size int64) string {
	const span = 512
	ends := make([]byte, 2*min(size, span))
	head, tail := ends[:len(ends)/2], ends[len(ends)/2:]
	_, _ = file.ReadAt(head, 0) // what is not there stays zero, and so differs
	_, _ = file.ReadAt(tail, size-int64(len(tail)))
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, "-", store.ShortHash(string(ends), 32))
}

// MarshalJSON writes the whole fold, private fields too.
func (f *Fold) MarshalJSON() ([]byte, error) { return json.Marshal(f.fields()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (f *Fold) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, f.fields()) }

func (f *Fold) fields() any {
	type Public Fold // without the methods above
	return &struct {
		*Public
		Stage                    *stage
		Crashed, Reported        *bool
		Unconfined, Note, Notice *string
		Swept                    *models.Event
		Activity                 *models.Activity
		Since, Heard             *time.Time
		Calls                    *map[string]bool
		Asks                     *map[string]ask
	}{
		(*Public)(f), &f.stage, &f.crashed, &f.reported, &f.unconfined, &f.note, &f.notice,
		&f.swept, &f.activity, &f.since, &f.heard, &f.calls, &f.asks,
	}
}
