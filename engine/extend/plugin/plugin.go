// Package plugin installs companies' plugins and runs their programs. A program
// runs only while its manifest, and every program in it, is as a person approved
// it. A plugin in any other state still tightens policy, with what was approved
// as well as with what it says now.
package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/extend/program"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

// Store is the installed plugins. Its folders are all guarded from agents.
type Store struct{ Dirs store.Dirs }

func (s Store) plugins() string { return filepath.Join(s.Dirs.Config, config.PluginsDir) }

func (s Store) approvedCopy(name string) string {
	return filepath.Join(string(s.Dirs.PluginApprovals(name)), config.ManifestFile)
}

// Names lists the plugins, and those that were approved and have since gone.
func (s Store) Names() (names []string) {
	for _, dir := range []string{s.plugins(), string(s.Dirs.PluginApprovals(""))} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); name[0] != '.' && !entry.Type().IsRegular() {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Plugin is one plugin as it is on disk at one moment.
type Plugin struct {
	Name, Folder string
	Manifest     *config.Manifest
	State        models.PluginState
	// Problems is empty only if it is ready.
	Problems []config.Problem

	// was is the approved manifest, or nil.
	was      *config.Manifest
	approved program.Fingerprint
	resolved program.Resolved
}

// Open reads a plugin, and compares it with what was approved. It runs nothing.
func (s Store) Open(ctx context.Context, name string) *Plugin {
	folder := filepath.Join(s.plugins(), name)
	approved, _ := program.Approved(s.Dirs.PluginApprovals(name), folder, folder) // one that is damaged approves nothing
	p := read(ctx, name, folder, approved)
	p.was = s.approvedManifest(name, p.Manifest)
	changes := approved.Changes(p.resolved.Fingerprint)
	switch {
	case p.State == models.PluginBroken && p.was != nil && p.Manifest.Text == nil:
		p.Problems[0].Message = "is gone or cannot be read, and what was approved still tightens; add the plugin again, or run `jig plugin remove " + name + "`"
	case p.State == models.PluginBroken:
	case p.was == nil || approved.V == 0:
		p.hold(models.PluginUnapproved, "is not approved")
	case p.was != p.Manifest:
		p.hold(models.PluginChanged, "has changed since it was approved (its manifest differs)")
	case changes != nil:
		p.hold(models.PluginChanged, "has changed since it was approved ("+strings.TrimPrefix(changes[0], "tool ")+")")
	default:
		p.State = models.PluginReady
	}
	return p
}

// approvedManifest returns the manifest as it was approved, or nil. If its text
// is unchanged, it returns the pointer now, so callers can compare with ==.
func (s Store) approvedManifest(name string, now *config.Manifest) *config.Manifest {
	text, err := os.ReadFile(s.approvedCopy(name))
	switch {
	case err != nil:
		return nil
	case bytes.Equal(text, now.Text):
		return now
	}
	return config.ParseManifest(now.File, text)
}

func (p *Plugin) hold(state models.PluginState, why string) {
	p.State, p.Problems = state, []config.Problem{{
		File:    p.Manifest.File,
		Message: fmt.Sprintf("the plugin %s %s, so it runs nothing and only tightens; read and approve it with `jig plugin add %[1]s`", p.Name, why),
	}}
}

// read returns the plugin in a folder, as broken or else unapproved.
func read(ctx context.Context, name, folder string, pinned program.Fingerprint) *Plugin {
	m := config.ReadManifest(filepath.Join(folder, config.ManifestFile))
	p := &Plugin{Name: name, Folder: folder, Manifest: m, State: models.PluginUnapproved, Problems: m.Problems, approved: pinned}
	if err := config.CheckPluginName(name); err != nil {
		p.Problems = append(p.Problems, config.Problem{File: folder, Message: err.Error()})
	} else if m.Name != "" && m.Name != name {
		p.Problems = append(p.Problems, config.Problem{File: m.File, Key: "name", Message: "is not the name of its folder, " + name + "; make them the same"})
	}
	if p.Problems == nil {
		p.Problems = check(m)
	}
	if p.Problems != nil {
		p.State = models.PluginBroken
		return p
	}
	env := append(proc.BaseEnv(), "JIG_PLUGIN_DIR="+folder)
	// A cancelled look finds changes, and so runs nothing.
	p.resolved, _ = program.Set{Folder: folder, Dir: folder, Env: env, Tools: definitions(m)}.Resolve(ctx, pinned)
	return p
}

// The sections that hold programs. A program is named by its section and key.
const (
	inTools      = "tools."
	inPreviews   = "previews."
	inGates      = "gates."
	inWatches    = "watches."
	inSignIns    = "sign_ins."
	inTransports = "transports."
	inSecrets    = "secrets.commands."
)

// programs lists all that a manifest can run, each by its whole name.
func programs(m *config.Manifest) (all []config.Program) {
	add := func(section string, p config.Program) {
		if p.Name = section + p.Name; p.Command != nil {
			all = append(all, p)
		}
	}
	for _, t := range m.Tools {
		add(inTools, t.Program)
		t.Command = t.Preview
		add(inPreviews, t.Program)
	}
	for _, g := range m.Gates {
		add(inGates, g.Program)
	}
	for _, w := range m.Watches {
		add(inWatches, w.Program)
	}
	for _, p := range m.SignIns {
		add(inSignIns, p)
	}
	for _, p := range m.Transports {
		add(inTransports, p)
	}
	for _, c := range m.Secrets.Commands {
		add(inSecrets, config.Program{Name: c.Name, Command: c.Argv})
	}
	return all
}

func definitions(m *config.Manifest) (all []program.Definition) {
	for _, p := range programs(m) {
		all = append(all, program.Definition{Name: p.Name, Command: p.Command, Timeout: p.Timeout})
	}
	return all
}

// Ready returns a plugin that may run, or else why it may not.
func (s Store) Ready(ctx context.Context, name string) (*Plugin, error) {
	if name == "" {
		return nil, errors.New("no company's plugin is active here; `jig profile` says why")
	}
	p := s.Open(ctx, name)
	if p.State != models.PluginReady {
		return nil, errors.Join(ctx.Err(), errors.New(p.Problems[0].String()))
	}
	return p, nil
}
