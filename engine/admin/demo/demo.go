// Package demo sets up `jig demo`: a throw-away home and repository, with scripted workers and pull requests.
package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jig/assets"
	"jig/config"
	scripted "jig/engine/agent/demo"
	"jig/engine/daemon"
	"jig/engine/extend"
	"jig/engine/extend/panel"
	"jig/engine/memory"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/forge"
	"jig/engine/work/worker"
	"jig/models"
)

// AgentCommand is the hidden jig command that calls PlayAgent.
const AgentCommand = scripted.Command

// settings keeps the demo out of the user's tmux and desktop, ticks fast
// enough to watch, and lets one worker push unasked.
const settings = `spawn.mux = "pty"
notify.desktop = false
daemon.interval_seconds = 3
land.check = "sh check.sh"
rules = [{ tool = "bash", command = "git push -u origin error-pages", decision = "allow" }]
`

// Demo is one run of the demo. New makes its folders, the caller sets the parts
// of an engine on them, and Fill writes the files.
type Demo struct {
	Dirs store.Dirs
	Cwd  string

	*daemon.Requests
	Daemon  *daemon.Daemon
	Workers *work.Workers
	Tickets *memory.Tickets
	Watches *extend.Watches
	Panels  *extend.Panels

	root     string
	scenario scripted.Scenario
	unlock   func()
}

// New makes the demo's home. The caller must Close it.
func New(ctx context.Context) (*Demo, error) {
	if _, err := proc.Look("git"); err != nil {
		return nil, errors.New("git is not in PATH; install git and try again")
	}
	scenario, err := scripted.Load()
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp("", "jig-demo")
	if err != nil {
		return nil, err
	}
	state := filepath.Join(root, "s") // short, for the sockets in it
	dirs := store.Dirs{Home: root, Config: filepath.Join(root, ".config", "jig"), Data: filepath.Join(root, "data", "jig"), State: state, Runtime: state}
	d := &Demo{Dirs: dirs, Cwd: filepath.Join(root, "shop"), root: root, scenario: scenario}
	if d.unlock, err = store.Lock(ctx, lockPath(dirs)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(root))
	}
	return d, nil
}

func lockPath(dirs store.Dirs) string { return filepath.Join(dirs.Home, "demo.lock") }

func (d *Demo) origin() string { return filepath.Join(d.root, "origin.git") }
func (d *Demo) panel() string  { return filepath.Join(d.Cwd, ".jig", "panels", "branches") }

// Fill writes the config, the repository and the tickets.
func (d *Demo) Fill(ctx context.Context) error {
	err := store.WriteFile(filepath.Join(d.Dirs.Config, config.UserTOML), []byte(settings))
	for name, content := range d.scenario.Files {
		err = errors.Join(err, store.WriteFile(filepath.Join(d.Cwd, name), []byte(content)))
	}
	err = errors.Join(err, d.copyTickets())
	err = errors.Join(err, panel.WriteExample(d.panel()))
	origin := d.origin()
	for _, args := range [][]string{
		{"init", "-q", "-b", "main"}, {"add", "."}, {"commit", "-qm", "Start the shop's API"},
		// A landing uses none of the person's identity, signing key or hooks.
		{"config", "user.name", "jig demo"}, {"config", "user.email", "demo@example.com"},
		{"config", "commit.gpgSign", "false"}, {"config", "core.hooksPath", filepath.Join(d.Cwd, ".git", "hooks")},
		{"init", "-q", "--bare", "-b", "main", origin}, {"remote", "add", "origin", origin},
		{"push", "-qu", "origin", "main"}, {"remote", "set-head", "origin", "main"},
	} {
		if err == nil {
			_, err = proc.Run(ctx, proc.Cmd{Argv: append([]string{"git"}, args...), Dir: d.Cwd, Env: scripted.GitEnv()})
		}
	}
	return err
}

func (d *Demo) copyTickets() error {
	folder := d.Tickets.Folder()
	files, err := fs.Sub(assets.DemoTickets, "demo/tickets")
	if err != nil {
		return err
	}
	// Backwards, so that a card is written after its notes, as it would have been.
	names, err := fs.Glob(files, "*/*")
	for _, name := range slices.Backward(names) {
		data, unread := fs.ReadFile(files, name)
		err = errors.Join(err, unread, store.WriteFile(filepath.Join(string(folder), name), data))
	}
	return err
}

func (d *Demo) start(ctx context.Context, script scripted.Script) error {
	w, err := d.Workers.Spawn(ctx, models.Spawn{Name: script.Name, Task: script.Task})
	if err == nil && script.Ticket != "" {
		_, err = d.Tickets.Use(w, script.Ticket)
	}
	if err == nil && script.Watch.Title != "" {
		spec, _ := json.Marshal(map[string]string{"command": script.Watch.Command})
		_, err = d.Watches.Change(ctx, nil, extend.WatchRequest{Action: extend.StartWatch, Dir: d.Cwd, NewWatch: models.NewWatch{Kind: "command", Spec: spec, Title: script.Watch.Title}})
	}
	return err
}

// Pulls gives a branch the pull request that goes with what it has pushed.
func (d *Demo) Pulls(ctx context.Context, branches []forge.Branch) []forge.Lookup {
	found := make([]forge.Lookup, len(branches))
	for i, branch := range branches {
		stages, ref := d.scenario.Of(branch.Name).Pulls, "refs/heads/"+branch.Name
		if stages == nil || !fspath.Exists(filepath.Join(d.origin(), ref)) {
			continue
		}
		res, err := proc.Run(ctx, proc.Cmd{Argv: []string{"git", "rev-list", "main.." + ref}, Dir: d.origin(), Env: scripted.GitEnv()})
		found[i].Err = err
		if pushed := strings.Fields(string(res.Stdout)); len(pushed) > 0 {
			pr := stages[min(len(pushed), len(stages))-1]
			pr.Head, pr.Base, pr.URL = pushed[0], "main", fmt.Sprint("https://example.com/shop/pull/", pr.Number)
			found[i].PR = &pr
		}
	}
	return found
}

// approvePanel needs no person, since the panel is jig's own example.
func (d *Demo) approvePanel(ctx context.Context) error {
	place, err := d.Panels.Locate(d.panel())
	if err != nil {
		return err
	}
	panel, err := d.Panels.Open(ctx, place)
	if err != nil {
		return err
	}
	return d.Panels.Approve(ctx, models.PanelApproval{PanelPlace: place, Seen: panel.Fingerprint})
}

// Preview is that of Requests, with the remote named from the demo's home.
func (d *Demo) Preview(ctx context.Context, request string) (models.Preview, error) {
	p, err := d.Requests.Preview(ctx, request)
	p.Facts = slices.Clone(p.Facts)
	for i, fact := range p.Facts {
		if fact.Value == d.origin() {
			p.Facts[i].Value = "~/origin.git"
		}
	}
	return p, err
}

// Watch is the daemon's, and also spawns the scripted workers once their hooks
// have somebody to ask.
func (d *Demo) Watch(ctx context.Context, show func(models.Snapshot)) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	spawn := sync.OnceFunc(func() {
		go func() {
			_ = d.approvePanel(ctx) // or else the pane asks, as for any other panel
			for _, script := range d.scenario.Workers {
				if err := d.start(ctx, script); err != nil {
					fail(err)
					return
				}
			}
		}()
	})
	err := d.Daemon.Watch(ctx, func(s models.Snapshot) {
		spawn()
		show(s)
	})
	return cmp.Or(context.Cause(ctx), err)
}

// Close ends every worker and deletes all that the demo made.
func (d *Demo) Close() error {
	d.Workers.Wait()
	defer d.unlock()
	logs, err := worker.NewLogs(d.Dirs).Refresh()
	for _, l := range logs {
		err = errors.Join(err, d.Workers.Kill(context.Background(), l.Folder.ID()))
	}
	return errors.Join(err, os.RemoveAll(d.root))
}

// PlayAgent runs a scripted agent, for no longer than its demo runs.
func PlayAgent(ctx context.Context, mode string) error {
	dirs, err := store.Locate(os.Getenv)
	if err != nil {
		return err
	}
	if !store.Held(lockPath(dirs)) {
		return errors.New("this agent only runs inside `jig demo`")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		store.AwaitFree(lockPath(dirs))
		stop()
	}()
	return scripted.Play(ctx, os.Getenv(worker.EnvName), mode == "play")
}
