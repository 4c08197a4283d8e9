package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/extend/panel"
	"jig/engine/extend/tool"
	"jig/engine/sys/ipc"
	"jig/models"
)

// ErrNoScreen reports that no app is open to show a panel.
var ErrNoScreen = errors.New("no app is open")

// newBoard returns a board on the stored approvals.
func (e *Engine) newBoard(changed func()) *panel.Manager {
	return &panel.Manager{Approvals: tool.Approvals(filepath.Join(e.dirs.State, "panels")), Changed: changed}
}

// tellPanels sends a message to the host, in this process or another.
func (e *Engine) tellPanels(ctx context.Context, m ipc.PanelMessage, each func(ipc.PanelReply)) error {
	if err := e.PersonOnly(); err != nil {
		return err
	}
	h, hosting := e.currentDesk().(*host)
	if !hosting {
		return e.client().Panel(ctx, m, each)
	}
	if err := h.CheckPerson(os.Getpid()); err != nil { // no socket stands between to ask this
		return err
	}
	return h.Panel(ctx, os.Getpid(), m, each)
}

func (e *Engine) askPanels(ctx context.Context, m ipc.PanelMessage) (only ipc.PanelReply, err error) {
	err = e.tellPanels(ctx, m, func(r ipc.PanelReply) { only = r })
	return only, err
}

// opening is a message that may open a panel, so it carries the environment.
func opening(verb ipc.PanelVerb, call models.ToolCall) ipc.PanelMessage {
	return ipc.PanelMessage{Verb: verb, ToolCall: call, Env: []byte(strings.Join(os.Environ(), "\x00"))}
}

// LocatePanel returns the place of a folder's panel, opened from here.
func (e *Engine) LocatePanel(folder string) (models.PanelPlace, error) {
	place, err := panel.Locate(folder, e.cwd)
	if err == nil {
		_, err = panel.Load(place.Folder)
	}
	return place, err
}

// NewPanel writes the example panel.
func (e *Engine) NewPanel(folder string) error { return panel.WriteExample(folder) }

// FindPanels lists the panels of the repository and of the user. It runs nothing.
func (e *Engine) FindPanels() (found []models.PanelListing) {
	if at, err := e.locate(""); err == nil {
		found = panel.Find(filepath.Join(at.Root, ".jig", "panels"), e.cwd, "repository")
	}
	return append(found, panel.Find(filepath.Join(e.dirs.Config, "panels"), e.cwd, "user")...)
}

// Panels lists the host's panels with their jobs, and then those in FindPanels.
func (e *Engine) Panels(ctx context.Context) ([]models.PanelListing, error) {
	r, err := e.askPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelList})
	if err != nil && !errors.Is(err, ipc.ErrNoDaemon) {
		return nil, err
	}
	all := append([]models.PanelListing{}, r.Listings...)
	for _, found := range e.FindPanels() {
		if !slices.ContainsFunc(all, func(l models.PanelListing) bool { return l.PanelPlace == found.PanelPlace }) {
			all = append(all, found)
		}
	}
	return all, nil
}

// ShowPanel opens a panel with this process's environment, in every app that
// is open. With none, it returns ErrNoScreen.
func (e *Engine) ShowPanel(ctx context.Context, place models.PanelPlace) (models.Panel, error) {
	r, err := e.askPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelList})
	if errors.Is(err, ipc.ErrNoDaemon) || err == nil && r.Screens == 0 {
		return models.Panel{}, ErrNoScreen
	}
	if err == nil {
		r, err = e.askPanels(ctx, opening(ipc.PanelShow, models.ToolCall{PanelPlace: place}))
	}
	return r.Panel, err
}

// OpenPanel reads a panel anew. Unless it is approved, nothing in it can run yet.
func (e *Engine) OpenPanel(ctx context.Context, place models.PanelPlace) (models.Panel, error) {
	r, err := e.askPanels(ctx, opening(ipc.PanelOpen, models.ToolCall{PanelPlace: place}))
	return r.Panel, err
}

// ApprovePanel allows a panel's tools. Outside the demo, only a key in the app calls it.
func (e *Engine) ApprovePanel(ctx context.Context, a models.PanelApproval) error {
	_, err := e.askPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelApprove, Approval: a})
	return err
}

// DeclinePanel drops an opening or an offer.
func (e *Engine) DeclinePanel(ctx context.Context, place models.PanelPlace) error {
	_, err := e.askPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelDecline, ToolCall: models.ToolCall{PanelPlace: place}})
	return err
}

// ClosePanel closes a panel and stops its jobs.
func (e *Engine) ClosePanel(ctx context.Context, place models.PanelPlace) error {
	_, err := e.askPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelClose, ToolCall: models.ToolCall{PanelPlace: place}})
	return err
}

// ForgetPanels revokes all approvals, closes the panels and stops their jobs.
func (e *Engine) ForgetPanels(ctx context.Context) error {
	if err := e.PersonOnly(); err != nil {
		return err
	}
	// The stored ones go first, whatever state the host is in.
	if err := e.newBoard(nil).Forget(); err != nil {
		return err
	}
	_, err := e.askPanels(ctx, ipc.PanelMessage{Verb: ipc.PanelForget})
	if errors.Is(err, ipc.ErrNoDaemon) || errors.Is(err, ipc.ErrOtherVersion) {
		return nil
	}
	return err
}

// CallTool runs an approved panel's tool to its end: in the host, or else here.
func (e *Engine) CallTool(ctx context.Context, call models.ToolCall) (models.ToolResult, error) {
	if err := tool.CheckArgs(call.Args); err != nil {
		return models.ToolResult{}, err
	}
	r, err := e.askPanels(ctx, opening(ipc.PanelCall, call))
	if errors.Is(err, ipc.ErrNoDaemon) {
		return e.newBoard(nil).Call(ctx, call, os.Environ(), nil)
	}
	return r.Result, err
}
