// Package engine opens jig's parts and hands them to the app and the commands.
// Each part lives in one of the groups below, and `jig docs code` has the map.
package engine

import (
	"context"
	"errors"
	"os"

	"jig/engine/admin"
	"jig/engine/admin/demo"
	"jig/engine/agent/registry"
	"jig/engine/daemon"
	"jig/engine/daemon/hosting"
	"jig/engine/daemon/hosts"
	"jig/engine/extend"
	"jig/engine/extend/poll"
	"jig/engine/extend/tools"
	"jig/engine/guard"
	"jig/engine/guard/policy"
	"jig/engine/guard/secret"
	"jig/engine/memory"
	"jig/engine/sys/store"
	"jig/engine/work"
)

// Engine is the parts, all on one set of folders. It is safe for concurrent use.
type Engine struct {
	Dirs   store.Dirs
	Agents registry.Agents

	Repos    *work.Repos
	Settings *work.Settings
	Workers  *work.Workers
	Reviews  *work.Reviews
	Checks   *work.Checks
	Radar    *work.Radar
	Landings *work.Landings
	Remotes  *work.Remotes
	Issues   *work.Issues

	Tickets *memory.Tickets

	Policy  *policy.Loader
	Secrets *secret.References
	Calls   *guard.Calls

	Plugins *extend.Plugins
	Panels  *extend.Panels
	Watches *extend.Watches
	Poller  *poll.Poller
	Tools   *tools.Server

	Daemon   *daemon.Daemon
	Requests *daemon.Requests
	Hosts    *hosts.Hosts
	Hosting  *hosting.Server
	Fleet    Fleet

	Admin *admin.Admin
}

// Fleet is the parts that a person's commands and panes use, since they reach a worker wherever it runs.
type Fleet struct {
	Workers *hosts.Workers
	Reviews *hosts.Reviews
	Checks  *hosts.Checks
	Tickets *hosts.Tickets
	Watches *hosts.Watches
	Radar   *hosts.Radar
}

// Open returns the engine for this process's environment and folder.
func Open() (*Engine, error) {
	dirs, err := store.Locate(os.Getenv)
	if err != nil {
		return nil, err
	}
	cwd, _ := os.Getwd() // a folder that was deleted is in no repository
	return New(dirs, cwd, registry.Supported()), nil
}

// OpenDemo returns an engine on a throw-away home. The caller must close the demo.
func OpenDemo(ctx context.Context) (*Engine, *demo.Demo, error) {
	d, err := demo.New(ctx)
	if err != nil {
		return nil, nil, err
	}
	e := New(d.Dirs, d.Cwd, registry.Demo())
	e.Remotes.Pulls = d.Pulls
	d.Requests, d.Daemon, d.Workers, d.Tickets, d.Watches, d.Panels = e.Requests, e.Daemon, e.Workers, e.Tickets, e.Watches, e.Panels
	if err := d.Fill(ctx); err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	return e, d, nil
}
