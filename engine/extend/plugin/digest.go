package plugin

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

const digestVersion = 2

// digest is a cache of the plugins' states, which take hashing their programs to
// learn. It holds while every file that those rest on keeps its stamp.
type digest struct {
	Stamps  map[string]fspath.Stamp
	Plugins []config.Installed
}

// Installed returns what config.Load needs of the plugins. Every hook calls it,
// so it hashes their programs only if a file has changed. With save, it then updates the cache.
func (s Store) Installed(save bool) []config.Installed {
	names := s.Names()
	if names == nil {
		return nil
	}
	file := filepath.Join(s.Dirs.State, "plugins", "digest")
	if d := store.ReadCache[digest](file, digestVersion); d != nil && s.restore(d, names) {
		return d.Plugins
	}
	began, d := time.Now(), digest{Stamps: map[string]fspath.Stamp{}}
	self, _ := os.Executable() // another jig may read a manifest differently
	watched := []string{self}
	for _, name := range names {
		p := s.Open(context.Background(), name)
		d.Plugins = append(d.Plugins, config.Installed{
			Name: name, File: p.Manifest.File, State: p.State, Approved: p.was != nil,
			Problem: append(p.Problems, config.Problem{})[0], Manifests: manifests(p.Manifest, p.was),
		})
		watched = append(append(watched, p.Manifest.File, s.approvedCopy(name)), p.files()...)
	}
	for _, path := range watched {
		d.Stamps[path], _ = fspath.StampOf(path)
		save = save && d.Stamps[path].SettledBy(began)
	}
	if save {
		store.WriteCache(file, digestVersion, d)
	}
	return d.Plugins
}

// restore reads the manifests of a digest's plugins, and reports whether it still
// holds. It looks at the stamps last, so that they vouch for what was read.
func (s Store) restore(d *digest, names []string) bool {
	if !slices.EqualFunc(d.Plugins, names, func(p config.Installed, name string) bool { return p.Name == name }) {
		return false
	}
	for i, name := range names {
		m := config.ReadManifest(filepath.Join(s.plugins(), name, config.ManifestFile))
		if d.Plugins[i].Manifests = manifests(m, s.approvedManifest(name, m)); m.File != d.Plugins[i].File {
			return false
		}
	}
	for path, was := range d.Stamps {
		if now, _ := fspath.StampOf(path); now != was {
			return false
		}
	}
	return true
}

func manifests(now, approved *config.Manifest) []*config.Manifest {
	if approved == nil || approved == now {
		return []*config.Manifest{now}
	}
	return []*config.Manifest{now, approved}
}

// files lists what the approved fingerprint covers.
func (p *Plugin) files() (paths []string) {
	for _, mark := range p.approved.Tools {
		paths = append(paths, mark.Program.Path)
		for _, file := range mark.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
