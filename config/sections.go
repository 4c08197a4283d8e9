package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/models"
)

// The sections of the schema.
var (
	policySections  = []string{"rules", "classify", "environments", "protected_paths", "shell", "sandbox"}
	settingSections = []string{"worktree", "spawn", "health", "approvals", "ui", "keys", "records", "checkpoints", "daemon", "commits", "github", "issues", "notify", "spill", "memory", "secrets", "start_checks", "tools", "answers"}
)

// sectionOf returns the schema's spelling of a section's name, if it has one.
func sectionOf(key string) string {
	for _, names := range [][]string{policySections, settingSections, profileSections} {
		if i := slices.IndexFunc(names, func(name string) bool { return same(key, name) }); i >= 0 {
			return names[i]
		}
	}
	return ""
}

// resemblesPolicy reports whether a value that could not be used may have been
// meant as policy: misspelt, under the wrong header, or in another tool's words.
func resemblesPolicy(n *node) bool {
	if n.harmless {
		return false
	}
	if _, slip := nearest(n.key, policySections); slip {
		return true
	}
	switch fold(n.key) {
	case "decision", "tool", "effect", "targets", "secret", "guarded", "unknown",
		"deny", "ask", "policy", "permissions", "gate", "production", "profile", "profiles", "when":
		return true
	}
	for child := range n.children() {
		if resemblesPolicy(child) {
			return true
		}
	}
	return false
}

// sections reads a whole file. seen holds the sections that are already set.
func (d *decoder) sections(doc *document, seen map[string]Origin) {
	if doc == nil {
		return
	}
	for n := range doc.root.children() {
		name := sectionOf(n.key)
		profile := slices.Contains(profileSections, name)
		d.policy = slices.Contains(policySections, name) || profile && !d.repo
		first, repeated := seen[name]
		switch {
		case n.key == "$schema":
			continue
		case name == "":
			d.unknown(n, slices.Concat(policySections, settingSections, profileSections))
			continue
		case repeated:
			d.fault(n, "is also set at %s; keep the section in one place", first)
		}
		seen[name] = d.origin(n)
		switch {
		case profile && d.repo:
			d.ignore(n, "is not for a repository to set; move it to your own "+UserTOML)
		case profile:
		case d.policy:
			d.policySection(name, n)
		case repeated && !d.repo:
			d.cfg.reset(name)
		case !repeated && doc.err == nil:
			d.settingSection(name, n)
		}
	}
}

// settingSection applies a section only if all of it is good.
func (d *decoder) settingSection(name string, n *node) {
	if d.repo && slices.Contains([]string{"approvals", "ui", "records", "checkpoints", "daemon", "notify", "spill", "secrets", "start_checks", "answers"}, name) {
		d.usersOnly(n)
		return
	}
	switch name {
	case "worktree":
		d.worktree(n)
	case "spawn":
		settle(d, n, &d.cfg.Spawn, []string{"agent", "mux", "max_concurrent_workers"}, func(s *Spawn, key string, value *node) {
			switch key {
			case "agent":
				s.Agent = d.text(value)
			case "mux":
				s.Mux = d.text(value)
			default:
				s.MaxConcurrentWorkers = d.number(value, 500)
			}
		})
	case "health":
		d.health(n)
	case "commits":
		d.commits(n)
	case "github":
		d.github(n)
	case "issues":
		d.issues(n)
	case "notify":
		d.notify(n)
	case "daemon":
		settle(d, n, &d.cfg.Daemon, []string{"interval_seconds"}, func(daemon *Daemon, _ string, value *node) {
			daemon.IntervalSeconds = d.number(value, 3600)
		})
	case "approvals":
		settle(d, n, &d.cfg.Approvals, []string{"wait_seconds", "open_in_browser"}, func(a *Approvals, key string, value *node) {
			if key == "wait_seconds" {
				a.WaitSeconds = d.number(value, 23*3600)
			} else {
				a.OpenInBrowser = d.oneOf(value, "on-key", "always")
			}
		})
	case "ui":
		settle(d, n, &d.cfg.UI, []string{"theme"}, func(ui *UI, _ string, value *node) {
			ui.Theme = d.oneOf(value, "system", "light", "dark")
		})
	case "keys":
		d.keys(n)
	case "memory":
		d.memory(n)
	case "secrets":
		d.secrets(n)
	case "start_checks":
		d.startChecks(n)
	case "tools":
		d.tools(n)
	case "answers":
		d.answers(n)
	case "checkpoints":
		d.checkpoints(n)
	case "spill":
		settle(d, n, &d.cfg.Spill, []string{"retention_days"}, func(s *Spill, _ string, value *node) {
			s.RetentionDays = d.number(value, 3650)
		})
	case "records":
		settle(d, n, &d.cfg.Records, []string{"retention_days"}, func(r *Records, _ string, value *node) {
			r.RetentionDays = d.number(value, 3650)
		})
	}
}

// settle reads a table into a copy of section, and keeps it if all was well.
func settle[T any](d *decoder, n *node, section *T, keys []string, set func(*T, string, *node)) bool {
	draft := *section
	ok := d.table(n, keys, func(key string, value *node) { set(&draft, key, value) })
	if ok {
		*section = draft
	}
	return ok
}

// reset puts a section back to its defaults.
func (c *Config) reset(section string) {
	defaults := defaults()
	switch section {
	case "worktree":
		c.Worktree = defaults.Worktree
	case "spawn":
		c.Spawn = defaults.Spawn
	case "health":
		c.Health = defaults.Health
	case "approvals":
		c.Approvals = defaults.Approvals
	case "ui":
		c.UI = defaults.UI
	case "keys":
		c.Keys = nil
	case "records":
		c.Records = defaults.Records
	case "checkpoints":
		c.Checkpoints = defaults.Checkpoints
	case "spill":
		c.Spill = defaults.Spill
	case "memory":
		c.Memory = defaults.Memory
	case "daemon":
		c.Daemon = defaults.Daemon
	case "commits":
		c.Commits = defaults.Commits
	case "github":
		c.GitHub = GitHub{} // with no cleanup, which either copy may have switched off
	case "issues":
		c.Issues = defaults.Issues
	case "notify":
		c.Notify = defaults.Notify
	case "secrets":
		c.Secrets = Secrets{Disabled: Backends()} // either copy may have switched one off
	case "start_checks":
		c.StartChecks = nil
	case "tools":
		c.Tools = defaults.Tools
	case "answers":
		c.Answers = nil
	}
}

func (d *decoder) usersOnly(n *node) {
	message := "is not for a repository to set; move it to your own " + UserTOML
	if resemblesPolicy(n) {
		d.fault(n, "%s", message)
	} else {
		d.ignore(n, message)
	}
}

func (d *decoder) checkpoints(n *node) {
	settle(d, n, &d.cfg.Checkpoints, []string{"max_mb", "total_mb"}, func(c *Checkpoints, key string, value *node) {
		if key == "max_mb" {
			c.MaxMB = d.number(value, 10_000)
		} else {
			c.TotalMB = d.number(value, 10_000_000)
		}
	})
}

func (d *decoder) worktree(n *node) {
	keys := []string{"dir", "base", "copy", "on_create"}
	ok := settle(d, n, &d.cfg.Worktree, keys, func(w *Worktree, key string, value *node) {
		switch {
		case key == "dir" && d.repo:
			d.usersOnly(value)
		case key == "dir":
			w.Dir = d.folder(value)
		case key == "base":
			// git would take it for an option.
			if w.Base = d.text(value); strings.HasPrefix(w.Base, "-") {
				d.fault(value, "starts with a dash; name a branch or commit")
			}
		case key == "copy":
			w.Copy = d.copies(value)
		default:
			w.OnCreate = d.text(value)
		}
	})
	if ok && d.repo && has(n, "on_create") {
		d.needsTrust(OnCreateKey, d.cfg.Worktree.OnCreate)
	}
	if ok && d.repo && has(n, "copy") {
		d.needsTrust(CopyKey, strings.Join(d.cfg.Worktree.Copy, " "))
	}
}

// needsTrust replaces what the repository's files have asked to run under a key.
func (d *decoder) needsTrust(key, text string) {
	var programs []models.Program
	for _, p := range d.cfg.Programs {
		if p.Key != key {
			programs = append(programs, p)
		}
	}
	if text != "" {
		programs = append(programs, models.Program{File: d.file, Key: key, Text: text})
	}
	d.cfg.Programs = programs
}

func (d *decoder) folder(n *node) string {
	path := d.text(n)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		d.fault(n, "is a relative path; start it with / or ~/")
	}
	return filepath.Clean(path)
}

func (d *decoder) copies(list *node) (paths []string) {
	d.words(list, func(path string, item *node) {
		steps := strings.Split(path, "/")
		if !filepath.IsLocal(path) || path[0] == '~' || filepath.Clean(path) == "." ||
			slices.Contains(steps, "..") || slices.Contains(steps, ".git") {
			d.fault(item, "has %q; name files inside the checkout, relative to it and outside .git", shorten(path))
		}
		paths = append(paths, path)
	})
	return paths
}
