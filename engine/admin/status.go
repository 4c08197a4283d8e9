package admin

import (
	"cmp"
	"context"
	"os"
	"strings"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/extend"
	"jig/engine/guard/gate"
	"jig/engine/guard/retention"
	"jig/engine/sys/ipc"
	"jig/models"
)

// Status is how jig stands where it was started. Its lists are never nil.
type Status struct {
	// Host is the pid of the daemon, or 0 if there is none.
	Host       int    `json:"host"`
	Repository string `json:"repository"`
	StateDir   string `json:"stateDir"`
	// Mux is the multiplexer that a new worker would get.
	Mux    string        `json:"mux"`
	Agents []AgentStatus `json:"agents"`
	// Sandbox names what confines shell commands. If it is "none",
	// SandboxProblem says how to get one.
	Sandbox        string             `json:"sandbox"`
	SandboxProblem string             `json:"sandboxProblem"`
	Network        string             `json:"network"`
	ConfigFiles    []string           `json:"configFiles"`
	Rules          int                `json:"rules"`
	Environments   []gate.Environment `json:"environments"`
	Untrusted      []models.Program   `json:"untrusted"`
	// Broken is set while a config problem makes all but local reads ask.
	Broken   bool             `json:"broken"`
	Problems []config.Problem `json:"problems"`

	Tools   []ToolStatus    `json:"tools"`
	Profile models.Profile  `json:"profile"`
	Plugins []models.Plugin `json:"plugins"`
	// Watches are those that have not finished.
	Watches []WatchStatus `json:"watches"`
	// Storage is what the bounded parts of the state folder take.
	Storage []retention.Usage `json:"storage"`
}

// ToolStatus is a tool that jig knows by name. It governs any other as an unknown one.
type ToolStatus struct {
	Name string `json:"name"`
	// From is "agent", "jig", or "plugin" and its name.
	From     string `json:"from"`
	Deferred bool   `json:"deferred"`
}

// WatchStatus is an open watch, without what it has found.
type WatchStatus struct {
	ID     string             `json:"id"`
	Title  string             `json:"title"`
	Status models.WatchStatus `json:"status"`
	// Worker is empty if the result goes to the person.
	Worker string `json:"worker"`
}

// AgentStatus says whether an agent is installed, and whether jig's hooks also
// govern the sessions that jig did not start.
type AgentStatus struct {
	Name      string `json:"name"`
	Installed bool   `json:"installed"`
	Hooks     bool   `json:"hooks"`
}

// Status only reads.
func (ad *Admin) Status(ctx context.Context) Status {
	here := ad.Repos.Here().Checkout
	cfg, policy := ad.Policy.Of(here)
	explained := policy.Explain("")
	untrusted, _ := ad.Workers.Untrusted(ctx) // outside a repository there are none
	s := Status{
		Host: cmp.Or(ipc.DaemonPid(ad.Dirs), ipc.Host(ad.Dirs)), Repository: here, StateDir: ad.Dirs.State, Network: string(cfg.Sandbox.Network.Mode),
		ConfigFiles: append([]string{}, cfg.Files...), Rules: len(explained.Rules), Environments: explained.Environments,
		Untrusted: append([]models.Program{}, untrusted...),
		Broken:    explained.Broken != "", Problems: append([]config.Problem{}, policy.Problems()...),
		Profile: cfg.Profile, Plugins: ad.Plugins.List(ctx), Watches: ad.openWatches(), Storage: ad.storage(ctx),
	}
	s.Tools = ad.knownTools(cfg, s.Plugins)
	var err error
	if s.Sandbox, err = ad.Workers.Manager.Sandbox(ctx); err != nil {
		s.Sandbox, s.SandboxProblem = "none", err.Error()
	}
	if x, err := ad.Workers.Manager.ChooseMux(cfg.Spawn.Mux); err == nil {
		s.Mux = x.Name()
	} else {
		s.Problems = append(s.Problems, config.Problem{File: ad.Dirs.Config, Message: err.Error()})
	}
	for _, a := range ad.Agents {
		installer, ok := a.(agent.Installer)
		s.Agents = append(s.Agents, AgentStatus{a.Name(), a.Check() == nil, ok && installer.Installed(ad.Dirs.Home, os.Getenv)})
	}
	return s
}

func (ad *Admin) knownTools(cfg config.Config, plugins []models.Plugin) (tools []ToolStatus) {
	for _, name := range []string{
		models.ToolBash, models.ToolRead, models.ToolWrite, models.ToolEdit, models.ToolGrep, models.ToolFind, models.ToolList,
		models.ToolFetch, models.ToolSearch, models.ToolPlan, models.ToolTodo, models.ToolQuestion, models.ToolSubagent,
	} {
		tools = append(tools, ToolStatus{Name: name, From: "agent"})
	}
	served := func(name, from string) {
		tools = append(tools, ToolStatus{models.OwnToolPrefix + name, from, cfg.Tools.Defers(name)})
	}
	for _, t := range ad.Tools.Own() {
		served(t.Name, "jig")
	}
	for _, p := range plugins {
		for _, t := range p.Tools {
			if p.Active && p.State == models.PluginReady {
				served(strings.TrimPrefix(t.Name, models.OwnToolPrefix), "plugin "+p.Name)
			}
		}
	}
	return tools
}

// openWatches shows an agent only its own, as `jig watch list` does.
func (ad *Admin) openWatches() []WatchStatus {
	open := []WatchStatus{}
	// Finding out who asks may write a cache, so it waits until there is something to show.
	watches, _ := ad.Watches.Store.List(ad.Watches.Kinds(extend.Live{})) // a damaged file hides no other
	if len(watches) > 0 {
		watches, _ = ad.Watches.List()
	}
	for _, w := range watches {
		if w.Status != models.WatchFinished {
			open = append(open, WatchStatus{w.ID, w.Title, w.Status, w.Worker})
		}
	}
	return open
}
