package radar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/chars"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

const (
	recordName    = "foreseen.json"
	formatVersion = 1
	// notePrefix starts the key of each note about a conflict, and baseKey is that of the base.
	notePrefix = "conflict-"
	baseKey    = notePrefix + "base"
)

// record lists the conflicts for which a worker has been left a note, for as
// long as they last. Only the daemon writes it. It is a released format.
type record struct {
	V int `json:"v"`
	// Noted has the files of each, by the note's key.
	Noted map[string][]string `json:"noted"`

	folder worker.Folder
}

// note says what an agent is to hear of. Its words are written when it is told,
// so they are never out of date. It is a released format.
type note struct {
	V int `json:"v"`
	// With is the other worker's id. It is empty for the base.
	With  string   `json:"with,omitempty"`
	Files []string `json:"files"`
	// Away is set if the other is on a host.
	Away *away `json:"away,omitempty"`
	// Heard, in place of the rest, has conflicts that another machine has seen.
	Heard []models.Clash `json:"heard,omitempty"`
}

func readNote(data []byte) (n note, ok bool) {
	err := json.Unmarshal(data, &n)
	return n, err == nil && n.V == formatVersion
}

// keyOf tells a worker from an earlier one of its name, which had the same id.
func keyOf(w models.Worker) string { return fmt.Sprint(notePrefix, w.ID, "-", w.Created.UnixMilli()) }

// records holds one repository's, by the key of their worker.
type records map[string]*record

// settle leaves a note for each conflict that is new, and forgets each that has gone.
func (all records) settle(dirs store.Dirs, workers []models.Worker, s *scan) {
	// What cannot be seen for now has not gone.
	keys, unseen := map[string]string{}, map[string]bool{}
	for _, w := range workers {
		key := keyOf(w)
		keys[w.ID], unseen[key] = key, InPlay(w) && (w.Change.Tree == "" || s.failed[w.ID] != nil)
		if all[key] == nil {
			all[key] = readRecord(dirs, w)
		}
	}
	maps.DeleteFunc(all, func(key string, _ *record) bool {
		_, listed := unseen[key]
		return !listed
	})
	lasting, news := map[[2]string][]string{}, map[string][]conflict{}
	for _, c := range s.conflicts {
		ours, theirs := keys[c.ours.ID], baseKey
		noted := all[ours].Noted[baseKey]
		if c.theirs != nil {
			theirs = keys[c.theirs.ID]
			noted = slices.Concat(all[ours].Noted[theirs], all[theirs].Noted[ours])
		}
		lasting[[2]string{ours, theirs}], lasting[[2]string{theirs, ours}] = c.files, c.files
		if c.files = sift(c.files, noted, false); len(c.files) > 0 && c.hasLocal() {
			later := c.later()
			news[keys[later]] = append(news[keys[later]], c.seenBy(later))
		}
	}
	for key, r := range all {
		changed := !unseen[key] && r.forget(func(other string, files []string) []string {
			if unseen[other] {
				return files
			}
			return sift(files, lasting[[2]string{key, other}], true)
		})
		if changed || news[key] != nil {
			r.add(news[key])
		}
	}
}

// sift returns the files that are among the others, or those that are not.
func sift(files, others []string, among bool) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return slices.Contains(others, file) != among })
}

// readRecord returns one that stays empty for a host's worker, which has its notes there.
func readRecord(dirs store.Dirs, w models.Worker) *record {
	if w.Host != "" {
		return &record{}
	}
	folder := worker.FolderOf(dirs, w.ID)
	r := &record{folder: folder}
	if store.ReadJSON(filepath.Join(string(folder), recordName), formatVersion, r) != nil || r.Noted == nil {
		r.Noted = map[string][]string{} // at worst, the agent hears twice
	}
	return r
}

// forget keeps only the files that still conflict, and reports whether any did not.
func (r *record) forget(lasting func(key string, files []string) []string) (changed bool) {
	for key, files := range r.Noted {
		left := lasting(key, files)
		r.Noted[key], changed = left, changed || len(left) != len(files)
		if len(left) == 0 {
			delete(r.Noted, key)
			r.folder.TakeNote(key)
		}
	}
	return changed
}

// add leaves a note for each conflict, and then saves the record, so that a crash leaves no agent untold.
func (r *record) add(conflicts []conflict) {
	var events []string
	var err error
	for _, c := range conflicts {
		key, n := baseKey, note{V: formatVersion, Files: c.files}
		if c.theirs != nil {
			key, n.With = keyOf(c.theirs.Worker), c.theirs.ID
			if other := c.theirs; other.Host != "" {
				n.Away = &away{other.Name, other.Base, other.Branch, other.Change}
			}
		}
		if waiting, ok := readNote(r.folder.TakeNote(key)); ok {
			n.Files = slices.Concat(waiting.Files, n.Files)
		}
		if failed := r.folder.LeaveNote(key, store.Marshal(n)); failed != nil {
			err = failed
			continue
		}
		r.Noted[key] = slices.Concat(r.Noted[key], c.files)
		_, other := c.names()
		events = append(events, other+" in "+strings.Join(c.files, ", "))
	}
	if events != nil {
		err = cmp.Or(err, r.folder.Append(models.Event{Type: models.EventForeseen, Text: chars.Clip("would conflict with "+strings.Join(events, "; with "), 500)}))
	}
	r.V = formatVersion
	if err = cmp.Or(err, store.WriteUnsynced(filepath.Join(string(r.folder), recordName), store.Marshal(r))); err != nil {
		slog.Warn("a conflict could not be noted", "worker", r.folder.ID(), "error", err)
	}
}

func (c conflict) hasLocal() bool { return c.ours.Host == "" || c.theirs != nil && c.theirs.Host == "" }

// later returns the id of the worker whose change made the conflict: the last to have touched its files.
// Of two on different machines it is the one here, since the other is told there.
func (c conflict) later() string {
	if c.theirs != nil && c.theirs.Host == "" && (c.ours.Host != "" || c.theirs.touched(c.files).After(c.ours.touched(c.files))) {
		return c.theirs.ID
	}
	return c.ours.ID
}

// touched returns when any of the files last changed. For one that is gone, its folder tells.
func (s *side) touched(files []string) (last time.Time) {
	for _, file := range files[:min(len(files), mostFiles)] {
		info, err := os.Lstat(filepath.Join(s.Worktree, file))
		for ; err != nil && file != filepath.Dir(file); info, err = os.Lstat(filepath.Join(s.Worktree, file)) {
			file = filepath.Dir(file)
		}
		if err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
