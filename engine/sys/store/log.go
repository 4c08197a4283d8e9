package store

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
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
	return appendLines(path, append(line, '\n'), room)
}

func appendLines(path string, lines []byte, room int64) error {
	f, size, err := openLocked(path)
	if err != nil {
		return err
	}
	if torn(f, size) {
		lines = append([]byte{'\n'}, lines...)
	}
	_, err = f.Write(lines)
	if room > 0 {
		if end, err := f.Seek(0, io.SeekCurrent); err == nil { // each time: a log that was restored has none
			allocate(int(f.Fd()), end, room)
		}
	}
	return errors.Join(err, f.Close())
}

// openLocked opens a log for appending, and returns its size. If the log was
// replaced during the wait for its lock, it opens the new one.
func openLocked(path string) (*os.File, int64, error) {
	const mostTries = 8 // some file systems count no links at all
	for try := 1; ; try++ {
		f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return nil, 0, err
		}
		// Without the lock, another writer's line in progress would look torn.
		// Where the file system has no locks, the worst result is an empty line.
		fd := int(f.Fd())
		_ = LockOpen(fd, 10*time.Second)
		var stat syscall.Stat_t
		if syscall.Fstat(fd, &stat) != nil || stat.Nlink > 0 || try == mostTries {
			return f, stat.Size, nil
		}
		_ = f.Close() // nothing was written
	}
}

// torn reports whether the last writer stopped in the middle of a line.
func torn(f *os.File, size int64) bool {
	if size == 0 {
		return false
	}
	var last [1]byte
	_, err := f.ReadAt(last[:], size-1)
	return err != nil || last[0] != '\n'
}

// ReplaceStart replaces the first length bytes of an open log with start. It loses
// nothing that Append adds meanwhile, and a kill leaves the old log or the new.
// The caller keeps out whoever else would replace or delete the log.
func ReplaceStart(log *os.File, length int64, start []byte) error {
	path, fd := log.Name(), int(log.Fd())
	next, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer next.Close()
	defer os.Remove(next.Name())
	if _, err := log.Seek(length, io.SeekStart); err != nil {
		return err
	}
	// The slow part comes before the lock, so writers wait only for the last few lines.
	if _, err := io.Copy(next, io.MultiReader(bytes.NewReader(start), log)); err != nil {
		return err
	}
	if err := cmp.Or(next.Sync(), LockOpen(fd, time.Second)); err != nil {
		return err
	}
	var stat syscall.Stat_t
	if err = syscall.Fstat(fd, &stat); err == nil && stat.Nlink != 1 {
		err = fmt.Errorf("%s has %d hard links, so its writers could not tell that it was replaced", path, stat.Nlink)
	}
	if err == nil {
		_, err = io.Copy(next, log)
	}
	if err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err := cmp.Or(err, syscall.Flock(fd, syscall.LOCK_UN)); err != nil {
		return err
	}
	return carryOver(log)
}

// carryOver moves to the new log what was still written to the old one: by a
// process of an earlier release, or by one that gave up waiting for the lock.
func carryOver(old *os.File) error {
	time.Sleep(50 * time.Millisecond) // a waiting writer tries the lock each millisecond
	late, err := io.ReadAll(old)
	if err != nil || len(late) == 0 {
		return err
	}
	return appendLines(old.Name(), late, 0)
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
