package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"
)

// Append adds value to a log as one JSON line. It creates the file but never
// its folder, so a late writer cannot bring back something that was removed.
// Once it returns, the line survives the death of any process.
func Append(path string, value any) error { return AppendReserving(path, value, 0) }

// AppendReserving is Append, and keeps about room bytes of the disk set aside
// past the end, so that the log goes on for a while when the disk is full.
func AppendReserving(path string, value any, room int64) error {
	line, err := json.Marshal(value)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// Without the lock, another writer's line in progress would look torn.
	// Where the file system has no locks, the worst result is an empty line.
	_ = LockOpen(int(f.Fd()), 10*time.Second)
	line = append(line, '\n')
	if torn(f) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = f.Write(line)
	if room > 0 {
		if end, err := f.Seek(0, io.SeekCurrent); err == nil { // each time: a log that was restored has none
			allocate(int(f.Fd()), end, room)
		}
	}
	return errors.Join(err, f.Close())
}

// torn reports whether the last writer stopped in the middle of a line.
func torn(f *os.File) bool {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return false
	}
	var last [1]byte
	_, err = f.ReadAt(last[:], size-1)
	return err != nil || last[0] != '\n'
}

// Scan calls each for every whole line from offset on that decodes as a T, and
// returns the offset to go on from. Damaged lines are passed over. A last line
// with no newline is left for the next scan, since it may be in progress.
func Scan[T any](path string, offset int64, each func(T)) (int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return offset, err
	}
	defer f.Close()
	if _, err := f.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	read, err := ScanLines(f, each)
	return offset + read, err
}

// ScanLines is Scan for what is already open. It returns the bytes of whole lines.
func ScanLines[T any](r io.Reader, each func(T)) (offset int64, err error) {
	lines := bufio.NewReader(r)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		}
		if err != nil {
			return offset, err
		}
		offset += int64(len(line))
		var value T
		if json.Unmarshal(line, &value) == nil {
			each(value)
		}
	}
}
