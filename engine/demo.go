package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"jig/assets"
	"jig/config"
	"jig/engine/agent/demo"
	"jig/engine/proc"
	"jig/engine/store"
	"jig/engine/worker"
	"jig/models"
)

// DemoAgentCommand is the hidden jig command that calls PlayDemoAgent.
const DemoAgentCommand = demo.Command

// Demo is an engine on a throw-away home and repository, whose only agent is scripted.
type Demo struct {
	*Engine
	root     string
	scenario demo.Scenario
	unlock   func()
}

// NewDemo sets the stage. Its caller must Close it.
func NewDemo(ctx context.Context) (*Demo, error) {
	if _, err := proc.Look("git"); err != nil {
		return nil, errors.New("git is not in PATH; install git and try again")
	}
	scenario, err := demo.Load()
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp("", "jig-demo")
	if err != nil {
		return nil, err
	}
	state := filepath.Join(root, "s") // short, for the sockets in it
	dirs := store.Dirs{Home: root, Config: filepath.Join(root, ".config", "jig"), Data: filepath.Join(root, "data", "jig"), State: state, Runtime: state}
	d := &Demo{Engine: New(dirs, filepath.Join(root, "shop"), demo.Agent{}), root: root, scenario: scenario}
	if d.unlock, err = store.Lock(ctx, demoLock(dirs)); err == nil {
		err = d.build(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(root))
	}
	return d, nil
}

func demoLock(dirs store.Dirs) string { return filepath.Join(dirs.Home, "demo.lock") }

func (d *Demo) build(ctx context.Context) error {
	// The built-in terminals keep the demo out of the user's tmux.
	err := store.WriteFile(filepath.Join(d.dirs.Config, config.UserTOML), []byte("[spawn]\nmux = 'pty'\n[notify]\ndesktop = false\n"))
	for name, content := range d.scenario.Files {
		err = errors.Join(err, store.WriteFile(filepath.Join(d.cwd, name), []byte(content)))
	}
	err = errors.Join(err, d.copyTickets())
	err = errors.Join(err, d.NewPanel(filepath.Join(d.cwd, ".jig", "panels", "branches")))
	origin := filepath.Join(d.root, "origin.git")
	for _, args := range [][]string{
		{"init", "-q", "-b", "main"}, {"add", "."}, {"commit", "-qm", "Start the shop's API"},
		{"init", "-q", "--bare", "-b", "main", origin}, {"remote", "add", "origin", origin},
		{"push", "-qu", "origin", "main"}, {"remote", "set-head", "origin", "main"},
	} {
		if err == nil {
			_, err = proc.Run(ctx, proc.Cmd{Argv: append([]string{"git"}, args...), Dir: d.cwd, Env: demo.GitEnv()})
		}
	}
	return err
}

func (d *Demo) copyTickets() error {
	folder := d.tickets("").Folder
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

func (d *Demo) start(ctx context.Context, script demo.Script) error {
	w, err := d.Spawn(ctx, models.Spawn{Name: script.Name, Task: script.Task})
	if err == nil && script.Ticket != "" {
		_, err = d.UseTicket(w, script.Ticket)
	}
	if err == nil && script.Watch.Title != "" {
		spec, _ := json.Marshal(map[string]string{"command": script.Watch.Command})
		_, err = d.changeWatch(ctx, nil, watchRequest{Action: startWatch, Dir: d.cwd, NewWatch: models.NewWatch{Kind: "command", Spec: spec, Title: script.Watch.Title}})
	}
	return err
}

// Watch is the engine's, and also spawns the scripted workers once their hooks
// have somebody to ask.
func (d *Demo) Watch(ctx context.Context, show func(models.Snapshot)) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	spawn := sync.OnceFunc(func() {
		go func() {
			for _, script := range d.scenario.Workers {
				if err := d.start(ctx, script); err != nil {
					fail(err)
					return
				}
			}
		}()
	})
	err := d.Engine.Watch(ctx, func(s models.Snapshot) {
		spawn()
		show(s)
	})
	return cmp.Or(context.Cause(ctx), err)
}

// Close ends every worker and deletes all that the demo made.
func (d *Demo) Close() error {
	d.Engine.Close()
	defer d.unlock()
	logs, err := worker.NewRoster(d.dirs).Refresh()
	for _, l := range logs {
		err = errors.Join(err, d.Kill(context.Background(), l.Folder.ID()))
	}
	return errors.Join(err, os.RemoveAll(d.root))
}

// PlayDemoAgent runs a scripted agent, for no longer than its demo runs.
func PlayDemoAgent(ctx context.Context, mode string) error {
	dirs, err := store.Locate(os.Getenv)
	if err != nil {
		return err
	}
	if !store.Held(demoLock(dirs)) {
		return errors.New("this agent only runs inside `jig demo`")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		store.AwaitFree(demoLock(dirs))
		stop()
	}()
	return demo.Play(ctx, os.Getenv(worker.EnvName), mode == "play")
}
