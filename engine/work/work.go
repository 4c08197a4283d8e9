// Package work holds the engine's parts for repositories, their config, workers,
// remotes and issues. The packages below it do the work on files, git and terminals.
package work

import (
	"os"
	"sync"

	"jig/engine/agent"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/self"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/engine/work/mux/herdr"
	"jig/engine/work/mux/pty"
	"jig/engine/work/mux/tmux"
	"jig/engine/work/worker"
	"jig/engine/work/worktree"
)

// NewManager returns the manager of workers on these folders, with every multiplexer.
func NewManager(dirs store.Dirs, agents []agent.Agent) *worker.Manager {
	program, _ := os.Executable() // if it is unknown, starting a worker says so
	run := proc.Distrusting(dirs.Worktrees())
	g := git.New(run, dirs.Trusted)
	trees := worktree.New(g, dirs.Rescue())
	trees.Follow = dirs.FollowWorktree
	return &worker.Manager{
		Dirs: dirs, Run: run, Git: g, Trees: trees, Agents: agents,
		Muxes: []mux.Mux{tmux.New(), pty.New(dirs.Terminals(), []string{program, TerminalCommand}), herdr.New()},
		Jig:   func() (string, error) { return self.Path(dirs) },
	}
}

// TerminalCommand is the hidden jig command that calls HoldTerminal.
const TerminalCommand = "_terminal"

// HoldTerminal runs one terminal of the built-in multiplexer.
func HoldTerminal(args []string) error { return pty.Serve(args) }

// cached returns the client that was built for a key, and builds it the first time.
// Clients remember logins, rate limits and what has not changed, so they must outlast a tick.
func cached[T any](clients *sync.Map, key any, build func() T) T {
	client, ok := clients.Load(key)
	if !ok {
		client, _ = clients.LoadOrStore(key, build())
	}
	return client.(T)
}
