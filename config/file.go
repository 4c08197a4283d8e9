package config

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf16"
	"unicode/utf8"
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
	data := bytes.NewBuffer(make([]byte, 0, min(info.Size(), MaxFileSize)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(f, MaxFileSize+1)); err != nil {
		return nil, unreadable(err)
	}
	if data.Len() > MaxFileSize {
		return nil, fmt.Errorf("is larger than %d KiB; shorten it", MaxFileSize>>10)
	}
	return normalize(data.Bytes())
}

func unreadable(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		err = inner
	}
	return fmt.Errorf("cannot be read (%w); check its owner and permissions", err)
}

// normalize undoes what editors do to text: byte order marks, UTF-16 and CRLF.
func normalize(data []byte) ([]byte, error) {
	if order := utf16Order(data); order != nil {
		if len(data)%2 != 0 {
			return nil, errors.New("is UTF-16 that ends in the middle of a character; save it as UTF-8")
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data = bytes.TrimLeft(data, "\ufeff")
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("is not text; save it as UTF-8")
	}
	return data, nil
}

// utf16Order tells UTF-16 by its mark, or by a first character that is ASCII.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// checkEncoding finds the first line that is not UTF-8. JSON would otherwise
// turn it into other characters, and a rule would silently never match.
func checkEncoding(data []byte) *syntaxError {
	if utf8.Valid(data) {
		return nil
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) {
			break
		}
	}
	return &syntaxError{number, "is not UTF-8 text; save the file as UTF-8"}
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
