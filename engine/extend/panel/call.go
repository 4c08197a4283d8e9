package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"jig/engine/extend/program"
	"jig/engine/sys/proc"
	"jig/models"
)

// Call runs a tool to its end. An open panel's tool gets the environment of its
// opening, and any other gets env. If env is nil, the tool gets fallback, and
// runs the programs that were found at approval.
func (m *Manager) Call(ctx context.Context, call models.ToolCall, env, fallback []string) (models.ToolResult, error) {
	t, _, err := m.check(ctx, call, env, fallback)
	if err != nil {
		return models.ToolResult{}, err
	}
	return t.Call(ctx, call.Args)
}

// check reads the manifest and every file again, and returns the tool and the
// panel's title if all is as approved.
func (m *Manager) check(ctx context.Context, call models.ToolCall, env, fallback []string) (program.Tool, string, error) {
	e, _ := m.peek(call.PanelPlace)
	call.Dir = cmp.Or(call.Dir, e.Dir)
	approved, err := m.approved(e, call.PanelPlace)
	if err = cmp.Or(program.CheckArgs(call.Args), err); err != nil {
		return program.Tool{}, "", err
	}
	call.Dir = cmp.Or(call.Dir, approved.Dir)
	var pinned program.Fingerprint
	switch {
	case e.State == models.PanelOpen:
		env, pinned = e.env, e.pinned
	case env == nil:
		env, pinned = fallback, approved
	}
	manifest, now, err := resolve(ctx, call.PanelPlace, env, pinned)
	if err != nil {
		return program.Tool{}, "", err
	}
	t, err := now.Check(approved, call.Tool)
	if errors.As(err, new(*program.Refusal)) {
		err = fmt.Errorf("%w\nOpen it to read and approve what it runs: `jig panel open %s`", err, proc.Quote(call.Folder))
	}
	return t, manifest.Title, err
}
