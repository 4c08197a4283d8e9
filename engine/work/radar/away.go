package radar

import (
	"path/filepath"
	"slices"

	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

const (
	// heardName is the record of the conflicts that another machine has seen, and heardKey is their note's.
	heardName = "foreseen-elsewhere.json"
	heardKey  = notePrefix + "elsewhere"
)

// InPlay reports whether a worker may have work that is still to land.
func InPlay(w models.Worker) bool {
	ended := w.State == models.Merged || w.State == models.Closed || w.Pull != nil && w.Pull.State.Ended()
	return !ended && !w.Landed && w.AgentState != models.Queued
}

// Moved returns a function that reports whether any of some refs has moved since. That starts no program.
func Moved(repo models.Repo, refs ...string) func() bool {
	watched := stamps{}
	watched.addRefs(repo, refs...)
	return watched.changed
}

// away is a host's worker as the daemon last fetched it. A hook cannot reach a host, so a note carries this.
type away struct {
	Name   string           `json:"name"`
	Base   string           `json:"base"`
	Branch string           `json:"branch"`
	Change models.ChangeSet `json:"change"`
}

func (a away) worker(id string, repo models.Repo) models.Worker {
	host, _ := models.SplitHost(id)
	return models.Worker{ID: id, Host: host, Origin: models.Origin{Name: a.Name, Repo: repo, Base: a.Base, Branch: a.Branch}, Change: a.Change}
}

// Hear takes all of a worker's conflicts with those of other machines, and leaves its agent a note of what is new.
func Hear(folder worker.Folder, clashes []models.Clash) error {
	var before record
	file := filepath.Join(string(folder), heardName)
	_ = store.ReadJSON(file, formatVersion, &before) // at worst, the agent hears twice
	waiting, _ := readNote(folder.TakeNote(heardKey))
	now, news := record{V: formatVersion, Noted: map[string][]string{}}, note{V: formatVersion}
	for _, clash := range clashes {
		now.Noted[clash.With] = clash.Files
		told := before.Noted[clash.With]
		if i := slices.IndexFunc(waiting.Heard, func(c models.Clash) bool { return c.With == clash.With }); i >= 0 {
			told = sift(told, waiting.Heard[i].Files, false)
		}
		if clash.Files = sift(clash.Files, told, false); len(clash.Files) > 0 {
			news.Heard = append(news.Heard, clash)
		}
	}
	if news.Heard != nil {
		if err := folder.LeaveNote(heardKey, store.Marshal(news)); err != nil {
			return err
		}
	}
	return store.WriteUnsynced(file, store.Marshal(now))
}

// takeHeard returns the conflicts that another machine has seen. Their lines stay there.
func takeHeard(to Listener) (clashes []models.ClashLines) {
	if !slices.Contains(to.Notes, heardKey) {
		return nil
	}
	n, _ := readNote(to.Folder.TakeNote(heardKey))
	for _, clash := range n.Heard[:min(len(n.Heard), mostTold)] {
		clashes = append(clashes, named(models.ClashLines{With: clash.With}, clash.Files))
	}
	if len(n.Heard) > mostTold {
		n.Heard = n.Heard[mostTold:]
		_ = to.Folder.LeaveNote(heardKey, store.Marshal(n)) // their rows show them all the same
	}
	return clashes
}

func named(clash models.ClashLines, files []string) models.ClashLines {
	for _, file := range files {
		clash.Files = append(clash.Files, models.FileClash{Path: file})
	}
	return clash
}
