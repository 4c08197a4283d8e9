package config

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"jig/models"
)

// Daemon says how often the engine fetches, asks GitHub and acts.
type Daemon struct{ IntervalSeconds int }

// Health says when a worker counts as stalled, and how often it is nudged.
type Health struct {
	SilenceThresholdSeconds int
	// limits has an entry for each of models.NudgeTypes, in that order.
	limits [models.NudgeTypeCount]limit
}

// limit is a NudgeLimit as far as it has been set.
type limit struct{ most, cooldown *int }

// NudgeLimit says how often one type of nudge is sent. With Max 0 it never is.
type NudgeLimit struct {
	Max      int
	Cooldown time.Duration
}

// Silence is the threshold as a duration.
func (h Health) Silence() time.Duration {
	return time.Duration(h.SilenceThresholdSeconds) * time.Second
}

// Limit returns the limit in force for a type of nudge.
func (h Health) Limit(kind models.NudgeType) NudgeLimit {
	set, l := h.limits[slices.Index(models.NudgeTypes(), kind)], NudgeLimit{Max: 3, Cooldown: h.Silence()}
	if set.most != nil {
		l.Max = *set.most
	}
	if set.cooldown != nil {
		l.Cooldown = time.Duration(*set.cooldown) * time.Second
	}
	return l
}

// Commits holds a repository's Conventional Commits rules. They hold only if Checked.
type Commits struct {
	Checked bool
	// With no Scopes, any scope will do.
	Types, Scopes    []string
	MaxSubjectLength int
}

// GitHub says what is done when a pull request ends.
type GitHub struct {
	AutoCleanupMerged, AutoCleanupClosed bool
	// APIURL, if set, replaces every host's.
	APIURL string
}

// Issues says where issues come from, and which start by themselves.
type Issues struct {
	Provider, Folder, Team, LinearURL string
	// LinearKey is a reference, or empty for the variable LINEAR_API_KEY.
	LinearKey string
	// AutoSpawnLabels is nil when auto-spawn is off, and empty for any issue.
	AutoSpawnLabels []string
}

// Notify says where notifications go.
type Notify struct {
	Desktop bool
	Exec    []string
	// Webhook is an address, or a reference to one.
	Webhook string
	// Events is nil for all.
	Events []string
}

const week = 7 * 24 * 3600

// health lets a file's general limits replace all that earlier files set, and
// then applies its limits by type, wherever in the section they stand.
func (d *decoder) health(n *node) {
	var byType *node
	before, draft := d.faults, d.cfg.Health
	d.table(n, []string{"silence_threshold_seconds", "max", "cooldown_seconds", "nudge"}, func(key string, value *node) {
		switch key {
		case "silence_threshold_seconds":
			draft.SilenceThresholdSeconds = d.number(value, week)
		case "nudge":
			byType = value
		default:
			d.limit(key, value, draft.limits[:])
		}
	})
	if byType != nil {
		var names []string
		for _, kind := range models.NudgeTypes() {
			names = append(names, string(kind))
		}
		d.prefix = n.key
		d.table(byType, names, func(name string, table *node) {
			i := slices.Index(names, name)
			d.table(table, []string{"max", "cooldown_seconds"}, func(key string, value *node) { d.limit(key, value, draft.limits[i:i+1]) })
		})
		d.prefix = ""
	}
	if d.faults == before {
		d.cfg.Health = draft
	}
}

func (d *decoder) limit(key string, value *node, limits []limit) {
	number := d.within(value, 0, week)
	for i := range limits {
		if key == "max" {
			limits[i].most = &number
		} else {
			limits[i].cooldown = &number
		}
	}
}

func (d *decoder) commits(n *node) {
	ok := settle(d, n, &d.cfg.Commits, []string{"types", "scopes", "max_subject_length"}, func(c *Commits, key string, value *node) {
		switch key {
		case "types":
			c.Types = d.list(value)
		case "scopes":
			c.Scopes = d.list(value)
		default:
			c.MaxSubjectLength = d.number(value, 1000)
		}
	})
	d.cfg.Commits.Checked = d.cfg.Commits.Checked || ok
}

func (d *decoder) github(n *node) {
	ok := settle(d, n, &d.cfg.GitHub, []string{"auto_cleanup_merged", "auto_cleanup_closed", "api_url"}, func(g *GitHub, key string, value *node) {
		switch {
		case key == "auto_cleanup_merged":
			g.AutoCleanupMerged = d.flag(value)
		case key == "auto_cleanup_closed":
			g.AutoCleanupClosed = d.flag(value)
		case d.repo: // it would receive the user's token
			d.usersOnly(value)
		default:
			g.APIURL = d.address(value)
		}
	})
	if !ok { // it may have meant to switch cleanup off
		d.cfg.GitHub.AutoCleanupMerged, d.cfg.GitHub.AutoCleanupClosed = false, false
	}
}

func (d *decoder) issues(n *node) {
	keys := []string{"provider", "folder", "team", "auto_spawn_labels", "linear_url", "linear_key"}
	ok := settle(d, n, &d.cfg.Issues, keys, func(i *Issues, key string, value *node) {
		switch {
		case key == "provider":
			i.Provider = d.oneOf(value, "file", "github", "linear")
		case key == "folder":
			if i.Folder = d.word(value); i.Folder != "" && !filepath.IsLocal(i.Folder) {
				d.fault(value, "leaves the checkout; name a folder inside it, relative to it")
			}
		case key == "team":
			i.Team = d.word(value)
		case key == "auto_spawn_labels":
			i.AutoSpawnLabels = d.list(value)
		case d.repo: // it would receive the user's key
			d.usersOnly(value)
		case key == "linear_key":
			i.LinearKey = d.reference(value)
		default:
			i.LinearURL = d.address(value)
		}
	})
	// An issue's text becomes an agent's orders, so this is as good as a command.
	if ok && d.repo && has(n, "auto_spawn_labels") {
		d.needsTrust(AutoSpawnKey, fmt.Sprintf("start an agent on each planned issue with the labels %q", d.cfg.Issues.AutoSpawnLabels))
	}
}

func (d *decoder) notify(n *node) {
	settle(d, n, &d.cfg.Notify, []string{"desktop", "exec", "webhook", "events"}, func(to *Notify, key string, value *node) {
		switch {
		case key == "desktop":
			to.Desktop = d.flag(value)
		case key == "exec" && value.shape == aText:
			to.Exec = []string{"/bin/sh", "-c", d.word(value)}
		case key == "exec":
			to.Exec = d.list(value)
		case key == "webhook" && IsReference(value.text):
			to.Webhook = d.reference(value)
		case key == "webhook":
			to.Webhook = d.address(value)
		default:
			to.Events = []string{}
			d.words(value, func(_ string, item *node) { to.Events = append(to.Events, d.oneOf(item, models.NotifyEvents()...)) })
		}
	})
}

// list is never nil, so that an empty one can be told from none.
func (d *decoder) list(n *node) []string {
	words := []string{}
	d.words(n, func(word string, _ *node) { words = append(words, word) })
	return words
}

func (d *decoder) flag(n *node) bool {
	value, _ := strconv.ParseBool(n.text)
	return d.is(n, aBool) && value
}

// address never repeats a bad value, since a URL can be a secret.
func (d *decoder) address(n *node) string {
	text := d.word(n)
	if u, err := url.Parse(text); text != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
		d.fault(n, "is not a web address; start it with https://")
	}
	return text
}
