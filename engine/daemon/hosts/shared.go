package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/memory"
	"jig/engine/memory/ticket"
	"jig/engine/sys/chars"
	"jig/engine/sys/fspath"
	"jig/engine/sys/link"
	"jig/engine/sys/store"
)

const (
	sharedVersion = 1
	// mostFollowed is how many tickets with no worker are still copied, the last changed.
	mostFollowed = 200
	// mostUnasked is how many tickets a host may start here by itself.
	mostUnasked = 100
	// syncPatience has room for the largest ticket on a slow link.
	syncPatience = 5 * time.Minute
)

// sharedRecord is tickets/KEY.json in a host's folder. There is one for each ticket that has gone there or come from there.
type sharedRecord struct {
	V int `json:"v"`
	ticket.Shared
	// Checkout is the repository that it was given for.
	Checkout string `json:"checkout,omitempty"`
	// Stamps are those of when it was last copied, and Problem is why it has not been since.
	Stamps  stamps `json:"stamps"`
	Problem string `json:"problem,omitempty"`
}

// stamps are a ticket's on both sides. One is zero where there is no folder.
type stamps struct {
	Here  uint64 `json:"here"`
	There uint64 `json:"there"`
}

// occasion says why a ticket is copied.
type occasion struct {
	// stamps, if known, spare a ticket that has not changed.
	stamps stamps
	// held is set if a worker there has it active.
	held bool
	// give is set only for a key that the person has named. It is the one way that files go to a host.
	give     bool
	checkout string
	// whole looks at every file.
	whole bool
}

// caller is link.Link.Call.
type caller func(ctx context.Context, method string, result any, args ...any) error

func (hs *Hosts) caller(name string) caller {
	return func(ctx context.Context, method string, result any, args ...any) error {
		return hs.Call(ctx, name, method, result, args...)
	}
}

func (hs *Hosts) sharedFolder(name string) string { return filepath.Join(hs.Folder(name), "tickets") }
func (hs *Hosts) sharedFile(name, key string) string {
	return filepath.Join(hs.sharedFolder(name), key+".json")
}

// shares reports whether a ticket here is the same as the host's of that key.
func (hs *Hosts) shares(name, key string) bool { return fspath.Exists(hs.sharedFile(name, key)) }

func (hs *Hosts) readShared(name, key string) (r sharedRecord, err error) {
	err = store.ReadJSON(hs.sharedFile(name, key), sharedVersion, &r)
	return r, err
}

// sharedKeys lists the tickets to follow on a host.
func (hs *Hosts) sharedKeys(name string) (keys []string) {
	entries, _ := os.ReadDir(hs.sharedFolder(name))
	changed := map[string]time.Time{}
	for _, entry := range entries {
		key, ok := strings.CutSuffix(entry.Name(), ".json")
		if info, err := entry.Info(); ok && err == nil {
			keys, changed[key] = append(keys, key), info.ModTime()
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return changed[b].Compare(changed[a]) })
	return keys[:min(len(keys), mostFollowed)]
}

// syncTicket brings a ticket up to date on both sides.
func (hs *Hosts) syncTicket(ctx context.Context, call caller, name, key string, o occasion) error {
	t, err := hs.Tickets.Folder().At(key)
	if err != nil || !o.give && !o.held && !hs.shares(name, key) {
		return err
	}
	if !o.give && !hs.shares(name, key) && (t.Stamp() != 0 || !hs.reserveUnasked(name, key)) {
		return notGiven(name, key)
	}
	ctx, cancel := context.WithTimeout(ctx, syncPatience)
	defer cancel()
	if err := store.MakeDir(hs.sharedFolder(name)); err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, filepath.Join(hs.sharedFolder(name), key+".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	r, err := hs.readShared(name, key)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if r.spared(o) {
		return nil
	}
	if r.V, r.Checkout = sharedVersion, cmp.Or(o.checkout, r.Checkout); o.give && !r.Given {
		r.Given = true
		_ = os.Remove(hs.unaskedFile(name, key))
	}
	// The record comes first, so that a crash cannot leave a folder that seems to be the person's own.
	if err != nil || o.give {
		if err := store.WriteJSON(hs.sharedFile(name, key), r); err != nil || !o.held && t.Stamp() == 0 {
			return err
		}
	}
	return hs.copyTicket(remoteCopy{ctx, call, key}, name, &r, o)
}

// spared reports whether there is nothing to copy. A ticket that nobody works on, and that was deleted on one side, stays so.
func (r sharedRecord) spared(o occasion) bool {
	if o.give || o.whole || o.stamps == (stamps{}) && o.held {
		return false
	}
	return o.stamps == r.Stamps && r.Problem == "" || !o.held && (o.stamps.There == 0 || o.stamps.Here == 0 && o.stamps.There == r.Stamps.There)
}

func (hs *Hosts) copyTicket(there remoteCopy, name string, r *sharedRecord, o occasion) error {
	t, err := hs.Tickets.Folder().At(there.key)
	if !r.Given && slices.ContainsFunc(hs.Tickets.Holdings(), func(h memory.Holding) bool { return h.Key == t.Key }) {
		err = ticket.ErrNotGiven
	}
	if err == nil {
		_, err = hs.Tickets.Folder().Make(t.Key)
	}
	said := r.Problem + r.Left
	if err == nil {
		_ = t.Bind(r.Checkout) // the ticket's own page says what is wrong with that file
		err = r.Sync(t, there, o.give || o.whole)
	}
	if errors.Is(err, ticket.ErrNotGiven) {
		err = notGiven(name, t.Key)
	}
	switch {
	case err == nil:
		r.Stamps, r.Problem = o.stamps, ""
	case !errors.Is(err, link.ErrBroken) && !errors.Is(err, context.Canceled):
		r.Problem = spelled(chars.Clip(err.Error(), 500))
	}
	if !fspath.Exists(hs.sharedFolder(name)) { // the host has been removed
		return err
	}
	unsaved := store.WriteJSON(hs.sharedFile(name, t.Key), r)
	if said != r.Problem+r.Left {
		t.Touch()
	}
	return cmp.Or(err, unsaved)
}

// notGivenError reports a ticket that stays apart from the one of its key here.
type notGivenError struct{ error }

func notGiven(name, key string) error {
	return notGivenError{fmt.Errorf("%s has a %s that you did not send, so its notes stay there; `jig ticket %[2]s --worker NAME` joins the two", name, key)}
}

func (hs *Hosts) unaskedFile(name, key string) string {
	return filepath.Join(hs.Folder(name), "unasked", key)
}

// reserveUnasked counts a ticket that a host has started by itself, unless it has started too many.
func (hs *Hosts) reserveUnasked(name, key string) bool {
	file := hs.unaskedFile(name, key)
	entries, _ := os.ReadDir(filepath.Dir(file))
	return len(entries) < mostUnasked && store.MakeDir(filepath.Dir(file)) == nil && store.WriteUnsynced(file, nil) == nil
}

// remoteCopy is a ticket's folder on a host.
type remoteCopy struct {
	ctx  context.Context
	call caller
	key  string
}

func (c remoteCopy) Changes(since ticket.Mark) (l ticket.Listing, err error) {
	err = c.call(c.ctx, "Home.Changes", &l, c.key, since)
	return l, err
}

func (c remoteCopy) Read(names []string) (files []ticket.File, err error) {
	err = c.call(c.ctx, "Home.Read", &files, c.key, names)
	return files, err
}

func (c remoteCopy) Write(files []ticket.File) error {
	return c.call(c.ctx, "Home.Write", nil, c.key, files)
}

// bringHome copies what has changed in a host's tickets. Only a failure in that of the worker with this id is an error.
func (hs *Hosts) bringHome(ctx context.Context, name, id string) error {
	h, err := hs.lookHome(ctx, name)
	if err != nil {
		return err
	}
	for key, theirs := range h.stamps {
		t, _ := hs.Tickets.Folder().At(key) // apply has checked the key
		own := slices.ContainsFunc(h.Holdings, func(held memory.Holding) bool { return held.ID == id && held.Key == key })
		failed := hs.syncTicket(ctx, hs.caller(name), name, key, occasion{stamps: stamps{t.Stamp(), theirs}, held: h.holds(key), whole: own})
		if own && failed != nil && !errors.As(failed, new(notGivenError)) {
			err = fmt.Errorf("the notes of %s are still only on %s: %w", key, name, failed)
		}
	}
	return err
}
