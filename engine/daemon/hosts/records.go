package hosts

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/engine/work/person"
	"jig/models"
)

const sentVersion, seenVersion = 1, 1

// sentRecord is sent.json, in a host's folder.
type sentRecord struct {
	V     int           `json:"v"`
	Repos []models.Repo `json:"repos"`
}

// seen is a cache of how a host last stood, so that its workers have names and rows without a link.
type seen struct {
	models.Host
	Rows []models.Worker `json:"rows"`
	// Silent is when a look last gave up waiting for it, unless it has answered since.
	Silent time.Time `json:"silent,omitzero"`
}

// Folder is where this machine keeps what it knows of a host.
func (hs *Hosts) Folder(name string) string { return filepath.Join(hs.Dirs.Hosts(), name) }

func (hs *Hosts) sentFile(name string) string { return filepath.Join(hs.Folder(name), "sent.json") }
func (hs *Hosts) seenFile(name string) string { return filepath.Join(hs.Folder(name), "seen.cache") }

// Sent lists the repositories that have gone to a host, where they are now.
func (hs *Hosts) Sent(name string) []models.Repo {
	var record sentRecord
	_ = store.ReadJSON(hs.sentFile(name), sentVersion, &record) // its workers then show under the host's own paths, until the next spawn
	for i, repo := range record.Repos {
		record.Repos[i] = hs.Dirs.Follow(repo)
	}
	return record.Repos
}

func (hs *Hosts) noteSent(ctx context.Context, name string, repo models.Repo) error {
	if err := cmp.Or(hs.Dirs.Register(repo), store.MakeDir(hs.Folder(name))); err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, hs.sentFile(name)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	return store.WriteJSON(hs.sentFile(name), sentRecord{sentVersion, append(slices.DeleteFunc(hs.Sent(name), repo.Is), repo)})
}

func (hs *Hosts) remember(s seen) {
	if s.Workers = len(s.Rows); store.MakeDir(hs.Folder(s.Name)) == nil {
		store.WriteCache(hs.seenFile(s.Name), seenVersion, &s)
	}
}

// recall returns how a host last stood. Only a daemon keeps that up to date.
func (hs *Hosts) recall(name string) seen {
	s := *cmp.Or(store.ReadCache[seen](hs.seenFile(name), seenVersion), &seen{})
	s.Name, s.Connected = name, s.Connected && ipc.Host(hs.Dirs) != 0
	return s
}

// LastSeen says how a host last stood. It does not reach it.
func (hs *Hosts) LastSeen(name string) models.Host { return hs.recall(name).Host }

// rows marks the workers as stale, unless the link is up.
func (s seen) rows() []models.Worker {
	rows := slices.Clone(s.Rows)
	for i := 0; i < len(rows) && !s.Connected; i++ {
		rows[i].Stale = s.Seen
	}
	return rows
}

// Known lists the workers of all hosts as they were last seen. It reaches no host.
func (hs *Hosts) Known() (all []models.Worker) {
	if !fspath.Exists(hs.Dirs.Hosts()) {
		return nil
	}
	for _, name := range hs.Names() {
		all = append(all, hs.recall(name).rows()...)
	}
	return all
}

// listPatience is how long a list waits for a host, when there is no daemon to have asked already.
// After that, lists do not ask it for silentRest.
const listPatience, silentRest = 4 * time.Second, 30 * time.Second

// look asks a host for its workers. If it does not answer, they are as they were last seen.
func (hs *Hosts) look(ctx context.Context, name string) (seen, error) {
	s := hs.recall(name)
	// An error may come beside the workers that could be read.
	theirs, err := ask[[]models.Worker](ctx, hs, name, "Workers.Listed")
	if s.Connected, s.Problem = err == nil || theirs != nil, ""; s.Connected {
		s.Rows, s.Seen, s.Silent = hs.renamer(name).workers(theirs), time.Now(), time.Time{}
	} else if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		s.Problem, s.Silent = name+" did not answer just now; `jig hosts list` tries again", time.Now()
	} else {
		s.Problem = err.Error()
	}
	if ipc.Host(hs.Dirs) == 0 {
		hs.remember(s)
	}
	return s, err
}

// survey returns how every host stands: as the daemon knows it, or with afresh or no daemon, as each says.
func (hs *Hosts) survey(ctx context.Context, afresh bool) []seen {
	entries := hs.configured()
	all := make([]seen, len(entries))
	cached := len(all) == 0 || !afresh && ipc.Host(hs.Dirs) != 0 || person.Only(hs.Dirs) != nil
	problems := each(ctx, entries, listPatience, func(ctx context.Context, i int, name string) (err error) {
		if all[i] = hs.recall(name); !cached && (afresh || time.Since(all[i].Silent).Abs() > silentRest) {
			all[i], err = hs.look(ctx, name)
		}
		all[i].Via, all[i].Workers = Via(entries[name]), len(all[i].Rows)
		return err
	})
	for i, problem := range problems {
		if problem != nil {
			all[i].Problem = problem.Error()
		}
	}
	return all
}
