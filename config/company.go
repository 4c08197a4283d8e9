package config

import (
	"errors"
	"slices"
	"strings"

	"jig/models"
)

// Installed is a plugin, as far as Load needs to know it.
type Installed struct {
	Name, File string
	State      models.PluginState
	// Approved is set if any version of it has been.
	Approved bool
	// Problem is why it is not ready.
	Problem Problem
	// Manifests holds its manifest and, if that differs, the one that was approved.
	Manifests []*Manifest `json:"-"`
}

// CheckPluginName returns a predicate as an error, unless a plugin can have the name.
func CheckPluginName(name string) error {
	if !plainName(name, "-_") || len(name) > 40 || name != strings.ToLower(name) || name[0] == '-' || name == models.ProfileAuto || name == models.ProfileNone {
		return errors.New("is not a plugin's name; use at most 40 small letters, digits, dashes and underscores, and not auto or none")
	}
	return nil
}

// addPlugins adds what holds of each plugin here. user holds the user's files,
// which have yet to be applied.
func (c *Config) addPlugins(plugins []Installed, user []*document) {
	for _, p := range plugins {
		if p.State != models.PluginReady {
			c.Problems = append(c.Problems, p.Problem)
		}
		for i, m := range p.Manifests {
			switch {
			case p.Name != c.Profile.Plugin:
			case p.State == models.PluginReady:
				c.activate(m, user)
			default:
				c.tightenBy(m, p.Approved && i == len(p.Manifests)-1)
			}
			company := &c.Policy.Company
			company.Secret, company.Guarded = append(company.Secret, m.Layer.Secret...), append(company.Guarded, m.Layer.Guarded...)
			c.MaskFields = append(c.MaskFields, m.MaskFields...)
		}
		if p.Name == c.Profile.Plugin && p.State == models.PluginBroken && c.Policy.Broken == nil {
			c.Policy.Broken = &p.Problem
		}
	}
}

func (c *Config) activate(m *Manifest, user []*document) {
	layer := m.Layer
	layer.Secret, layer.Guarded = c.Policy.Company.Secret, c.Policy.Company.Guarded
	c.Policy.Company, c.Policy.Tools, c.Policy.Gates = layer, slices.Clone(m.Tools), m.Gates
	for _, w := range m.Watches {
		w.Name = WatchPrefix + w.Name
		c.Policy.Tools = append(c.Policy.Tools, Tool{Program: w.Program, Environment: w.Environment, Effect: models.Read})
	}
	c.Instructions, c.companySecrets = m.Instructions, &m.Secrets
	if m.defaults != nil {
		(&decoder{cfg: c, file: m.File, layer: &c.Policy.Company}).defaults(m.defaults, user)
	}
}

// tightenBy gives a plugin that is not ready the standing of a repository. The
// settings in an approved manifest stay, or upgrading an interpreter could move
// the tickets or the worktrees.
func (c *Config) tightenBy(m *Manifest, approved bool) {
	repo := &c.Policy.Repo
	c.Policy.Gates = append(c.Policy.Gates, m.Gates...)
	repo.Environments, repo.Classify = append(repo.Environments, m.Layer.Environments...), append(repo.Classify, m.Layer.Classify...)
	repo.Rules = append(repo.Rules, slices.DeleteFunc(slices.Clone(m.Layer.Rules), func(r Rule) bool { return r.Decision == models.Allow })...)
	if m.Layer.AskUnknown != nil {
		repo.AskUnknown = m.Layer.AskUnknown
	}
	if m.defaults == nil {
		return
	}
	problems, broken := c.Problems, c.Policy.Broken
	if has(m.defaults, "sandbox") {
		(&decoder{cfg: c, file: m.File, repo: true}).sandbox(child(m.defaults, "sandbox"))
	}
	if approved {
		d := decoder{cfg: c, file: m.File, layer: repo}
		d.fields(m.defaults, companySections(), func(name string, n *node) {
			if name != "sandbox" {
				d.settingSection(name, n)
			}
		})
		c.Worktree.OnCreate = "" // it may start one of the plugin's files
	}
	c.Problems, c.Policy.Broken = problems, broken
}

// companySections are those for which a company can give defaults.
func companySections() []string {
	return slices.DeleteFunc(append(slices.Clone(settingSections), "sandbox"), func(name string) bool {
		return name == "secrets" || name == "start_checks" || name == "answers" || name == "keys" || name == "hosts"
	})
}

// defaults applies a company's sections, over which the user's then go key by key.
func (d *decoder) defaults(table *node, user []*document) {
	d.table(table, companySections(), func(name string, n *node) {
		if name != "sandbox" {
			d.settingSection(name, n)
		} else if i := slices.IndexFunc(user, func(doc *document) bool { return doc != nil && has(doc.root, name) }); i >= 0 {
			// Read one after the other, the two would add up as a repository's does.
			child(user[i].root, name).inherit(n)
		} else {
			d.sandbox(n)
		}
	})
}

// inherit gives a table the keys that it lacks, at any depth.
func (n *node) inherit(from *node) {
	if n.shape != aTable || from.shape != aTable {
		return
	}
	for _, theirs := range from.children {
		if has(n, theirs.key) {
			child(n, theirs.key).inherit(theirs)
		} else {
			n.children = append(n.children, theirs)
		}
	}
}

// answers reads the user's answers to each plugin's questions.
func (d *decoder) answers(section *node) {
	d.cfg.Answers = map[string]map[string]string{}
	d.named(section, func(n *node) { d.cfg.Answers[n.key] = d.texts(n, d.word) })
}
