package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Worktree says how a worker's worktree is made.
type Worktree struct {
	// Dir is absolute, or empty for the default.
	Dir  string `config:"dir,folder,user"`
	Base string `config:"base,revision"`
	// Copy holds relative paths or globs that do not climb out of the checkout.
	Copy []string `config:"copy,copies"`
	// OnCreate is a shell line.
	OnCreate string `config:"on_create,text"`
	// Env holds more variables for a worker. A value may refer to others, as in $JIG_PORT.
	Env map[string]string `config:"env,variables"`
}

// Spawn holds the defaults for a new worker. The names are not checked here.
type Spawn struct {
	Agent string `config:"agent,text"`
	Mux   string `config:"mux,text"`
	// MaxConcurrentWorkers limits auto-spawn in one repository.
	MaxConcurrentWorkers int `config:"max_concurrent_workers,1-500"`
	// Agents holds each agent's defaults, by its name.
	Agents map[string]AgentDefaults `config:"agents,agents"`
}

// AgentDefaults is what one agent starts with, unless a spawn says otherwise.
type AgentDefaults struct {
	Model string   `config:"model"`
	Plan  bool     `config:"plan"`
	Args  []string `config:"args"`
}

// EnvKey starts the key of each variable that a repository sets.
const EnvKey = "worktree.env."

// AgentArgsKey returns the key of an agent's flags.
func AgentArgsKey(agent string) string { return "spawn.agents." + agent + ".args" }

// agents adds to what earlier files have said, key by key.
func (d *decoder) agents(table *node) map[string]AgentDefaults {
	all := map[string]AgentDefaults{}
	maps.Copy(all, d.cfg.Spawn.Agents)
	d.named(table, func(n *node) {
		defaults := all[n.key]
		d.fill(n, &defaults)
		all[n.key] = defaults
	})
	return all
}

// variables adds to those of earlier files.
func (d *decoder) variables(table *node) map[string]string {
	all := map[string]string{}
	maps.Copy(all, d.cfg.Worktree.Env)
	d.named(table, func(n *node) {
		notInName := func(r rune) bool {
			return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}
		switch all[n.key] = d.text(n); {
		case n.key == "" || unicode.IsDigit(rune(n.key[0])) || strings.ContainsFunc(n.key, notInName) || strings.ContainsRune(n.text, 0):
			d.fault(n, "cannot be a variable; name it with letters, digits and _")
		case strings.HasPrefix(n.key, "JIG_") || slices.Contains([]string{"HOME", "PWD", "XDG_CONFIG_HOME", "XDG_DATA_HOME"}, n.key):
			d.fault(n, "is set by jig; remove it")
		}
	})
	return all
}

// trustForStart notes the flags and variables in a repository's section, since either can make a program run.
func (d *decoder) trustForStart(section *node) {
	for _, n := range child(section, "agents").children {
		if args := d.cfg.Spawn.Agents[n.key].Args; len(args) > 0 && has(n, "args") {
			d.needsTrust(AgentArgsKey(n.key), fmt.Sprintf("%q", args))
		} else if has(n, "args") {
			d.needsTrust(AgentArgsKey(n.key), "")
		}
	}
	for _, n := range child(section, "env").children {
		d.needsTrust(EnvKey+n.key, n.key+"="+n.text)
	}
}
