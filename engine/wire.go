package engine

import (
	"os"

	"jig/engine/admin"
	"jig/engine/admin/setup"
	"jig/engine/agent/registry"
	"jig/engine/daemon"
	"jig/engine/daemon/hosting"
	"jig/engine/daemon/hosts"
	"jig/engine/extend"
	"jig/engine/extend/plugin"
	"jig/engine/extend/poll"
	"jig/engine/extend/tools"
	"jig/engine/extend/watch"
	"jig/engine/guard"
	"jig/engine/guard/admission"
	"jig/engine/guard/policy"
	"jig/engine/guard/retention"
	"jig/engine/guard/sandbox"
	"jig/engine/guard/secret"
	"jig/engine/memory"
	"jig/engine/sys/ipc"
	"jig/engine/sys/link"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/issues/linear"
	"jig/engine/work/land"
	"jig/engine/work/mirror"
	"jig/engine/work/person"
)

// New returns an engine on the given folders. It reads and writes nothing yet.
func New(dirs store.Dirs, cwd string, agents registry.Agents) *Engine {
	e := &Engine{Dirs: dirs, Agents: agents}
	client := ipc.Client{Dirs: dirs, Admit: func(pid int) error { return person.Check(dirs, pid) }}
	e.openWork(cwd)
	e.Tickets = &memory.Tickets{Dirs: dirs, Repos: e.Repos, Settings: e.Settings, Workers: e.Workers}
	e.openGuard(client)
	e.openExtend(client)
	e.openDaemon(client)
	e.Admin = &admin.Admin{
		Dirs: dirs, Agents: agents, Repos: e.Repos, Settings: e.Settings, Workers: e.Workers, Policy: e.Policy, Secrets: e.Secrets,
		Watches: e.Watches, Plugins: e.Plugins, Tools: e.Tools, Daemon: e.Daemon, Hosts: e.Hosts,
	}
	e.openHosts(client)
	e.linkUpwards()
	return e
}

func (e *Engine) openWork(cwd string) {
	manager := work.NewManager(e.Dirs, e.Agents)
	e.Repos = &work.Repos{Dirs: e.Dirs, Git: manager.Git, Cwd: cwd}
	e.Settings = &work.Settings{Dirs: e.Dirs, Repos: e.Repos, Manager: manager}
	e.Workers = &work.Workers{Dirs: e.Dirs, Repos: e.Repos, Settings: e.Settings, Manager: manager}
	e.Remotes = &work.Remotes{Repos: e.Repos, Settings: e.Settings, Run: manager.Run}
	manager.Forge, manager.Config = e.Remotes, e.Settings.Of
	e.Issues = &work.Issues{Repos: e.Repos, Settings: e.Settings, Remotes: e.Remotes}
	e.Reviews = &work.Reviews{Dirs: e.Dirs, Manager: manager}
	e.Checks = &work.Checks{Manager: manager, Settings: e.Settings, Reviews: e.Reviews}
	e.Radar = &work.Radar{Workers: e.Workers, Reviews: e.Reviews}
	e.Landings = &work.Landings{Workers: e.Workers, Lander: land.Lander{
		Workers: manager, Checks: e.Checks, Open: e.Repos.Open, Measure: e.Reviews.MeasureAfter, Pulls: e.Remotes.PullRequests,
	}}
}

func (e *Engine) openGuard(client ipc.Client) {
	e.Policy = &policy.Loader{Dirs: e.Dirs, Agents: e.Agents, Repos: e.Repos, Settings: e.Settings, Workers: e.Workers}
	e.Secrets = &secret.References{Dirs: e.Dirs, Agents: e.Agents, Settings: e.Settings}
	e.Calls = &guard.Calls{
		Dirs: e.Dirs, Agents: e.Agents, Repos: e.Repos, Workers: e.Workers,
		Pruner: retention.Pruner{Dirs: e.Dirs, Settings: e.Settings, Manager: e.Workers.Manager},
		Admission: admission.Controller{
			Dirs: e.Dirs, Git: e.Repos.Git, Policy: e.Policy, Issues: e.Issues, Conflicts: e.Radar.Tell,
			Cwd: e.Repos.Cwd, Getenv: os.Getenv, Environ: os.Environ(), Ask: client.Ask,
		},
	}
}

func (e *Engine) openExtend(client ipc.Client) {
	controller := e.Calls.Admission
	e.Plugins = &extend.Plugins{
		Dirs: e.Dirs, Store: plugin.Store{Dirs: e.Dirs}, Repos: e.Repos, Settings: e.Settings, Workers: e.Workers, Secrets: e.Secrets, Admission: controller,
	}
	e.Panels = &extend.Panels{Dirs: e.Dirs, Repos: e.Repos, Client: client}
	e.Watches = &extend.Watches{
		Dirs: e.Dirs, Store: &watch.Store{State: e.Dirs.State}, Agents: e.Agents, Repos: e.Repos, Workers: e.Workers, Remotes: e.Remotes,
		Plugins: e.Plugins, Admission: controller,
	}
	e.Poller = &poll.Poller{Dirs: e.Dirs, Workers: e.Workers, Watches: e.Watches, Calls: e.Calls, Admission: controller}
	e.Tools = &tools.Server{Repos: e.Repos, Watches: e.Watches, Panels: e.Panels, Plugins: e.Plugins, Admission: controller}
}

func (e *Engine) openDaemon(client ipc.Client) {
	e.Requests = &daemon.Requests{Dirs: e.Dirs, Client: client}
	e.Hosts = &hosts.Hosts{Dirs: e.Dirs, Client: client, Repos: e.Repos, Settings: e.Settings, Tickets: e.Tickets}
	e.Daemon = &daemon.Daemon{
		Dirs: e.Dirs, Client: client, Repos: e.Repos, Settings: e.Settings, Workers: e.Workers, Remotes: e.Remotes, Issues: e.Issues,
		Reviews: e.Reviews, Checks: e.Checks, Radar: e.Radar, Tickets: e.Tickets, Secrets: e.Secrets, Pruner: e.Calls.Pruner, Panels: e.Panels, Plugins: e.Plugins, Poller: e.Poller,
		Hosts: e.Hosts,
	}
}

// openHosts makes both ends of a link: the parts that call a host, and those that answer on one.
func (e *Engine) openHosts(client ipc.Client) {
	e.Fleet.Workers = &hosts.Workers{Workers: e.Workers, Hosts: e.Hosts}
	e.Fleet.Reviews = &hosts.Reviews{Reviews: e.Reviews, Hosts: e.Hosts}
	e.Fleet.Checks = &hosts.Checks{Checks: e.Checks, Workers: e.Fleet.Workers, Hosts: e.Hosts}
	e.Fleet.Tickets = &hosts.Tickets{Tickets: e.Tickets, Hosts: e.Hosts}
	e.Fleet.Watches = &hosts.Watches{Watches: e.Watches, Workers: e.Fleet.Workers, Hosts: e.Hosts}
	e.Hosting = &hosting.Server{
		Dirs: e.Dirs, Client: client, Settings: e.Settings, Workers: e.Workers, Reviews: e.Reviews, Mirrors: mirror.Store{Dirs: e.Dirs, Git: e.Repos.Git},
		Tickets: e.Tickets, Watches: e.Watches,
		Parts: link.Parts{"Checks": e.Checks, "Admin": e.Admin},
	}
	e.Fleet.Radar, e.Hosting.Parts["Radar"] = &hosts.Radar{Radar: e.Radar, Workers: e.Fleet.Workers}, hosting.Radar{Radar: e.Radar}
	e.Hosting.Parts["Landing"] = hosting.Landing{Local: e.Landings.Lander.Local(), Reviews: e.Reviews}
}

// linkUpwards sets every field by which a group calls one above it.
func (e *Engine) linkUpwards() {
	// A company's plugin adds to the config and to the gate.
	e.Settings.Plugins, e.Policy.Plugins = e.Plugins.Store.Installed, e.Plugins
	// A worker starts with its sandbox and its ticket.
	e.Workers.Manager.Sandbox, e.Workers.Manager.Prepare = sandbox.Probe, e.Tickets.Prepare
	// Its set-up keeps to the protected paths.
	e.Workers.Manager.Protection = e.Policy.Protection
	// A check runs in the sandbox, and one that jig suggests can be saved in the config.
	e.Checks.Confine, e.Checks.SetInTOML = e.Calls.Check, setup.SetInTOML
	// Only guard handles secrets.
	e.Issues.Secret = func(checkout, reference string) linear.Secret { return e.Secrets.Hold(checkout, reference) }
	e.Tickets.Redactor = e.Calls.Admission.Redactor
	e.Workers.Manager.Redact = func(checkout, text string) (string, error) { return e.Tickets.Redactor(checkout)(text) }
	// A name means one worker, on whichever host.
	e.Workers.Elsewhere = e.Hosts.Known
	// A worker lands here, wherever it runs.
	e.Landings.Lander.Reach, e.Landings.Marks, e.Hosts.Lander = e.Hosts.Side, e.Fleet.Reviews, &e.Landings.Lander
	// A ticket may be active on a host.
	e.Tickets.Elsewhere, e.Tickets.Unsynced = e.Hosts.Holdings, e.Hosts.TicketProblems
	// A sandboxed command can start a watch.
	e.Calls.Relay = e.Watches.Relay
}
