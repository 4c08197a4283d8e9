package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jig/models"
)

const maxProfiles = 50

// profileSections are read before all others, which the profile's defaults go under.
var profileSections = []string{"profile", "profiles"}

// profiles is what the user's files say of which plugin holds where.
type profiles struct {
	// fixed is the value of profile, if it has one.
	fixed   string
	fixedAt Problem
	entries []profileEntry
	listed  bool
}

type profileEntry struct {
	plugin           string
	folders, remotes []string
	at               Problem
}

func (d *decoder) at(n *node) Problem {
	return Problem{File: d.file, Line: n.line, Key: d.keyOf(n)}
}

// profiles reads the two sections. A fault in them could cost a company its
// repositories, so it breaks the policy.
func (d *decoder) profiles(doc *document, to *profiles) {
	if doc == nil {
		return
	}
	d.policy = true
	for _, n := range doc.root.children {
		switch {
		case same(n.key, "profile"):
			to.fixed, to.fixedAt = d.lower(n), d.at(n)
		case same(n.key, "profiles"):
			to.listed = true
			d.entries(n, func(entry *node) { to.entries = append(to.entries, d.profileEntry(entry)) })
			if len(n.children) > maxProfiles {
				d.fault(n, "has %d entries; keep at most %d", len(n.children), maxProfiles)
			}
		}
	}
}

func (d *decoder) profileEntry(entry *node) profileEntry {
	e := profileEntry{at: d.at(entry)}
	d.fields(entry, []string{"plugin", "when"}, func(key string, value *node) {
		if key == "plugin" {
			e.plugin = d.lower(value)
			return
		}
		ok := d.table(value, []string{"folders", "remotes"}, func(key string, list *node) {
			if key == "folders" {
				e.folders = d.globs(list, "start it with / or ~/", func(glob string) bool { return filepath.IsAbs(glob) || strings.HasPrefix(glob, "~/") })
			} else {
				e.remotes = d.globs(list, `write host:owner/repo, as in "github.com:acme/*"`, func(glob string) bool {
					return strings.Contains(glob, ":") && !strings.Contains(glob, "://") && !strings.Contains(glob, "@")
				})
			}
		})
		if ok && len(e.folders)+len(e.remotes) == 0 {
			d.fault(value, "matches nothing; add folders or remotes")
		}
	})
	d.require(entry, "plugin", "when")
	return e
}

func (d *decoder) globs(list *node, fix string, good func(string) bool) (globs []string) {
	d.words(list, func(glob string, item *node) {
		if !good(glob) {
			d.fault(item, "has a glob that can never match; %s", fix) // an address can hold a password
		}
		globs = append(globs, glob)
	})
	if len(globs) > maxProfiles {
		d.fault(list, "has %d globs; keep at most %d", len(globs), maxProfiles)
	}
	return globs
}

// chooseProfile settles which plugin is active. A name that none has activates nothing.
func (c *Config) chooseProfile(src Sources, p profiles) {
	installed := func(name string) bool {
		return name == models.ProfileNone || slices.ContainsFunc(src.Plugins, func(i Installed) bool { return i.Name == name })
	}
	check := func(name string, at Problem) {
		if name != "" && !installed(name) {
			at.Message = "names the plugin " + strconv.Quote(shorten(name)) + ", which is not installed; add it with `jig plugin add`, or correct the name"
			c.Problems = append(c.Problems, at)
		}
	}
	if p.fixed == models.ProfileAuto {
		p.fixed = ""
	}
	check(p.fixed, p.fixedAt)
	for _, e := range p.entries {
		check(e.plugin, e.at)
	}
	switch {
	case src.Chosen.Plugin != "":
		c.Profile = src.Chosen
	case p.fixed != "":
		c.Profile = models.Profile{Plugin: p.fixed, Why: "profile is set at " + Origin{p.fixedAt.File, p.fixedAt.Line}.String()}
	case p.listed:
		c.Profile = p.match(src)
	default:
		c.Profile = c.sole(src)
	}
	if name := c.Profile.Plugin; name == models.ProfileNone {
		c.Profile.Plugin = ""
	} else if name != "" && !installed(name) {
		c.Profile = models.Profile{Why: c.Profile.Why + ", but the plugin " + shorten(name) + " is not installed"}
	}
}

// sole passes over folders that nobody approved, so that a stray one cannot
// switch the company off.
func (c *Config) sole(src Sources) models.Profile {
	plugins := slices.DeleteFunc(slices.Clone(src.Plugins), func(p Installed) bool { return !p.Approved })
	if len(plugins) == 0 {
		plugins = src.Plugins
	}
	switch len(plugins) {
	case 0:
		return models.Profile{}
	case 1:
		return models.Profile{Plugin: plugins[0].Name, Why: "it is the only company, and your config has no profiles"}
	}
	c.Problems = append(c.Problems, Problem{
		File: filepath.Join(src.UserDir, UserTOML), Key: "profiles",
		Message: "is missing, so none of your plugins is active; say where each holds, as `jig docs profiles` shows",
	})
	return models.Profile{Why: "there are several plugins, and your config has no profiles"}
}

func (p profiles) match(src Sources) models.Profile {
	folder, remote, looked := cmp.Or(src.Checkout, src.Folder), "", src.Remote == nil
	for _, e := range p.entries {
		found := func(what, glob string) models.Profile {
			return models.Profile{Plugin: e.plugin, Why: what + " matches " + glob + " at " + Origin{e.at.File, e.at.Line}.String()}
		}
		for _, glob := range e.folders {
			if folder != "" && matchFolder(glob, folder) {
				return found("the folder "+folder, glob)
			}
		}
		for _, glob := range e.remotes {
			if !looked {
				remote, looked = src.Remote(), true
			}
			if remote != "" && match(strings.TrimSuffix(strings.ToLower(glob), ".git"), strings.ToLower(remote), true) {
				profile := found("origin, "+remote+",", glob)
				profile.ByRemote = true
				return profile
			}
		}
	}
	// A company does not stop holding for a worker because its repository was moved.
	if src.Former != nil {
		if former := src.Former(); former != "" && former != folder {
			return p.match(Sources{Checkout: former})
		}
	}
	return models.Profile{Why: "no entry in profiles matches this folder or its origin"}
}

// matchFolder also follows the links in the glob's literal start, since folder is a real path.
func matchFolder(glob, folder string) bool {
	if strings.HasPrefix(glob, "~/") {
		home, _ := os.UserHomeDir()
		glob = home + glob[1:]
	}
	if glob = filepath.Clean(glob); match(glob, folder, false) {
		return true
	}
	start := glob
	if star := strings.IndexByte(glob, '*'); star >= 0 {
		start = filepath.Dir(glob[:star+1])
	}
	resolved, err := filepath.EvalSymlinks(start)
	return err == nil && resolved != start && match(resolved+glob[len(start):], folder, false)
}

// match matches a whole text. ** is any run of characters, and /** also none at
// all. * stops at a slash, unless wide is set.
func match(glob, text string, wide bool) bool {
	// reached[i] says whether the glob so far can end before text[i].
	reached := make([]bool, len(text)+1)
	reached[0] = true
	for glob != "" {
		switch {
		case glob == "/**" || strings.HasPrefix(glob, "/**/"):
			for i, below := 0, false; i < len(text); i++ {
				below = below || reached[i] && text[i] == '/'
				reached[i+1] = reached[i+1] || below
			}
			glob = glob[3:]
		case glob[0] == '*':
			rest := strings.TrimLeft(glob, "*")
			for i := range len(text) {
				reached[i+1] = reached[i+1] || reached[i] && (wide || len(glob)-len(rest) > 1 || text[i] != '/')
			}
			glob = rest
		default:
			for i := len(text); i > 0; i-- {
				reached[i] = reached[i-1] && text[i-1] == glob[0]
			}
			if reached[0], glob = false, glob[1:]; !slices.Contains(reached, true) {
				return false
			}
		}
	}
	return reached[len(text)]
}
