// Package extend holds the engine's parts for watches, panels and plugins. The
// packages below it store and run them, and offer them to agents as tools.
package extend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/extend/panel"
	"jig/engine/extend/program"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// Panels opens panels and calls their tools. Open panels and their jobs live in
// the daemon, so most methods are a message to it.
type Panels struct {
	Dirs   store.Dirs
	Repos  *work.Repos
	Client ipc.Client
}

// ErrNoScreen reports that no app is open to show a panel.
var ErrNoScreen = errors.New("no app is open")

// NewManager returns a manager of panels on the stored approvals.
func (ps *Panels) NewManager(changed func()) *panel.Manager {
	return &panel.Manager{Approvals: ps.Dirs.PanelApprovals(), Changed: changed}
}

// tell sends a message to the daemon.
func (ps *Panels) tell(ctx context.Context, m ipc.PanelMessage, each func(ipc.PanelReply)) error {
	if err := person.Only(ps.Dirs); err != nil {
		return err
	}
	return ps.Client.Panel(ctx, m, each)
}

func (ps *Panels) ask(ctx context.Context, m ipc.PanelMessage) (only ipc.PanelReply, err error) {
	err = ps.tell(ctx, m, func(r ipc.PanelReply) { only = r })
	return only, err
}

// opening is a message that may open a panel, so it carries the environment.
func opening(verb ipc.PanelVerb, call models.ToolCall) ipc.PanelMessage {
	return ipc.PanelMessage{Verb: verb, ToolCall: call, Env: []byte(strings.Join(os.Environ(), "\x00"))}
}

// Locate returns the place of a folder's panel, opened from here.
func (ps *Panels) Locate(folder string) (models.PanelPlace, error) {
	place, err := panel.Locate(folder, ps.Repos.Cwd)
	if err == nil {
		_, err = panel.Load(place.Folder)
	}
	return place, err
}

// WriteExample writes the example panel.
func (ps *Panels) WriteExample(folder string) error { return panel.WriteExample(folder) }

// Find lists the panels of the repository and of the user. It runs nothing.
func (ps *Panels) Find() (found []models.PanelListing) {
	if at, err := ps.Repos.Locate(""); err == nil {
		found = panel.Find(filepath.Join(at.Root, ".jig", "panels"), ps.Repos.Cwd, "repository")
	}
	return append(found, panel.Find(filepath.Join(ps.Dirs.Config, "panels"), ps.Repos.Cwd, "user")...)
}

// List lists the daemon's panels with their jobs, and then those that Find gives.
func (ps *Panels) List(ctx context.Context) ([]models.PanelListing, error) {
	r, err := ps.ask(ctx, ipc.PanelMessage{Verb: ipc.PanelList})
	if err != nil && !errors.Is(err, ipc.ErrNoDaemon) {
		return nil, err
	}
	all := append([]models.PanelListing{}, r.Listings...)
	for _, found := range ps.Find() {
		if !slices.ContainsFunc(all, func(l models.PanelListing) bool { return l.PanelPlace == found.PanelPlace }) {
			all = append(all, found)
		}
	}
	return all, nil
}

// Show opens a panel with this process's environment, in every app that
// is open. With none, it returns ErrNoScreen.
func (ps *Panels) Show(ctx context.Context, place models.PanelPlace) (models.Panel, error) {
	r, err := ps.ask(ctx, ipc.PanelMessage{Verb: ipc.PanelList})
	if errors.Is(err, ipc.ErrNoDaemon) || err == nil && r.Screens == 0 {
		return models.Panel{}, ErrNoScreen
	}
	if err == nil {
		r, err = ps.ask(ctx, opening(ipc.PanelShow, models.ToolCall{PanelPlace: place}))
	}
	return r.Panel, err
}

// Open reads a panel anew. Unless it is approved, nothing in it can run yet.
func (ps *Panels) Open(ctx context.Context, place models.PanelPlace) (models.Panel, error) {
	r, err := ps.ask(ctx, opening(ipc.PanelOpen, models.ToolCall{PanelPlace: place}))
	return r.Panel, err
}

// Approve allows a panel's tools. Outside the demo, only a key in the app calls it.
func (ps *Panels) Approve(ctx context.Context, a models.PanelApproval) error {
	_, err := ps.ask(ctx, ipc.PanelMessage{Verb: ipc.PanelApprove, Approval: a})
	return err
}

// Decline drops an opening or an offer.
func (ps *Panels) Decline(ctx context.Context, place models.PanelPlace) error {
	_, err := ps.ask(ctx, ipc.PanelMessage{Verb: ipc.PanelDecline, ToolCall: models.ToolCall{PanelPlace: place}})
	return err
}

// Close closes a panel and stops its jobs.
func (ps *Panels) Close(ctx context.Context, place models.PanelPlace) error {
	_, err := ps.ask(ctx, ipc.PanelMessage{Verb: ipc.PanelClose, ToolCall: models.ToolCall{PanelPlace: place}})
	return err
}

// Forget revokes all approvals, closes the panels and stops their jobs.
func (ps *Panels) Forget(ctx context.Context) error {
	if err := person.Only(ps.Dirs); err != nil {
		return err
	}
	// The stored ones go first, whatever state the daemon is in.
	if err := ps.NewManager(nil).Forget(); err != nil {
		return err
	}
	_, err := ps.ask(ctx, ipc.PanelMessage{Verb: ipc.PanelForget})
	if errors.Is(err, ipc.ErrNoDaemon) || errors.Is(err, ipc.ErrOtherVersion) {
		return nil
	}
	return err
}

// Call runs an approved panel's tool to its end: in the daemon, or else here.
func (ps *Panels) Call(ctx context.Context, call models.ToolCall) (models.ToolResult, error) {
	if err := program.CheckArgs(call.Args); err != nil {
		return models.ToolResult{}, err
	}
	r, err := ps.ask(ctx, opening(ipc.PanelCall, call))
	if errors.Is(err, ipc.ErrNoDaemon) {
		return ps.NewManager(nil).Call(ctx, call, os.Environ(), nil)
	}
	return r.Result, err
}

// Check says what a panel would run from here, or else all that is wrong with it.
func (ps *Panels) Check(ctx context.Context, place models.PanelPlace) (string, error) {
	p, err := panel.Inspect(ctx, place, os.Environ())
	problems, lines := []error{err}, []string{fmt.Sprintf("The panel %q has no mistakes. Nothing was run.", p.Title)}
	for _, t := range p.Tools {
		if t.Problem != "" {
			problems = append(problems, fmt.Errorf("%s: tools.%s.command: %s", filepath.Join(place.Folder, panel.ManifestName), t.Name, t.Problem))
		}
		lines = append(lines, fmt.Sprintf("  %s runs %s", t.Name, strings.Join(append([]string{t.Program}, t.Files...), " with ")))
	}
	if err := errors.Join(problems...); err != nil {
		return "", err
	}
	return strings.Join(lines, "\n"), nil
}

// Offer puts an agent's panel in the app's list, for a person to approve.
func (ps *Panels) Offer(ctx context.Context, place models.PanelPlace) (string, error) {
	m := ipc.PanelMessage{Verb: ipc.PanelOffer, ToolCall: models.ToolCall{PanelPlace: place}, From: os.Getenv(worker.EnvName)}
	err := ps.Client.Panel(ctx, m, func(ipc.PanelReply) {})
	if errors.Is(err, ipc.ErrNoDaemon) {
		return "", fmt.Errorf("jig is not open, so nothing was offered. Ask the user to run `jig panel open %s`", proc.Quote(place.Folder))
	}
	return "Offered. The user finds it in jig under 5 Panels, and nothing in it runs until they approve it. Do not wait for that.", err
}
