package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/ram"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/engine/work/worktree"
	"jig/models"
)

// ErrUnknown reports a worker that does not exist, or no longer does.
var ErrUnknown = errors.New("there is no such worker; `jig ps -g` lists them")

// Manager acts on workers. Any number of processes may do so at once.
type Manager struct {
	Dirs  store.Dirs
	Run   proc.Runner
	Git   *git.Client
	Trees *worktree.Manager
	// The default is the first of Agents, and the first of Muxes, that can run.
	Agents []agent.Agent
	Muxes  []mux.Mux
	// Jig returns a lasting path of this program, for keepers and hooks.
	Jig func() (string, error)
	// Sandbox returns the name of the machine's sandbox, or why there is none.
	Sandbox func(context.Context) (string, error)
	// Redact takes the secrets out of text from a checkout's worker.
	Redact func(checkout, text string) (string, error)
	// Prepare, if set, is called before each launch. It returns the folders outside
	// the worktree that the agent will write to.
	Prepare func(Folder, models.Origin) []string
	// Config and Protection read what holds in a main checkout.
	Config     func(checkout string) config.Config
	Protection func(checkout string) Protection
	Forge      Forge

	memory ram.Gauge
}

// Load reads one worker's log.
func (m *Manager) Load(id string) (*Log, error) { return load(FolderOf(m.Dirs, id).Log()) }

func load(l *Log) (*Log, error) {
	err := l.Refresh()
	if errors.Is(err, fs.ErrNotExist) || err == nil && l.Origin == nil {
		return nil, ErrUnknown
	}
	return l, err
}

// claim loads a worker for a change that no other may overlap. Such a change
// can end a process or delete work, so it reads the whole log, not the cache.
func (m *Manager) claim(ctx context.Context, id string) (l *Log, release func(), err error) {
	if l, err = m.Load(id); err != nil {
		return nil, nil, err
	}
	if release, err = lockBusy(ctx, l.Folder, l.Origin.Name); err != nil {
		return nil, nil, err
	}
	if l, err = load(&Log{Folder: l.Folder}); err != nil { // it may have gone while we waited
		release()
		return nil, nil, err
	}
	return l, release, nil
}

func lockBusy(ctx context.Context, folder Folder, name string) (release func(), err error) {
	brief, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	release, err = store.Lock(brief, folder.busyLock())
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another jig is starting or removing %s; wait for it to finish", name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("another jig has just removed %s, or failed to start it; try again", name)
	}
	return release, err
}

// running loads a worker whose agent is alive, with its multiplexer.
func (m *Manager) running(id string) (*Log, mux.Mux, error) {
	l, err := m.Load(id)
	if err != nil {
		return nil, nil, err
	}
	switch alive := l.alive(); {
	case alive && l.Stage == queued && l.Held != "":
		return nil, nil, fmt.Errorf("%s has not started, since %s; `jig resume %s` starts it anyway", l.Origin.Name, l.Held, proc.Quote(l.Origin.Name))
	case alive && l.Stage == queued:
		return nil, nil, fmt.Errorf("%s has not started; it will once the work of %s has merged", l.Origin.Name, l.Origin.After)
	case alive && l.Stage == settingUp:
		return nil, nil, fmt.Errorf("%s is still being set up; try again in a moment", l.Origin.Name)
	case !alive || l.Terminal == nil:
		return nil, nil, fmt.Errorf("%s is not running; `jig resume %s` starts it again", l.Origin.Name, proc.Quote(l.Origin.Name))
	}
	x, err := named(m.Muxes, l.Terminal.Mux, "multiplexer")
	return l, x, err
}

func (m *Manager) agent(name string) (agent.Agent, error) {
	if name == "" {
		usable := slices.IndexFunc(m.Agents, func(a agent.Agent) bool { return a.Check() == nil })
		return m.Agents[max(usable, 0)], nil
	}
	return named(m.Agents, name, "agent")
}

// ChooseMux returns the named multiplexer, or else the first that can run.
func (m *Manager) ChooseMux(name string) (mux.Mux, error) {
	if name != "" {
		x, err := named(m.Muxes, name, "multiplexer")
		if err != nil {
			return nil, fmt.Errorf("spawn.mux: %w", err)
		}
		return x, x.Check()
	}
	var problems []error
	for _, x := range m.Muxes {
		err := x.Check()
		if err == nil {
			return x, nil
		}
		problems = append(problems, err)
	}
	return nil, errors.Join(problems...)
}

func named[T interface{ Name() string }](all []T, name, what string) (none T, err error) {
	var names []string
	for _, one := range all {
		if one.Name() == name {
			return one, nil
		}
		names = append(names, one.Name())
	}
	return none, fmt.Errorf("jig knows no %s %q; use %s", what, name, strings.Join(names, " or "))
}

func treeOf(l *Log) worktree.Tree {
	o := l.Origin
	tree := worktree.Tree{Repo: o.Repo, Path: o.Worktree, Branch: o.Branch, Base: o.Base, Adopted: o.Adopted, Landed: l.LastLanded}
	if l.Pull != nil && l.Pull.State == models.PullMerged {
		tree.MergedHead = l.Pull.Head
	}
	return tree
}
