package store

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// cached is the content of a cache file.
type cached[T any] struct {
	V     int `json:"v"`
	Value T   `json:"value"`
}

// WriteCache saves what can be worked out again, so it neither syncs nor
// reports a failure. Like Append, it never creates the folder.
func WriteCache(path string, version int, value any) {
	if data, err := json.Marshal(cached[any]{version, value}); err == nil {
		_ = WriteUnsynced(path, data)
	}
}

// WriteUnsynced replaces a file in a folder that exists. A reader sees the old
// content or the new, but a power cut may lose both.
func WriteUnsynced(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".*"+filepath.Base(path))
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// ReadCache returns what WriteCache saved under exactly this version, or nil.
func ReadCache[T any](path string, version int) *T {
	var file cached[*T]
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &file) != nil || file.V != version {
		return nil
	}
	return file.Value
}
