// Package config turns the user's and the repository's files into checked,
// plain structs. Loading never fails: what is wrong becomes a Problem, and
// falls back to something safe.
package config

import (
	"path/filepath"

	"jig/models"
	"jig/models/action"
)

// The files that are read, in the user's folder and in the main checkout.
const (
	UserTOML   = "config.toml"
	UserJSON   = "jig.json"
	AlwaysFile = "always.toml"
	RepoFile   = "jig.toml"
	LocalFile  = "jig.local.toml"
)

// The keys with which a repository can make jig run something.
const (
	OnCreateKey  = "worktree.on_create"
	CheckKey     = "land.check"
	CopyKey      = "worktree.copy"
	AutoSpawnKey = "issues.auto_spawn_labels"
)

// Sources says where the files are, and which plugins there are.
type Sources struct {
	// Checkout is empty outside a repository, where Folder stands for it in profiles.
	UserDir, Checkout, Folder string
	// Versions are the repository's files as a commit or another worktree has them.
	// Each must exist. Their policy holds beside the checkout's, and their settings do not.
	Versions []string
	// Lost, if set, says why some of the repository's policy cannot be found.
	Lost *Problem
	// Former, if set, returns the checkout's path when the worker was started.
	Former  func() string
	Plugins []Installed
	// Chosen is the profile that a person has set for the session, if any.
	Chosen models.Profile
	// Remote, if set, returns origin as host:owner/repo, or "".
	Remote func() string
	// Mirror is set if another machine has sent Checkout.
	Mirror *Mirror
}

// Config is everything that the files say, over the defaults. structs.go explains the tags.
type Config struct {
	Worktree  Worktree  `config:"worktree"`
	Spawn     Spawn     `config:"spawn"`
	Workers   Workers   `config:"workers,,user"`
	Health    Health    `config:"health"`
	Approvals Approvals `config:"approvals,,user"`
	UI        UI        `config:"ui,,user"`
	// Keys are the user's alone too, since some answer requests.
	Keys        action.Keymap `config:"keys"`
	Records     Retention     `config:"records,,user"`
	Checkpoints Checkpoints   `config:"checkpoints,,user"`
	Rescue      Room          `config:"rescue,,user"`
	Quarantine  Room          `config:"quarantine,,user"`
	Daemon      Daemon        `config:"daemon,,user"`
	Commits     Commits       `config:"commits"`
	Land        Land          `config:"land"`
	GitHub      GitHub        `config:"github"`
	Issues      Issues        `config:"issues"`
	Notify      Notify        `config:"notify,,user"`
	Spill       Retention     `config:"spill,,user"`
	Memory      Memory        `config:"memory"`
	Secrets     Secrets       `config:"secrets,,user"`
	StartChecks []StartCheck  `config:"start_checks,,user"`
	Tools       Tools         `config:"tools"`
	// Answers holds the user's answers, by plugin and question.
	Answers map[string]map[string]string `config:"answers,,user"`
	// Hosts holds the other machines that run workers, by name.
	Hosts map[string]Host `config:"hosts,,user"`

	Sandbox Sandbox
	Policy  Policy
	Profile models.Profile
	// Instructions are the active company's, and MaskFields every company's.
	Instructions Instructions
	MaskFields   []string
	// Files are those that were read.
	Files []string
	// Programs are the commands in force that the repository's files name.
	// None may run before the user has trusted it.
	Programs []models.Program
	Problems []Problem
	// Carried is the person's policy, in a mirror. Unmet then says why this machine cannot enforce it, if so.
	Carried *Carried
	Unmet   string
	// Where the sandbox's host lists were set, until every file has had its say on the mode.
	allowAt, denyAt *Problem
	companySecrets  *Secrets
}

// Approvals says how requests are put to a person.
type Approvals struct {
	WaitSeconds   int    `config:"wait_seconds,1-82800"`
	OpenInBrowser string `config:"open_in_browser,on-key|always"`
}

// UI holds the look of the app.
type UI struct {
	Theme string `config:"theme,system|light|dark"`
}

// Retention says how long records of calls, or the whole texts of capped results, are kept.
type Retention struct {
	RetentionDays int `config:"retention_days,1-3650"`
}

// Checkpoints bounds what is saved. MaxMB is for one file or one ignored
// folder, and TotalMB for the checkpoints of all repositories.
type Checkpoints struct {
	MaxMB   int `config:"max_mb,1-10000"`
	TotalMB int `config:"total_mb,1-10000000"`
}

// Room bounds all rescues, or the whole quarantine.
type Room struct {
	TotalMB int `config:"total_mb,1-10000000"`
}

func defaults() Config {
	return Config{
		Health:      Health{SilenceThresholdSeconds: 300},
		Approvals:   Approvals{WaitSeconds: 1800, OpenInBrowser: "on-key"},
		UI:          UI{Theme: "system"},
		Records:     Retention{RetentionDays: 90},
		Checkpoints: Checkpoints{MaxMB: 100, TotalMB: 4096},
		Rescue:      Room{TotalMB: 4096},
		Quarantine:  Room{TotalMB: 256},
		Spawn:       Spawn{MaxConcurrentWorkers: 3},
		Daemon:      Daemon{IntervalSeconds: 30},
		Land:        Land{CheckTimeoutMinutes: 15, Strategy: "squash"},
		GitHub:      GitHub{AutoCleanupMerged: true},
		Issues:      Issues{Provider: "file", Folder: "issues"},
		Notify:      Notify{Desktop: true},
		Spill:       Retention{RetentionDays: 7},
		Memory:      Memory{Recall: Recall{Enabled: true, Max: 3, MinScore: 2, MaxNotes: 1}},
		Sandbox:     Sandbox{Network: Network{Mode: NetworkOpen}, Background: Background{MaxTasks: 4, MaxRuntimeMinutes: 240, KeepFinished: 12}},
	}
}

// Load reads the files. Each is decoded alone, since merging would let a
// repository's lists replace the user's.
func Load(src Sources) Config {
	cfg := defaults()
	if src.Mirror != nil {
		cfg.loadMirror(src)
		return cfg
	}
	if src.UserDir != "" {
		cfg.loadUser(src)
	}
	cfg.loadRepository(src)
	cfg.warnIdleHosts()
	return cfg
}

// loadUser applies the user's files over the defaults of the company that they choose.
func (c *Config) loadUser(src Sources) {
	var (
		decoders [2]decoder
		docs     [2]*document
		profiles profiles
	)
	for i, name := range []string{UserTOML, UserJSON} {
		decoders[i] = decoder{cfg: c, file: filepath.Join(src.UserDir, name), layer: &c.Policy.User}
		docs[i] = decoders[i].open()
		decoders[i].profiles(docs[i], &profiles)
	}
	c.chooseProfile(src, profiles)
	if src.Mirror != nil && c.Profile.Plugin == src.Mirror.Carried.Plugin.Name {
		c.Profile = models.Profile{} // its policy has come with the person's, which may overrule some of it
	}
	if len(src.Plugins) > 0 {
		c.addPlugins(src.Plugins, docs[:])
	}
	seen := map[string]Origin{}
	for i := range decoders {
		decoders[i].sections(docs[i], seen)
	}
	if c.companySecrets != nil {
		c.Secrets, c.companySecrets = c.Secrets.With(*c.companySecrets), nil
	}
	d := decoder{cfg: c, file: filepath.Join(src.UserDir, AlwaysFile)}
	c.Policy.Always = d.always(d.open())
	loadTables(c, filepath.Join(src.UserDir, "commands"))
}
