package record

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/models"
)

// Session is what the hooks of one agent session, each a process of its own,
// remember together: open calls, grants, and how far the transcript is counted.
type Session struct {
	dirs store.Dirs
	dir  string
}

// SessionOf returns the memory of one agent session.
func SessionOf(dirs store.Dirs, agentName, id string) Session {
	return Session{dirs, filepath.Join(dirs.Sessions(), agentName+"-"+store.ShortHash(id, 24))}
}

// Dir returns the session's folder, which need not exist.
func (s Session) Dir() string { return s.dir }

func (s Session) appendTo(path string, value any) error {
	if err := store.MakeDir(s.dir); err != nil {
		return err
	}
	return store.Append(path, value)
}

type grantLine struct {
	V int `json:"v"`
	models.Grant
}

// Grant remembers what a person has allowed for this session.
func (s Session) Grant(grants []models.Grant) error {
	for _, grant := range grants {
		if err := s.appendTo(filepath.Join(s.dir, "grants.jsonl"), grantLine{1, grant}); err != nil {
			return err
		}
	}
	return nil
}

// Grants returns what a person has allowed. What cannot be read allows nothing.
func (s Session) Grants() (grants []models.Grant) {
	_, _ = store.Scan(filepath.Join(s.dir, "grants.jsonl"), 0, func(line grantLine) {
		if line.V == 1 {
			grants = append(grants, line.Grant)
		}
	})
	return grants
}

func (s Session) openFile(callID string) string {
	return filepath.Join(s.dir, store.ShortHash(callID, 16)+".open")
}

// Open holds the record of an allowed call until its outcome is known.
func (s Session) Open(r models.Record) error {
	if r.ToolCallID == "" { // no later report could be matched to it
		return Append(s.dirs, r)
	}
	r.V = models.RecordVersion
	return s.appendTo(s.openFile(r.ToolCallID), r)
}

// Note changes the record of an open call.
func (s Session) Note(callID string, change func(*models.Record)) error {
	var open *models.Record
	if _, err := store.Scan(s.openFile(callID), 0, func(r models.Record) { open = &r }); open == nil || open.CallRecord == nil {
		return err
	}
	change(open)
	line, _ := json.Marshal(open)
	return store.WriteFile(s.openFile(callID), append(line, '\n'))
}

// Close records an open call, once end has said how it ended.
func (s Session) Close(callID string, end func(*models.CallRecord)) {
	s.closeFile(s.openFile(callID), func(r *models.Record) { end(r.CallRecord) })
}

// Abandon records the chosen open calls as never having ended.
func (s Session) Abandon(chosen func(models.Record) bool) {
	for file, r := range s.open() {
		if chosen(r) {
			s.closeFile(file, func(r *models.Record) { r.Outcome, r.ErrorKind = models.OutcomeError, models.ErrorNotRun })
		}
	}
}

// open returns the calls that are under way, by file.
func (s Session) open() map[string]models.Record {
	open := map[string]models.Record{}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if file := filepath.Join(s.dir, entry.Name()); filepath.Ext(file) == ".open" {
			_, _ = store.Scan(file, 0, func(r models.Record) { open[file] = r })
		}
	}
	return open
}

func (s Session) closeFile(file string, finish func(*models.Record)) {
	var records []models.Record
	_, _ = store.Scan(file, 0, func(r models.Record) { records = append(records, r) })
	if os.Remove(file) != nil { // another hook has recorded it
		return
	}
	for _, r := range records {
		if r.CallRecord != nil {
			finish(&r)
			_ = Append(s.dirs, r)
		}
	}
}

// bookmark says how much of a transcript has been recorded.
type bookmark struct {
	V      int    `json:"v"`
	Offset int64  `json:"offset"`
	Last   string `json:"last"`
}

// Meter records each turn that the transcript has gained, as a copy of base, and returns them.
func (s Session) Meter(ctx context.Context, meter agent.Metered, transcript string, base models.Record) (turns []agent.Turn, err error) {
	if info, err := os.Stat(transcript); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	if err := store.MakeDir(s.dir); err != nil {
		return nil, err
	}
	unlock, err := store.Lock(ctx, filepath.Join(s.dir, "meter.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	markFile, mark := filepath.Join(s.dir, store.ShortHash(transcript, 16)+".read"), bookmark{V: 1}
	if err := store.ReadJSON(markFile, 1, &mark); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	place := map[string]int{}
	mark.Offset, err = store.Scan(transcript, mark.Offset, func(line json.RawMessage) {
		turn, ok := meter.Turn(line)
		if ok && turn.ID == "" && turn.Window > 0 && len(turns) > 0 {
			turns[len(turns)-1].Window = turn.Window
		}
		if !ok || turn.ID == mark.Last || turn.ID == "" && turn.Window > 0 {
			return
		}
		if _, seen := place[turn.ID]; !seen {
			place[turn.ID], turns = len(turns), append(turns, turn)
		}
		turns[place[turn.ID]] = turn
	})
	if len(turns) == 0 {
		return nil, err
	}
	mark.Last = turns[len(turns)-1].ID
	return turns, errors.Join(err, s.Count(turns, base), store.WriteJSON(markFile, mark))
}

// Count records each turn as a copy of base.
func (s Session) Count(turns []agent.Turn, base models.Record) (err error) {
	for _, turn := range turns {
		r := base
		r.ID, r.Kind, r.Time, r.Usage = store.ShortHash(base.Session+turn.ID, 16), models.KindTurn, cmp.Or(turn.Time, base.Time), &turn.Usage
		if base.Usage != nil {
			r.Model = cmp.Or(r.Model, base.Model)
		}
		err = errors.Join(err, Append(s.dirs, r))
	}
	return err
}
