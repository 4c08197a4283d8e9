// Package engine is what panes and commands call. Whatever can be done on
// files, git and terminals is done in the calling process. Only the queue of
// requests and the live view belong to the one process that hosts the socket.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"

	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/agent/codex"
	"jig/engine/agent/gemini"
	"jig/engine/agent/pi"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/forge"
	"jig/engine/work/mux"
	"jig/engine/work/mux/herdr"
	"jig/engine/work/mux/pty"
	"jig/engine/work/mux/tmux"
	"jig/engine/work/worker"
	"jig/engine/work/worktree"
	"jig/models"
)

// supported lists the agents that workers can run, the default first.
func supported() []agent.Agent {
	return []agent.Agent{claude.Agent{}, codex.Agent{}, gemini.Agent{}, pi.Agent{}}
}

// Engine is safe for concurrent use.
type Engine struct {
	dirs    store.Dirs
	cwd     string
	workers *worker.Manager
	// changes counts the spawns and removals under way, which Close waits for.
	changes sync.RWMutex

	// noticed is done once jig has looked for a repository that has moved to cwd.
	noticed sync.Once

	kept kept
	// pulls, if set, is asked for pull requests in GitHub's place.
	pulls func(context.Context, []forge.Branch) []forge.Lookup

	mu   sync.Mutex
	desk desk // nil unless Watch runs
}

// Open returns the engine for this process's environment and folder.
func Open() (*Engine, error) {
	dirs, err := store.Locate(os.Getenv)
	if err != nil {
		return nil, err
	}
	cwd, _ := os.Getwd() // a folder that was deleted is in no repository
	return New(dirs, cwd, supported()...), nil
}

// New returns an engine on the given folders. It touches nothing yet.
func New(dirs store.Dirs, cwd string, agents ...agent.Agent) *Engine {
	self, _ := os.Executable() // if it is unknown, starting a worker says so
	run := proc.Distrusting(dirs.Worktrees())
	g := git.New(run, dirs.Trusted)
	trees := worktree.New(g, dirs.Rescue())
	trees.Follow = dirs.FollowWorktree
	e := &Engine{dirs: dirs, cwd: cwd, workers: &worker.Manager{
		Dirs: dirs, Run: run, Git: g, Trees: trees, Agents: agents,
		Muxes:   []mux.Mux{tmux.New(), pty.New(dirs.Terminals(), []string{self, TerminalCommand}), herdr.New()},
		Jig:     func() (string, error) { return lastingPath(dirs) },
		Sandbox: sandbox.Probe,
	}}
	e.workers.Equip = e.equip
	return e
}

// Close waits until no worker is half made or half removed.
func (e *Engine) Close() {
	e.changes.Lock()
	defer e.changes.Unlock()
}

// Changing reports whether Close would have to wait.
func (e *Engine) Changing() bool {
	if !e.changes.TryLock() {
		return true
	}
	e.changes.Unlock()
	return false
}

// Here returns the repository that jig was started in, or the zero Repo.
func (e *Engine) Here() models.Repo {
	at, _ := e.locate("")
	return at.Repo
}

// Home returns the user's home folder.
func (e *Engine) Home() string { return e.dirs.Home }

// locate finds the repository that holds dir, or else the starting folder.
func (e *Engine) locate(dir string) (git.Location, error) {
	e.noticed.Do(e.notice)
	if dir = cmp.Or(fspath.Expand(dir, e.dirs.Home), e.folder()); dir == "" {
		return git.Location{}, errors.New("the current folder no longer exists; cd into a git repository")
	}
	at, err := git.Locate(dir)
	if errors.Is(err, git.ErrNoRepo) {
		return at, fmt.Errorf("%s is not in a git repository; cd into one, or make one with `git init`", dir)
	}
	return at, err
}

// LogLevel is how much JIG_LOG asks to be told: by default, only warnings.
func LogLevel() slog.Level {
	level := slog.LevelWarn
	_ = level.UnmarshalText([]byte(os.Getenv("JIG_LOG")))
	return level
}

// Version is what the Go tool stamped into the program: a tag or a commit.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
