package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"jig/config/textfile"
)

// MaxFileSize holds thousands of rules, and bounds what every hook must parse.
const MaxFileSize = 512 << 10

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// readText returns a file as UTF-8 with LF line ends. Only a file that is not
// there gives an error for which absent is true: a dangling link once held
// policy, and must not pass for none.
func readText(path string) ([]byte, error) {
	if _, err := os.Lstat(path); absent(err) {
		return nil, err
	}
	// O_NONBLOCK, since opening a FIFO would wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if absent(err) {
		return nil, errors.New("is a link to a file that does not exist; mend the link or remove it")
	}
	if err != nil {
		return nil, unreadable(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, unreadable(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file; move it away")
	}
	data, err := io.ReadAll(io.LimitReader(f, MaxFileSize+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("is larger than %d KiB; shorten it", MaxFileSize>>10)
	}
	text, err := textfile.Decode(data)
	return []byte(textfile.UnixLines(text)), err
}

// readable reports whether readText has given text. That of a file which did not
// decode cleanly is still read, so that its denies hold.
func readable(err error) bool { return err == nil || errors.As(err, new(*textfile.Error)) }

// problemOf places an error of readText.
func problemOf(file string, err error) Problem {
	if bad, ok := errors.AsType[*textfile.Error](err); ok {
		return Problem{File: file, Line: bad.Line, Message: "is not UTF-8 text; save it as UTF-8"}
	}
	return Problem{File: file, Message: err.Error()}
}

func unreadable(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		err = inner
	}
	return fmt.Errorf("cannot be read (%w); check its owner and permissions", err)
}

// loadTables reads the user's command tables, which only the shell can parse.
func loadTables(cfg *Config, dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil && !absent(err) {
		(&decoder{cfg: cfg, file: dir}).breakAt(0, "", unreadable(err).Error())
	}
	for _, entry := range entries {
		// Editors keep their lock files under a leading dot.
		if name := entry.Name(); !strings.HasSuffix(name, ".toml") || name[0] == '.' {
			continue
		}
		d := decoder{cfg: cfg, file: filepath.Join(dir, entry.Name())}
		if data, ok := d.read(); ok {
			if cfg.Policy.Tables == nil {
				cfg.Policy.Tables = map[string][]byte{}
			}
			cfg.Policy.Tables[d.file] = data
		}
	}
}
