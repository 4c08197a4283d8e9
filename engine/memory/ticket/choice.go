package ticket

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"jig/engine/memory/ticket/page"
	"jig/engine/sys/store"
)

const (
	// ChoiceFile is the name of a Choice in its folder.
	ChoiceFile    = "ticket.json"
	choiceVersion = 1
)

// Choice says which ticket a worker, or an agent session, has active. It lies
// in their folder in the state, where agents cannot write, and each hook reads
// it afresh.
type Choice struct {
	V int `json:"v"`
	// Key is empty while no ticket is active.
	Key string `json:"key"`
	// At tells this choice from any other, even of the same key. It is zero if
	// none was ever made.
	At time.Time `json:"at"`
}

// Chosen reads the choice in a folder. If there is none, it is the zero Choice.
func Chosen(folder string) (c Choice, err error) {
	err = store.ReadJSON(filepath.Join(folder, ChoiceFile), choiceVersion, &c)
	if err == nil && c.Key != "" {
		err = page.CheckKey(c.Key)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Choice{}, nil
	}
	if err != nil {
		return Choice{}, err
	}
	return c, nil
}

// Choose makes key the active ticket, or with "", none. The folder must exist,
// so that a late choice does not bring back a worker that was removed.
func Choose(folder, key string) (Choice, error) {
	if err := page.CheckKey(key); err != nil && key != "" {
		return Choice{}, err
	}
	if _, err := os.Stat(folder); err != nil {
		return Choice{}, err
	}
	c := Choice{choiceVersion, key, time.Now().UTC()}
	return c, store.WriteJSON(filepath.Join(folder, ChoiceFile), c)
}

// Choices returns the active ticket of each subfolder of parent that has one.
func Choices(parent string) map[string]Choice {
	all := map[string]Choice{}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if c, _ := Chosen(filepath.Join(parent, entry.Name())); c.Key != "" {
			all[entry.Name()] = c
		}
	}
	return all
}
