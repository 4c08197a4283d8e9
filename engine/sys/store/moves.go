package store

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"jig/engine/sys/fspath"
	"jig/models"
)

// move is one line of moves.jsonl: where a recorded repository was found. Other
// records are never rewritten, and are read through these lines.
type move struct {
	V    int         `json:"v"`
	From models.Repo `json:"from"`
	To   models.Repo `json:"to"`
	// State is the identity of jig's state folder at the time. If that has changed
	// too, the whole disk was copied.
	State string `json:"state"`
}

// moves is the log, oldest first.
type moves []move

func (d Dirs) moveLog() string { return filepath.Join(d.State, "moves.jsonl") }

// moves returns what can be read. Without it, jig has to search again.
func (d Dirs) moves() (all moves) {
	_, _ = Scan(d.moveLog(), 0, func(m move) {
		if m.V == 1 {
			all = append(all, m)
		}
	})
	return all
}

// key is a repository's identity, or its path in a record that has none.
func key(repo models.Repo) string { return cmp.Or(repo.ID, repo.GitDir) }

// last returns the line that says where a recorded repository was last seen.
func (all moves) last(repo models.Repo) move {
	found := move{To: repo}
	for range all { // a bound, for a log that was edited into a circle
		i := len(all) - 1
		for i >= 0 && key(all[i].From) != key(found.To) {
			i--
		}
		if i < 0 {
			break
		}
		found = all[i]
		if key(found.From) == key(found.To) {
			break
		}
	}
	return found
}

// former returns the earlier records of a repository, the newest first.
func (all moves) former(repo models.Repo) (records []models.Repo) {
	for _, m := range slices.Backward(all) {
		if key(all.last(m.From).To) == key(repo) {
			records = append(records, m.From)
		}
	}
	return records
}

func (all moves) wasAt(repo models.Repo, gitDir string) bool {
	return slices.ContainsFunc(all.former(repo), func(was models.Repo) bool { return was.GitDir == gitDir })
}

// addMove records that from is the repository which now has to's folders.
func (d Dirs) addMove(from, to models.Repo) (models.Repo, error) {
	if err := MakeDir(d.State); err != nil {
		return to, err
	}
	// In a container, a folder of the image gets a new birth time at its first change, so change it now.
	for _, dir := range []string{d.State, to.GitDir, to.Checkout} {
		if info, err := os.Stat(dir); err == nil {
			_ = os.Chmod(dir, info.Mode())
		}
	}
	to, state := RepoAt(to.GitDir, to.Checkout), fspath.Identity(d.State)
	err := Append(d.moveLog(), move{1, from, to, state})
	if key(from) != key(to) {
		err = errors.Join(err, Append(d.moveLog(), move{1, to, to, state}))
	}
	return to, err
}

// Register lets jig recognise a repository after a move. Call it before recording one.
func (d Dirs) Register(repo models.Repo) error {
	last := d.moves().last(repo)
	learnt := last.To.Checkout == repo.GitDir && repo.Checkout != repo.GitDir
	if repo.ID == "" || last.V != 0 && last.To.GitDir == repo.GitDir && last.State == fspath.Identity(d.State) && !learnt {
		return nil
	}
	_, err := d.addMove(repo, repo)
	return err
}

// Aliases returns a repository's present and earlier records for which inUse is
// true, the present one first. Those with no ID are from before jig kept one.
func (d Dirs) Aliases(repo models.Repo, inUse func(models.Repo) bool) []models.Repo {
	all := d.moves()
	records := slices.DeleteFunc(append([]models.Repo{repo}, all.former(repo)...), func(alias models.Repo) bool { return !inUse(alias) })
	byPath := models.Repo{GitDir: repo.GitDir, Checkout: repo.Checkout, Name: repo.Name}
	// The last test reads a line of every worker's log, so it comes last.
	if all.last(byPath).V == 0 && inUse(byPath) && d.newSearch().unchanged(byPath) {
		records = append(records, byPath)
	}
	return records
}

// isAmong reports whether one of the records has the same key.
func isAmong(records []models.Repo, recorded models.Repo) bool {
	return slices.ContainsFunc(records, func(other models.Repo) bool { return key(other) == key(recorded) })
}
