package extend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jig/config"
	"jig/engine/extend/plugin"
	"jig/engine/guard/admission"
	"jig/engine/guard/secret"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// Plugins installs companies' plugins, chooses the active one, and runs its gates, tools and watches.
type Plugins struct {
	Dirs      store.Dirs
	Store     plugin.Store
	Repos     *work.Repos
	Settings  *work.Settings
	Workers   *work.Workers
	Secrets   *secret.References
	Admission admission.Controller

	once   sync.Once
	runner *plugin.Runner
	kinds  pluginKinds
}

// List lists the installed plugins. It only reads, and is never nil.
func (ps *Plugins) List(ctx context.Context) []models.Plugin {
	cfg, list := ps.Settings.Here(), []models.Plugin{}
	for _, name := range ps.Store.Names() {
		listing := ps.Store.Open(ctx, name).Listing(cfg.Answers[name])
		listing.Active = name == cfg.Profile.Plugin
		list = append(list, listing)
	}
	return list
}

// Fetch copies or clones a plugin and checks it. Only a person gets the offer.
func (ps *Plugins) Fetch(ctx context.Context, source string) (*plugin.Offer, error) {
	if err := person.Only(ps.Dirs); err != nil {
		return nil, err
	}
	return ps.Store.Fetch(ctx, source, ps.Repos.Cwd)
}

// Check reads the plugin in a folder as Fetch would, and changes nothing.
func (ps *Plugins) Check(ctx context.Context, folder string) (models.Plugin, error) {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(ps.Repos.Cwd, folder)
	}
	if filepath.Base(folder) == config.ManifestFile {
		folder = filepath.Dir(folder)
	}
	return plugin.Check(ctx, folder)
}

// Remove deletes an installed plugin, and with it all that it tightens.
func (ps *Plugins) Remove(name string) error {
	if err := person.Only(ps.Dirs); err != nil {
		return err
	}
	return ps.Store.Remove(name)
}

// profilePlace is the named worker's place, or else the one where jig was started.
func (ps *Plugins) profilePlace(workerName string) (work.Place, error) {
	if workerName == "" {
		return ps.Settings.PlaceOf(ps.Repos.Here().Checkout), nil
	}
	w, err := ps.Workers.Find(workerName, work.AnyRepository)
	return work.Place{Checkout: w.Repo.Checkout, Root: w.Worktree, Worker: worker.FolderOf(ps.Dirs, w.ID)}, err
}

// Profile says which company holds for a worker, or with no name, here.
func (ps *Plugins) Profile(workerName string) (models.Profile, error) {
	at, err := ps.profilePlace(workerName)
	profile := ps.Settings.At(at).Profile
	profile.Why = cmp.Or(profile.Why, "no plugin is installed")
	return profile, err
}

// SetProfile chooses a plugin, none or auto for a worker: the named one, or the
// one whose worktree this is. With no worker, it is for the repository.
func (ps *Plugins) SetProfile(workerName, profile string) error {
	at, err := ps.profilePlace(workerName)
	if err := cmp.Or(person.Only(ps.Dirs), err); err != nil {
		return err
	}
	if at.Checkout == "" {
		return errors.New("a profile is set for a repository or a worker; cd into one, or use --worker")
	}
	if err := ps.Dirs.Register(ps.Repos.Here()); err != nil {
		return err
	}
	profile = strings.ToLower(profile)
	if names := append(ps.Store.Names(), models.ProfileNone, models.ProfileAuto); !slices.Contains(names, profile) {
		return fmt.Errorf("there is no plugin %.60q; use one of %s", profile, strings.Join(names, ", "))
	}
	return ps.Settings.ChooseProfile(at, profile)
}
