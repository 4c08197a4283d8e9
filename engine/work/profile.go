package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

const choiceVersion = 1

// choice is the profile that a person has set by hand.
type choice struct {
	V       int    `json:"v"`
	Profile string `json:"profile"`
}

// Seat is who a choice of profile is for: a worker, by its folder in the state,
// or else a project.
type Seat struct {
	Worker, Project string
	// Key, if set, identifies the project in place of its path.
	Key string
}

func (s Store) choiceFile(at Seat) string {
	if at.Worker != "" {
		return filepath.Join(at.Worker, "profile.json")
	}
	return filepath.Join(s.state(), "profiles", store.ShortHash(cmp.Or(at.Key, at.Project), 32)+".json")
}

// HasChoice reports whether a profile is set for the project with this key.
func (s Store) HasChoice(key string) bool { return fspath.Exists(s.choiceFile(Seat{Key: key})) }

// Chosen returns a worker's choice, or else its project's. A damaged one is none.
func (s Store) Chosen(at Seat) models.Profile {
	var c choice
	if at.Worker != "" && store.ReadJSON(s.choiceFile(at), choiceVersion, &c) == nil {
		return models.Profile{Plugin: c.Profile, Why: "you chose it for this worker, until `jig profile auto`"}
	}
	if at.Project != "" && store.ReadJSON(s.choiceFile(Seat{Project: at.Project, Key: at.Key}), choiceVersion, &c) == nil {
		return models.Profile{Plugin: c.Profile, Why: "you chose it for " + at.Project + ", until `jig profile auto` there"}
	}
	return models.Profile{}
}

// Choose sets a profile: a plugin's name, none, or auto to take the choice back.
func (s Store) Choose(at Seat, profile string) error {
	names := append(s.Names(), models.ProfileNone, models.ProfileAuto)
	switch profile = strings.ToLower(profile); {
	case !slices.Contains(names, profile):
		return fmt.Errorf("there is no plugin %.60q; use one of %s", profile, strings.Join(names, ", "))
	case profile != models.ProfileAuto:
		return store.WriteJSON(s.choiceFile(at), choice{choiceVersion, profile})
	}
	if err := os.Remove(s.choiceFile(at)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
