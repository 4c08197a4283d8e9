package config

import (
	"path/filepath"
	"slices"
	"time"

	"jig/models"
)

// Daemon says how often the daemon fetches, asks GitHub and acts.
type Daemon struct {
	IntervalSeconds int `config:"interval_seconds,1-3600"`
}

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
	Types   []string `config:"types"`
	// With no Scopes, any scope will do.
	Scopes           []string `config:"scopes"`
	MaxSubjectLength int      `config:"max_subject_length,1-1000"`
}

// GitHub says what is done when a pull request ends.
type GitHub struct {
	AutoCleanupMerged bool `config:"auto_cleanup_merged"`
	AutoCleanupClosed bool `config:"auto_cleanup_closed"`
	// APIURL, if set, replaces every host's, and so receives the user's token.
	APIURL string `config:"api_url,address,user"`
}

// Issues says where issues come from, and which start by themselves.
type Issues struct {
	Provider string `config:"provider,file|github|linear"`
	Folder   string `config:"folder,subfolder"`
	Team     string `config:"team"`
	// AutoSpawnLabels is nil when auto-spawn is off, and empty for any issue.
	AutoSpawnLabels []string `config:"auto_spawn_labels"`
	LinearURL       string   `config:"linear_url,address,user"`
	// LinearKey is a reference, or empty for the variable LINEAR_API_KEY.
	LinearKey string `config:"linear_key,reference,user"`
}

// Notify says where notifications go.
type Notify struct {
	Desktop bool `config:"desktop"`
	// Exec is a program and its arguments. It gets the JSON on stdin.
	Exec []string `config:"exec,exec"`
	// Webhook is an address, or a reference to one. It is often a secret itself.
	Webhook string `config:"webhook,webhook"`
	// Events is nil for all.
	Events []string `config:"events,events"`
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
		defer d.enter(n)()
		d.table(byType, names, func(name string, table *node) {
			i := slices.Index(names, name)
			d.table(table, []string{"max", "cooldown_seconds"}, func(key string, value *node) { d.limit(key, value, draft.limits[i:i+1]) })
		})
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

func (d *decoder) subfolder(n *node) string {
	folder := d.word(n)
	if folder != "" && !filepath.IsLocal(folder) {
		d.fault(n, "leaves the checkout; name a folder inside it, relative to it")
	}
	return folder
}

func (d *decoder) exec(n *node) []string {
	if n.shape == aText {
		return []string{"/bin/sh", "-c", d.word(n)}
	}
	return d.list(n)
}

func (d *decoder) webhook(n *node) string {
	if IsReference(n.text) {
		return d.reference(n)
	}
	return d.address(n)
}

func (d *decoder) events(n *node) []string { return d.choices(n, models.NotifyEvents()) }
