package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"jig/engine/sys/store"
	"jig/models"
)

const (
	// MaxLog is the size past which the daily pruning trims a log.
	MaxLog = 4 << 20
	// keptLog is how much of its end stays as it is, which is more than a timeline shows.
	keptLog = 1 << 20

	// eventTrimmed stands for all the events before it, and holds their fold.
	eventTrimmed models.EventType = "trimmed"
	// foldVersion is the format of that fold. It rises when a field changes its name or
	// meaning, and applyLine must then convert the earlier formats. A new field needs no new version.
	foldVersion = 1
)

// logLine is an event, or the line that a trim has left. Trimmed logs store a
// Fold for good, so its fields must keep their JSON names and their meanings.
type logLine struct {
	models.Event
	// Fold stays raw so that readers of other lines do not pay for its type.
	Fold        json.RawMessage `json:"fold,omitempty"`
	FoldVersion int             `json:"foldVersion,omitempty"`
}

func (f *Fold) applyLine(line logLine) {
	if line.Type == eventTrimmed && line.V == models.EventVersion && line.FoldVersion == foldVersion {
		// The origin is in the first line alone.
		if before := (Fold{}); json.Unmarshal(line.Fold, &before) == nil {
			before.Origin = f.Origin
			*f = before
			return
		}
	}
	f.Apply(line.Event)
}

// Prune trims the logs that are over MaxLog, and forgets old letters.
func Prune(ctx context.Context, dirs store.Dirs, now time.Time) (err error) {
	for _, f := range Folders(dirs) {
		f.forgetLetters(now)
		if f.LogSize() > MaxLog && ctx.Err() == nil {
			err = errors.Join(err, f.trim(keptLog))
		}
	}
	return err
}

// trim replaces all but about the last keep bytes of the log with their summary.
func (f Folder) trim(keep int64) error {
	// The lock keeps out a removal, after which the log must not come back.
	unlock, err := store.TryLock(f.busyLock())
	if err != nil {
		return nil // the next pruning tries again
	}
	defer unlock()
	file, err := os.Open(f.path(logName))
	if err != nil {
		return err
	}
	defer file.Close()
	summary, length, err := summarize(file, f.LogSize()-keep)
	if err != nil {
		return fmt.Errorf("%s was not trimmed: %w", file.Name(), err)
	}
	return store.ReplaceStart(file, length, summary)
}

// summarize reads whole lines until it has at least the given length, and returns
// a few lines that fold to the same. They are the spawn, the last event of each
// other type, and the fold. The events are for readers that look for one type,
// and for a jig that does not know the fold's line.
func summarize(log io.Reader, least int64) (summary []byte, length int64, err error) {
	type placed struct {
		offset int64
		text   []byte
	}
	var fold Fold
	var latest time.Time
	last := map[models.EventType]placed{}
	for lines := bufio.NewReader(log); length < least; {
		text, err := lines.ReadBytes('\n')
		if err != nil {
			return nil, 0, err
		}
		length += int64(len(text))
		var line logLine
		if json.Unmarshal(text, &line) != nil {
			continue
		}
		if line.V > models.EventVersion || line.FoldVersion > foldVersion {
			return nil, 0, errors.New("a later jig has written to it; upgrade")
		}
		if line.Type == models.EventSpawned && fold.Origin == nil {
			summary = text
		} else if line.Type != models.EventSpawned && line.Type != eventTrimmed {
			last[line.Type] = placed{length, text}
		}
		fold.applyLine(line)
		latest = line.Time
	}
	if fold.Origin == nil {
		return nil, 0, errors.New("it does not say which worker it is for")
	}
	for _, line := range slices.SortedFunc(maps.Values(last), func(a, b placed) int { return cmp.Compare(a.offset, b.offset) }) {
		summary = append(summary, line.text...)
	}
	stored := fold
	stored.Origin = nil
	mark := logLine{models.Event{V: models.EventVersion, Time: latest, Type: eventTrimmed}, store.Marshal(&stored), foldVersion}
	summary = append(append(summary, store.Marshal(mark)...), '\n')

	var again Fold
	if _, err := store.ScanLines(bytes.NewReader(summary), again.applyLine); err != nil || !bytes.Equal(store.Marshal(&again), store.Marshal(&fold)) {
		return nil, 0, errors.New("its summary would say something else")
	}
	return summary, length, nil
}
