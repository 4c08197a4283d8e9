package worker

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"jig/engine/sys/store"
)

// notesName holds what the agent is to hear with its next prompt or result. Unlike
// a letter, a note starts no turn. The folder is there only while a note waits.
const notesName = "notes"

const largestNote = 1 << 20

func (f Folder) notePath(key string) string { return filepath.Join(f.path(notesName), key) }

// LeaveNote leaves a note, in place of one with the same key that still waits.
func (f Folder) LeaveNote(key string, note []byte) (err error) {
	for range 3 { // a hook that takes the last note removes the folder
		if err = os.Mkdir(f.path(notesName), 0o700); err == nil || errors.Is(err, fs.ErrExist) {
			err = store.WriteFile(f.notePath(key), note)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

// Notes returns the keys of those that wait. With none, it costs one system call.
func (f Folder) Notes() (keys []string) {
	if f == "" {
		return nil
	}
	entries, _ := os.ReadDir(f.path(notesName))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") { // which is still being written
			keys = append(keys, entry.Name())
		}
	}
	return keys
}

// TakeNote removes a note and returns it. Of several hooks that try at once, only one gets it.
func (f Folder) TakeNote(key string) []byte {
	note := store.ReadSmall(f.notePath(key), largestNote)
	if os.Remove(f.notePath(key)) != nil {
		return nil
	}
	_ = syscall.Rmdir(f.path(notesName))
	return note
}
