package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/assets"
	"jig/engine/extend/program"
	"jig/engine/sys/proc"
	"jig/models"
)

// Locate returns the place of the panel that someone in dir calls folder.
func Locate(folder, dir string) (place models.PanelPlace, err error) {
	if place.Dir, err = filepath.EvalSymlinks(dir); err != nil || !filepath.IsAbs(dir) {
		return place, errors.New("the working directory no longer exists; cd into one that does")
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(place.Dir, folder)
	}
	if filepath.Base(folder) == ManifestName {
		folder = filepath.Dir(folder)
	}
	if place.Folder, err = filepath.EvalSymlinks(folder); err != nil {
		return place, fmt.Errorf("there is no folder %s; name one that holds a %s, or make one with `jig panel new`", folder, ManifestName)
	}
	return place, nil
}

// Find lists the panels directly under parent, to be run in dir. It reads
// their manifests and nothing else.
func Find(parent, dir, from string) (found []models.PanelListing) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		place, err := Locate(filepath.Join(parent, entry.Name()), dir)
		if _, absent := os.Lstat(filepath.Join(place.Folder, ManifestName)); err != nil || absent != nil {
			continue
		}
		listing := models.PanelListing{PanelPlace: place, Title: entry.Name(), State: models.PanelClosed, From: from}
		if m, err := Load(place.Folder); err != nil {
			listing.Problem = err.Error()
		} else {
			listing.Title = m.Title
		}
		found = append(found, listing)
	}
	return found
}

// Declares fails unless a folder holds a panel with the named tool. It quotes
// nothing from a file that is no manifest, so anyone may be told.
func Declares(folder, name string) error {
	m, err := Load(folder)
	if err != nil {
		return fmt.Errorf("%s holds no working panel; `jig panel check %s` says why", folder, proc.Quote(folder))
	}
	if names := m.toolNames(); !slices.Contains(names, name) {
		return fmt.Errorf("%s has no tool %.60q; it has %s", folder, name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	return nil
}

// Inspect says what a panel would run in an environment. It runs nothing.
func Inspect(ctx context.Context, place models.PanelPlace, env []string) (models.Panel, error) {
	m, r, err := resolve(ctx, place, env, program.Fingerprint{})
	return describe(m, r), err
}

func resolve(ctx context.Context, place models.PanelPlace, env []string, pinned program.Fingerprint) (Manifest, program.Resolved, error) {
	m, err := Load(place.Folder)
	if err != nil {
		return m, program.Resolved{}, err
	}
	env = append(proc.Without(env, "JIG_PANEL_DIR", "OFFSIDER_PANEL_DIR"), "JIG_PANEL_DIR="+place.Folder, "OFFSIDER_PANEL_DIR="+place.Folder)
	r, err := program.Set{Folder: place.Folder, Dir: place.Dir, Env: env, Tools: m.Tools}.Resolve(ctx, pinned)
	return m, r, err
}

func describe(m Manifest, r program.Resolved) models.Panel {
	p := models.Panel{PanelPlace: models.PanelPlace{Folder: r.Folder, Dir: r.Dir}, Title: m.Title, Views: m.Views, Fingerprint: r.Sum()}
	for i, mark := range r.Tools {
		t := models.PanelTool{
			Name: mark.Name, Description: m.Descriptions[mark.Name], Command: proc.Line(m.Tools[i].Command),
			Program: mark.Program.String(), Problem: mark.Problem,
		}
		for _, file := range mark.Files {
			t.Files = append(t.Files, file.String())
		}
		p.Tools = append(p.Tools, t)
	}
	return p
}

// WriteExample writes a working panel into a folder that is new or empty.
func WriteExample(folder string) error {
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", folder)
	}
	example, err := fs.Sub(assets.Panel, "panel")
	if err != nil {
		return err
	}
	// These are the user's sources, to commit, so they are not private.
	return fs.WalkDir(example, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(folder, name), 0o755)
		}
		data, _ := fs.ReadFile(example, name) // it is built in
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(name, "tools/") {
			mode = 0o755
		}
		return os.WriteFile(filepath.Join(folder, name), data, mode)
	})
}
