package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"jig/config"
	"jig/engine/extend/plugin"
	"jig/engine/guard/hook"
	"jig/engine/work/worker"
	"jig/models"
)

func (e *Engine) plugins() plugin.Store { return plugin.Store{Dirs: e.dirs} }

// Plugins lists the installed plugins. It only reads, and is never nil.
func (e *Engine) Plugins(ctx context.Context) []models.Plugin {
	cfg, list := e.Config(), []models.Plugin{}
	for _, name := range e.plugins().Names() {
		listing := e.plugins().Open(ctx, name).Listing(cfg.Answers[name])
		listing.Active = name == cfg.Profile.Plugin
		list = append(list, listing)
	}
	return list
}

// PluginOffer is a plugin that waits for a person's approval.
type PluginOffer = plugin.Offer

// FetchPlugin copies or clones a plugin and checks it. Only a person gets the offer.
func (e *Engine) FetchPlugin(ctx context.Context, source string) (*PluginOffer, error) {
	if err := e.PersonOnly(); err != nil {
		return nil, err
	}
	return e.plugins().Fetch(ctx, source, e.cwd)
}

// CheckPlugin reads the plugin in a folder as FetchPlugin would, and changes nothing.
func (e *Engine) CheckPlugin(ctx context.Context, folder string) (models.Plugin, error) {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(e.cwd, folder)
	}
	if filepath.Base(folder) == config.ManifestFile {
		folder = filepath.Dir(folder)
	}
	return plugin.Check(ctx, folder)
}

// RemovePlugin deletes an installed plugin, and with it all that it tightens.
func (e *Engine) RemovePlugin(name string) error {
	if err := e.PersonOnly(); err != nil {
		return err
	}
	return e.plugins().Remove(name)
}

// profilePlace is the named worker's place, or else the one where jig was started.
func (e *Engine) profilePlace(workerName string) (hook.Place, error) {
	if workerName == "" {
		return e.placeOf(e.Here().Checkout), nil
	}
	w, err := e.Find(workerName, AnyRepository)
	return hook.Place{Checkout: w.Repo.Checkout, Root: w.Worktree, Worker: worker.FolderOf(e.dirs, w.ID)}, err
}

// Profile says which company holds for a worker, or with no name, here.
func (e *Engine) Profile(workerName string) (models.Profile, error) {
	at, err := e.profilePlace(workerName)
	profile := e.configAt(at).Profile
	profile.Why = cmp.Or(profile.Why, "no plugin is installed")
	return profile, err
}

// SetProfile chooses a plugin, none or auto for a worker: the named one, or the
// one whose worktree this is. With no worker, it is for the repository.
func (e *Engine) SetProfile(workerName, profile string) error {
	at, err := e.profilePlace(workerName)
	if err := cmp.Or(e.PersonOnly(), err); err != nil {
		return err
	}
	if at.Checkout == "" {
		return errors.New("a profile is set for a repository or a worker; cd into one, or use --worker")
	}
	if err := e.dirs.Register(e.Here()); err != nil {
		return err
	}
	return e.plugins().Choose(e.profileSeat(at), profile)
}

// PluginNames lists the installed plugins without opening them.
func (e *Engine) PluginNames() []string { return e.plugins().Names() }
