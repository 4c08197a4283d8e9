package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"syscall"

	"jig/engine/sys/store"
)

const (
	// cacheVersion must rise whenever the same events would fold differently.
	cacheVersion = 7
	// cacheEvery is how many bytes a log grows between writes of the cache, and so
	// about the most that a new reader has to fold.
	cacheEvery = 4 << 10
)

func (f Folder) cacheFile() string { return f.path("fold.cache") }

// cachedFold is the fold of a log's first Offset bytes.
type cachedFold struct {
	Offset      int64
	Fingerprint string `json:"Seal"`
	Fold        Fold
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
		l.Fold, l.offset, l.saved, l.fingerprint = c.Fold, c.Offset, c.Offset, c.Fingerprint
	}
	return l
}

func (l *Log) writeCache() {
	if l.caches && l.offset-l.saved >= cacheEvery {
		store.WriteCache(l.Folder.cacheFile(), cacheVersion, &cachedFold{l.offset, l.fingerprint, l.Fold})
		l.saved = l.offset
	}
}

// Confirmed reports whether the log, read again from its first line, still adds
// up to the same. Call it before a removal, which must not rely on the cache.
func (l *Log) Confirmed() bool {
	whole := Log{Folder: l.Folder}
	if whole.Refresh() != nil {
		return false
	}
	ours, _ := json.Marshal(&l.Fold)
	theirs, err := json.Marshal(&whole.Fold)
	return err == nil && bytes.Equal(ours, theirs)
}

// fingerprintOf identifies a file's first size bytes. It covers the file's identity and
// both ends of that part, which hold times to the nanosecond. So it changes when
// a log is replaced, or cut short and written again.
func fingerprintOf(file *os.File, info os.FileInfo, size int64) string {
	const span = 512
	ends := make([]byte, 2*min(size, span))
	head, tail := ends[:len(ends)/2], ends[len(ends)/2:]
	_, _ = file.ReadAt(head, 0) // what is not there stays zero, and so differs
	_, _ = file.ReadAt(tail, size-int64(len(tail)))
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, "-", store.ShortHash(string(ends), 32))
}
