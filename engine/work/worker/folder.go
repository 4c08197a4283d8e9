package worker

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/store"
	"jig/models"
)

// ID names a new worker's folder. The hash carries the identity; the rest is for
// people. A worker keeps its id when its repository moves, so use Exists to look for one.
func ID(repo models.Repo, name string) string {
	return slug(repo.Name) + "-" + slug(name) + "-" + store.ShortHash(cmp.Or(repo.ID, repo.GitDir)+"\x00"+name, 8)
}

func slug(text string) string {
	text = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, text)
	return text[:min(len(text), 32)]
}

// Folder is a worker's folder in the state.
type Folder string

// FolderOf returns the folder of the worker with this id.
func FolderOf(dirs store.Dirs, id string) Folder {
	if id == "" {
		return ""
	}
	return Folder(filepath.Join(dirs.Events(), filepath.Base("/"+id)))
}

// ID returns the worker's id.
func (f Folder) ID() string { return filepath.Base(string(f)) }

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// dirs has only the state folder, which holds f.
func (f Folder) dirs() store.Dirs { return store.Dirs{State: filepath.Dir(filepath.Dir(string(f)))} }

// busyLock is held during a spawn, resume, kill or removal; aliveLock, by the
// keeper for as long as the agent runs; typingLock, during a delivery.
func (f Folder) busyLock() string   { return f.path("busy.lock") }
func (f Folder) aliveLock() string  { return f.path("alive.lock") }
func (f Folder) typingLock() string { return f.path("typing.lock") }

// reviewName holds the read marks and the comments.
const reviewName = "review.json"

// ReviewFile returns the file of the worker's read marks and comments.
func (f Folder) ReviewFile() string { return f.path(reviewName) }

// Append stamps an event and adds it to the log.
func (f Folder) Append(e models.Event) error {
	e.V, e.Time = models.EventVersion, time.Now().UTC()
	return store.AppendReserving(f.path(logName), e, logRoom)
}

// Origin reads only the log's first line, so its cost does not grow with the
// worker's history. It returns nil if there is no such worker. The repository and
// the worktree are where they are now.
func (f Folder) Origin() *models.Origin {
	if origin := f.recordedOrigin(); origin != nil {
		return f.follow(origin)
	}
	return nil
}

// FirstCheckout returns where the main checkout was when the worker was spawned.
func (f Folder) FirstCheckout() string {
	if origin := f.recordedOrigin(); origin != nil {
		return origin.Repo.Checkout
	}
	return ""
}

func (f Folder) recordedOrigin() *models.Origin {
	if f == "" {
		return nil
	}
	file, err := os.Open(f.path(logName))
	if err != nil {
		return nil
	}
	defer file.Close()
	var first struct{ Origin *models.Origin } // a whole Event would cost each hook more
	if json.NewDecoder(file).Decode(&first) == nil && first.Origin != nil {
		return first.Origin
	}
	log := Log{Folder: f} // a damaged first line does not hide the rest
	_ = log.read()
	return log.Origin
}

// follow never changes origin, which copies of a Log share.
func (f Folder) follow(origin *models.Origin) *models.Origin {
	now := *origin
	now.Repo, now.Worktree = f.dirs().FollowWorktree(origin.Repo, origin.Worktree)
	return &now
}

// Folders lists every worker's folder, without reading any.
func Folders(dirs store.Dirs) (all []Folder) {
	entries, _ := os.ReadDir(dirs.Events())
	for _, entry := range entries {
		all = append(all, FolderOf(dirs, entry.Name()))
	}
	return all
}

// LastActive returns the folder whose log was written last, or "" if there is no worker.
func LastActive(dirs store.Dirs) (last Folder) {
	var latest time.Time
	for _, f := range Folders(dirs) {
		if info, err := os.Stat(f.path(logName)); err == nil && info.ModTime().After(latest) {
			last, latest = f, info.ModTime()
		}
	}
	return last
}

// Origins lists every worker by its id and origin alone, which takes one line of each log.
func Origins(dirs store.Dirs) (all []models.Worker) {
	for _, f := range Folders(dirs) {
		if origin := f.Origin(); origin != nil {
			all = append(all, models.Worker{ID: f.ID(), Origin: *origin})
		}
	}
	return all
}

// Exists reports whether a repository has a worker of this name.
func Exists(dirs store.Dirs, repo models.Repo, name string) bool {
	return slices.ContainsFunc(Origins(dirs), func(w models.Worker) bool { return w.Name == name && w.Repo.Is(repo) })
}

// Timeline returns the newest events, up to limit, oldest first.
func (f Folder) Timeline(limit int) ([]models.Event, error) {
	const generousLine = 512
	info, err := os.Stat(f.path(logName))
	if err != nil {
		return nil, err
	}
	// Starting in the middle of a line is harmless: Scan passes over the stump.
	var events []models.Event
	_, err = store.Scan(f.path(logName), max(0, info.Size()-int64(limit)*generousLine), func(e models.Event) {
		events = append(events, e)
	})
	return events[max(0, len(events)-limit):], err
}
