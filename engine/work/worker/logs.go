package worker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"jig/engine/sys/store"
	"jig/models"
)

// Logs follows the logs of all workers.
type Logs struct {
	dirs store.Dirs
	logs map[string]*Log
}

// NewLogs returns a Logs that has read nothing yet.
func NewLogs(dirs store.Dirs) *Logs { return &Logs{dirs: dirs} }

// Refresh catches up with the disk and returns every worker's log. One that
// cannot be read is reported, and does not hide the others.
func (r *Logs) Refresh() ([]*Log, error) {
	entries, err := os.ReadDir(r.dirs.Events())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() })
	all, failures := make([]*Log, len(entries)), make([]error, len(entries))
	// A log that is new here may have to be read from its start.
	var reading errgroup.Group
	reading.SetLimit(runtime.NumCPU())
	inPlace := map[models.Repo]bool{}
	for i, entry := range entries {
		all[i] = r.logs[entry.Name()]
		if all[i] != nil {
			failures[i] = all[i].refreshAmong(inPlace)
			continue
		}
		reading.Go(func() error {
			all[i] = FolderOf(r.dirs, entry.Name()).Log()
			failures[i] = all[i].Refresh()
			return nil
		})
	}
	_ = reading.Wait() // the errors are in failures
	var logs []*Log
	var problems []error
	r.logs = make(map[string]*Log, len(all))
	for i, log := range all {
		r.logs[entries[i].Name()] = log
		switch err := failures[i]; {
		case errors.Is(err, fs.ErrNotExist): // being made or removed
		case err != nil:
			problems = append(problems, err)
		case log.Origin != nil:
			logs = append(logs, log)
		case log.Events > 0:
			problems = append(problems, fmt.Errorf("%s does not say which worker it is for; if a later jig wrote it, upgrade", log.Folder.path(logName)))
		}
	}
	return logs, errors.Join(problems...)
}

// refreshAmong is Refresh for one of many logs, which look for each repository only once if it has not moved.
func (l *Log) refreshAmong(inPlace map[models.Repo]bool) error {
	if err := l.read(); l.Origin == nil || inPlace[l.Origin.Repo] {
		return err
	}
	was := l.Origin.Repo
	err := l.Refresh()
	inPlace[was] = l.Origin != nil && l.Origin.Repo == was && time.Now().After(l.nextSearch)
	return err
}

// Arrange labels the workers' repositories, and puts whoever needs a person first.
func Arrange(workers []models.Worker) {
	repos := map[models.Repo]string{}
	for _, w := range workers {
		repos[w.Repo] = ""
	}
	for repo := range repos {
		repos[repo] = label(repo, repos)
	}
	for i := range workers {
		workers[i].RepoLabel = repos[workers[i].Repo]
	}
	slices.SortFunc(workers, models.CompareWorkers)
}

// label is the repository's name, or the shortest end of its path that no
// repository of the same name shares.
func label(repo models.Repo, all map[models.Repo]string) string {
	text, parts := repo.Name, strings.Split(repo.Checkout, "/")
	for other := range all {
		if other.Name != repo.Name || other.GitDir == repo.GitDir {
			continue
		}
		for n := 2; n <= len(parts); n++ {
			end := strings.Join(parts[len(parts)-n:], "/")
			if len(end) > len(text) {
				text = end
			}
			if !strings.HasSuffix(other.Checkout, "/"+end) {
				break
			}
		}
	}
	return text
}

// Named reports whether text is REPO/NAME for this repository and name, where
// REPO is the repository's name or any end of its path.
func Named(text string, repo models.Repo, name string) bool {
	prefix, ok := strings.CutSuffix(text, "/"+name)
	return ok && (prefix == repo.Name || strings.HasSuffix(repo.Checkout, filepath.Clean("/"+prefix)))
}
