// Package admin holds the engine's part for this machine: the doctor, the status,
// the first set-up, the agents' hooks and the daemon's service.
package admin

import (
	"jig/engine/agent/registry"
	"jig/engine/daemon"
	"jig/engine/daemon/hosts"
	"jig/engine/extend"
	"jig/engine/extend/tools"
	"jig/engine/guard/policy"
	"jig/engine/guard/secret"
	"jig/engine/sys/store"
	"jig/engine/work"
)

// Admin looks at every other part, so nothing else depends on it.
type Admin struct {
	Dirs     store.Dirs
	Agents   registry.Agents
	Repos    *work.Repos
	Settings *work.Settings
	Workers  *work.Workers
	Policy   *policy.Loader
	Secrets  *secret.References
	Watches  *extend.Watches
	Plugins  *extend.Plugins
	Tools    *tools.Server
	Daemon   *daemon.Daemon
	Hosts    *hosts.Hosts
}
