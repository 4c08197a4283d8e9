package work

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

const choiceVersion = 1

// choice is the profile that a person has set by hand.
type choice struct {
	V       int    `json:"v"`
	Profile string `json:"profile"`
}

// choiceFiles returns where the profile of a place is stored: its worker's file,
// and its project's. Either is empty if the place has none.
func (s *Settings) choiceFiles(at Place) (ofWorker, project, ofProject string) {
	if at.Worker != "" {
		ofWorker = filepath.Join(string(at.Worker), "profile.json")
	}
	fileOf := func(repo models.Repo) string {
		return filepath.Join(s.Dirs.State, "plugins", "profiles", store.ShortHash(cmp.Or(repo.ID, repo.Checkout), 32)+".json")
	}
	if project = at.Checkout; project == "" {
		if at.Root == "" {
			return ofWorker, "", ""
		}
		project = fspath.Real(at.Root)
	} else if here, err := git.Locate(project); err == nil {
		// The choice may have been made when the repository was elsewhere.
		chosen := s.Dirs.Aliases(here.Repo, func(alias models.Repo) bool { return fspath.Exists(fileOf(alias)) })
		return ofWorker, project, fileOf(append(chosen, here.Repo)[0])
	}
	return ofWorker, project, fileOf(models.Repo{Checkout: project})
}

// chosenProfile returns a worker's choice, or else its project's. A damaged file counts as none.
func (s *Settings) chosenProfile(at Place) models.Profile {
	var c choice
	ofWorker, project, ofProject := s.choiceFiles(at)
	switch {
	case store.ReadJSON(ofWorker, choiceVersion, &c) == nil:
		return models.Profile{Plugin: c.Profile, Why: "you chose it for this worker, until `jig profile auto`"}
	case store.ReadJSON(ofProject, choiceVersion, &c) == nil:
		return models.Profile{Plugin: c.Profile, Why: "you chose it for " + project + ", until `jig profile auto` there"}
	}
	return models.Profile{}
}

// ChooseProfile stores a plugin's name or "none" for a place's worker, or else
// for its repository. "auto" takes the choice back.
func (s *Settings) ChooseProfile(at Place, profile string) error {
	ofWorker, _, ofProject := s.choiceFiles(at)
	file := cmp.Or(ofWorker, ofProject)
	if profile != models.ProfileAuto {
		return store.WriteJSON(file, choice{choiceVersion, profile})
	}
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
