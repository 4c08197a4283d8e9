package checkpoint

import (
	"bytes"
	"encoding/gob"
	"os"

	"jig/engine/store"
)

const cacheVersion = 1

// cache is what a worker's last scan saw. Every object that it names is in
// the checkpoint Last. Without it, the next checkpoint reads every file.
type cache struct {
	V    int
	Last Checkpoint
	// LogSize tells whether Last is still the newest line of the log.
	LogSize       int64
	Files, GitDir *node
	Gitlinks      map[string]string
	// RuleFiles holds the ignore rules that lie outside the worktree.
	RuleFiles                            []string
	RuleStamp, IndexStamp, PositionStamp uint64
}

func (w *Worker) readCache() *cache {
	var c cache
	data, err := os.ReadFile(w.file(".cache"))
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&c) != nil || c.V != cacheVersion {
		return &cache{V: cacheVersion, Files: &node{}, GitDir: &node{}}
	}
	return &c
}

func (w *Worker) writeCache(c *cache) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(c) == nil {
		_ = store.WriteUnsynced(w.file(".cache"), data.Bytes()) // an older one is still true
	}
}

func (c *cache) omissions() []Omission {
	return append(c.Files.omissions("", false), c.GitDir.omissions(".git/", true)...)
}
