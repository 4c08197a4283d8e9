// Package journal is the daemon's activity log: a file for each run, of bounded
// size and number, with one printable line for each entry.
package journal

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"jig/engine/sys/store"
)

const (
	maxFileSize = 4 << 20
	maxFiles    = 10
)

// File writes to the newest log in a folder, and starts another when that is full.
type File struct {
	Dir string

	mu   sync.Mutex
	file *os.File
	size int
}

// Write implements io.Writer. The first write starts a log.
func (f *File) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil || f.size > maxFileSize {
		if err := f.rotate(); err != nil {
			return 0, err
		}
	}
	f.size += len(line)
	return f.file.Write(line)
}

func (f *File) rotate() error {
	if err := store.MakeDir(f.Dir); err != nil {
		return err
	}
	name := "daemon-" + time.Now().UTC().Format("20060102T150405.000000Z") + ".log"
	next, err := os.OpenFile(filepath.Join(f.Dir, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_ = f.file.Close() // nil at first
	f.file, f.size = next, 0
	for logs := list(f.Dir); len(logs) > maxFiles; logs = logs[1:] {
		_ = os.Remove(logs[0])
	}
	return nil
}

// Close closes the log.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.file.Close()
}

// list returns the logs in dir, oldest first.
func list(dir string) (logs []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "daemon-") && strings.HasSuffix(entry.Name(), ".log") {
			logs = append(logs, filepath.Join(dir, entry.Name()))
		}
	}
	return logs
}

// Logger returns a logger that writes "time LEVEL message key=value" lines to
// each of outs. One that fails does not keep a line from the others.
func Logger(level slog.Level, outs ...io.Writer) *slog.Logger {
	return slog.New(handler{level: level, outs: outs})
}

type handler struct {
	level slog.Level
	outs  []io.Writer
	attrs []slog.Attr
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }
func (h handler) WithGroup(string) slog.Handler                    { return h }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h handler) Handle(_ context.Context, r slog.Record) error {
	line := fmt.Appendf(nil, "%s %-5s %s", r.Time.Format(time.DateTime), r.Level, r.Message)
	r.AddAttrs(h.attrs...)
	r.Attrs(func(a slog.Attr) bool {
		value := a.Value.String()
		if value == "" || strings.ContainsFunc(value, func(r rune) bool { return r == '"' || r == ' ' || !unicode.IsPrint(r) }) {
			value = strconv.Quote(value)
		}
		line = fmt.Appendf(line, " %s=%s", a.Key, value)
		return true
	})
	for _, out := range h.outs {
		_, _ = out.Write(append(line, '\n'))
	}
	return nil
}
