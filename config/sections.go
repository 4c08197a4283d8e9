package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"jig/models"
)

// The sections of the schema.
var (
	policySections     = []string{"rules", "classify", "environments", "protected_paths", "shell", "sandbox"}
	settingSections, _ = fieldsOf(&Config{})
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
	for _, child := range n.children {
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
	for _, n := range doc.root.children {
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
	_, sections := fieldsOf(d.cfg)
	section := sections[name]
	own := map[string]func(*node){"health": d.health, "keys": d.keys, "secrets": d.secrets, "start_checks": d.startChecks, "answers": d.answers, "hosts": d.hostEntries}
	switch {
	case section.user && d.repo:
		d.usersOnly(n)
	case own[name] != nil:
		own[name](n)
	default:
		draft := reflect.New(section.value.Type())
		draft.Elem().Set(section.value)
		if d.fill(n, draft.Interface()) && (name != "memory" || d.fitNotes(n, &draft.Interface().(*Memory).Recall)) {
			section.value.Set(draft.Elem())
			d.applied(name, n)
		} else if name == "github" { // it may have meant to switch cleanup off
			d.cfg.GitHub.AutoCleanupMerged, d.cfg.GitHub.AutoCleanupClosed = false, false
		}
	}
}

// applied notes what follows from a section being in force.
func (d *decoder) applied(name string, n *node) {
	d.cfg.Commits.Checked = d.cfg.Commits.Checked || name == "commits"
	if d.repo {
		d.trustForStart(n)
	}
	if d.repo && has(n, "on_create") {
		d.needsTrust(OnCreateKey, d.cfg.Worktree.OnCreate)
	}
	if d.repo && has(n, "check") {
		d.needsTrust(CheckKey, d.cfg.Land.Check)
	}
	if d.repo && has(n, "copy") {
		d.needsTrust(CopyKey, strings.Join(d.cfg.Worktree.Copy, " "))
	}
	// An issue's text becomes an agent's orders, so this is as good as a command.
	if d.repo && has(n, "auto_spawn_labels") {
		d.needsTrust(AutoSpawnKey, fmt.Sprintf("start an agent on each planned issue with the labels %q", d.cfg.Issues.AutoSpawnLabels))
	}
}

// reset puts a section that is set twice back to its defaults. Either copy may
// have switched off cleanup or a store of secrets, so those stay off.
func (c *Config) reset(section string) {
	safe := defaults()
	safe.GitHub, safe.Secrets.Disabled = GitHub{}, Backends()
	_, from := fieldsOf(&safe)
	_, to := fieldsOf(c)
	to[section].value.Set(from[section].value)
}

func (d *decoder) usersOnly(n *node) {
	message := "is not for a repository to set; move it to your own " + UserTOML
	if resemblesPolicy(n) {
		d.fault(n, "%s", message)
	} else {
		d.ignore(n, message)
	}
}

// needsTrust replaces what the repository's files have asked to run under a key.
func (d *decoder) needsTrust(key, text string) {
	d.cfg.Programs = slices.DeleteFunc(d.cfg.Programs, func(p models.Program) bool { return p.Key == key })
	if text != "" {
		d.cfg.Programs = append(d.cfg.Programs, models.Program{File: d.file, Key: key, Text: text})
	}
}

// revision refuses what git would take for an option.
func (d *decoder) revision(n *node) string {
	if strings.HasPrefix(d.text(n), "-") {
		d.fault(n, "starts with a dash; name a branch or commit")
	}
	return n.text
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
