package journal

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// ErrNone reports that nothing has been logged yet.
var ErrNone = errors.New("there is no log yet; open `jig` or run `jig daemon start`")

// Latest returns the path of the newest log in dir.
func Latest(dir string) (string, error) {
	logs := list(dir)
	if len(logs) == 0 {
		return "", ErrNone
	}
	return logs[len(logs)-1], nil
}

// Reader reads on from where it stopped, and from one log into the next.
type Reader struct {
	Dir    string
	path   string
	offset int64
}

// Tail returns the last n lines of the newest log.
func (r *Reader) Tail(n int) (lines []string, err error) {
	if r.path, err = Latest(r.Dir); err != nil {
		return nil, err
	}
	r.offset = 0
	lines, err = r.rest()
	return lines[max(0, len(lines)-n):], err
}

// rest returns the whole lines that the present log has gained.
func (r *Reader) rest() ([]string, error) {
	f, err := os.Open(r.path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.NewSectionReader(f, r.offset, 2*maxFileSize))
	text := string(data[:strings.LastIndexByte(string(data), '\n')+1])
	r.offset += int64(len(text))
	return slices.Collect(strings.Lines(text)), err
}

// Follow calls each with every later line, until ctx ends.
func (r *Reader) Follow(ctx context.Context, each func(line string)) {
	poll := time.NewTicker(200 * time.Millisecond)
	defer poll.Stop()
	for {
		// Listed first: once a later log exists, this one gains nothing more.
		logs := list(r.Dir)
		lines, _ := r.rest() // one that is gone has no more lines
		for _, line := range lines {
			each(line)
		}
		if next := slices.IndexFunc(logs, func(log string) bool { return log > r.path }); next >= 0 {
			r.path, r.offset = logs[next], 0
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
		}
	}
}
