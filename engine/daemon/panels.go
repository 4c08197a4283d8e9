package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"jig/engine/extend/panel"
	"jig/engine/sys/ipc"
	"jig/models"
)

// Panel implements ipc.PanelHandler.
func (h *host) Panel(ctx context.Context, pid int, m ipc.PanelMessage, send func(ipc.PanelReply)) error {
	if m.Verb == ipc.PanelOffer {
		return h.offerPanel(m, send)
	}
	return h.panels.Serve(ctx, pid, m, func(r ipc.PanelReply) {
		r.Screens = int(h.screens.Load())
		send(r)
	})
}

// callPanel calls an approved panel's tool for the host itself. It runs
// where the panel is open, or else where it was last approved.
func (h *host) callPanel(ctx context.Context, folder, name string, args json.RawMessage) (models.ToolResult, error) {
	place, err := panel.Locate(folder, "/")
	if err != nil {
		return models.ToolResult{}, err
	}
	place.Dir = ""
	return h.panels.Call(ctx, models.ToolCall{PanelPlace: place, Tool: name, Args: args}, nil, os.Environ())
}

// offerPanel takes an offer from anyone, so it trusts nothing in it.
func (h *host) offerPanel(m ipc.PanelMessage, send func(ipc.PanelReply)) error {
	place, err := panel.Locate(m.Folder, m.Dir)
	if err != nil {
		return err
	}
	from := fmt.Sprintf("%.60s", cmp.Or(m.From, "an agent"))
	title, fresh, err := h.panels.Offer(place, from)
	if err != nil {
		return err
	}
	if fresh {
		h.notify(models.Notification{Event: models.NotifyPanel, Worker: from, Text: fmt.Sprintf("offers the panel %.60q; see 5 Panels", title)})
	}
	send(ipc.PanelReply{})
	return nil
}
