// Package permit carries a hook's decision to the process of jig's that then
// runs the call, so that a person is not asked twice. A permit is good for one
// call, and names it only by a hash, since arguments can hold a secret.
package permit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"jig/engine/sys/store"
	"jig/models"
)

const (
	version = 1
	// lifetime allows for an agent that has a batch of calls decided, and then
	// runs them one by one. A call that comes later is decided again.
	lifetime = time.Hour
	// used ends the name of a permit that was taken, until its call has ended.
	used = ".used"
)

// Permit says that a hook has allowed a call.
type Permit struct {
	V       int       `json:"v"`
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Session string    `json:"session"`
	CallID  string    `json:"callId"`
	// Tool is the name that the agent knows the tool by.
	Tool       string `json:"tool"`
	Cwd        string `json:"cwd"`
	Background bool   `json:"background,omitempty"`
	Subagent   bool   `json:"subagent,omitempty"`
	// Seen is set if a person allowed it, and Grants says what they saw.
	Seen   bool           `json:"seen,omitempty"`
	Grants []models.Grant `json:"grants,omitempty"`
	// Preview is the fingerprint of the preview that they were shown, if any.
	Preview string `json:"preview,omitempty"`
	// Logged is the size of the worker's log. If that has grown when the call
	// runs, another call may have made work that its checkpoint does not hold.
	Logged int64 `json:"logged,omitempty"`
}

// Slot is where the permits of equal calls in one project are.
type Slot struct{ dir, prefix string }

// For returns the slot of a call that jig may meet again, and else false.
func For(dirs store.Dirs, root string, call models.Call) (Slot, bool) {
	what := cmp.Or(call.Command, call.Patch)
	if what == "" && call.ChangesFile() {
		what = "\x01" + call.Path
	}
	if rest, ok := strings.CutPrefix(call.Tool, "mcp__"); ok {
		// A proxy may not know what the agent calls its server.
		_, tool, _ := strings.Cut(rest, "__")
		what = "\x00" + strings.Map(alphanumeric, tool) + canonical(call.Input)
		root, _ = filepath.EvalSymlinks(root)
	}
	return Slot{dirs.Permits(), store.ShortHash(root+"\x00"+what, 32) + "."}, what != ""
}

func alphanumeric(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return '_'
}

// canonical writes equal arguments alike, whatever their order and spacing.
func canonical(input json.RawMessage) string {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil && len(input) > 0 {
		return string(input)
	} else if len(fields) == 0 {
		return ""
	}
	text, _ := json.Marshal(fields)
	return string(text)
}

func (s Slot) file(callID string) string {
	return filepath.Join(s.dir, s.prefix+store.ShortHash(callID, 16))
}

// Put stores a permit. It is not synced: one that is lost only means a second question.
func (s Slot) Put(p Permit) error {
	p.V, p.Time = version, time.Now().UTC()
	if err := store.MakeDir(s.dir); err != nil {
		return err
	}
	return os.WriteFile(s.file(p.CallID), append(store.Marshal(p), '\n'), 0o600)
}

// Holds reports whether a permit waits.
func (s Slot) Holds() bool { return len(s.list("")) > 0 }

// Seen reports whether one waits for a call that a person allowed.
func (s Slot) Seen() bool {
	return slices.ContainsFunc(s.list(""), func(p stored) bool { return p.Seen })
}

// Take uses up the oldest permit for the tool. Of two processes that want one,
// only one gets it. A proxy that does not know its server's name gets one only
// while no equal call to another server waits.
func (s Slot) Take(tool string) (Permit, bool) {
	waiting := s.list("")
	if i := slices.IndexFunc(waiting, func(p stored) bool { return p.Tool != tool }); i >= 0 {
		guess := waiting[i].Tool
		if slices.ContainsFunc(waiting, func(p stored) bool { return p.Tool != guess }) {
			guess = tool
		}
		waiting = slices.DeleteFunc(waiting, func(p stored) bool { return p.Tool != guess })
	}
	for _, p := range waiting {
		if os.Rename(p.file, p.file+used) == nil {
			if p.Background { // its call may have ended already
				_ = os.Remove(p.file + used)
			}
			return p.Permit, true
		}
	}
	return Permit{}, false
}

// Withdraw ends a call's permit, and reports whether the call went without one.
func (s Slot) Withdraw(callID, tool string) (unused bool) {
	own := s.file(callID)
	if os.Remove(own+used) == nil {
		return false
	}
	// This call may have used the permit of an equal call. If so, pass its own on to that call.
	for _, other := range s.list(used) {
		if other.Tool == tool && os.Rename(own, strings.TrimSuffix(other.file, used)) == nil {
			_ = os.Remove(other.file)
			return false
		}
	}
	return os.Remove(own) == nil
}

// Lapse deletes the chosen permits of any call.
func Lapse(dirs store.Dirs, chosen func(Permit) bool) {
	all := Slot{dir: dirs.Permits()}
	for _, p := range append(all.list(""), all.list(used)...) {
		if chosen(p.Permit) {
			_ = os.Remove(p.file)
		}
	}
}

type stored struct {
	Permit
	file string
}

// list returns the waiting permits, or with that ending the used ones, oldest first.
func (s Slot) list(ending string) (all []stored) {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), s.prefix) || strings.HasSuffix(entry.Name(), used) != (ending == used) {
			continue
		}
		p := stored{file: filepath.Join(s.dir, entry.Name())}
		if store.ReadJSON(p.file, version, &p.Permit) == nil && time.Since(p.Time) < lifetime {
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b stored) int { return a.Time.Compare(b.Time) })
	return all
}

// Prune deletes the permits of calls that never ran.
func Prune(dirs store.Dirs, now time.Time) error {
	return store.RemoveOlder(dirs.Permits(), now.Add(-lifetime))
}
