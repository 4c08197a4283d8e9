package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// WriteFile replaces a file so that a crash leaves the old content or the new.
// The file is private unless it exists with other permissions.
func WriteFile(path string, data []byte) error { return write(path, data, 0o600) }

// WriteProgram is WriteFile for a file that is to be run.
func WriteProgram(path string, data []byte) error {
	// A child forked meanwhile would hold the file open, and running it would
	// fail with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return write(path, data, 0o700)
}

func write(path string, data []byte, mode os.FileMode) error {
	dir := filepath.Dir(path)
	if err := MakeDir(dir); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, mode, renameio.WithTempDir(dir))
}

// WriteJSON replaces a file with value as indented JSON.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(path, append(data, '\n'))
}

// Marshal returns plain data, which cannot fail to encode, as one line of JSON.
// It leaves <, > and & as they are, for people and programs that match on text.
func Marshal(value any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(line.Bytes())
}

// ReadSmall returns a regular file of at most limit bytes, and nothing of any
// other: a pipe would never end.
func ReadSmall(path string, limit int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// ReadJSON reads a document whose "v" field is at most newest. A later version
// is refused, so that an older jig neither misreads nor overwrites it.
func ReadJSON(path string, newest int, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var header struct{ V int }
	if err := json.Unmarshal(data, &header); err != nil {
		return fmt.Errorf("%s is damaged (%w); mend it or move it away", path, err)
	}
	if header.V > newest {
		return fmt.Errorf("%s has format version %d, and this jig reads up to %d; upgrade jig", path, header.V, newest)
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is damaged (%w); mend it or move it away", path, err)
	}
	return nil
}

// RemoveOlder deletes the files in a folder that were last changed before cutoff.
func RemoveOlder(dir string, cutoff time.Time) error {
	var problems []error
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !entry.IsDir() && info.ModTime().Before(cutoff) {
			problems = append(problems, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(problems...)
}
