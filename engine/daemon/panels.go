package daemon

import (
	"cmp"
	"context"
	"fmt"

	"jig/engine/extend/panel"
	"jig/engine/sys/ipc"
	"jig/models"
)

// Panel implements ipc.Handler.
func (s *server) Panel(ctx context.Context, pid int, m ipc.PanelMessage, send func(ipc.PanelReply)) error {
	if m.Verb == ipc.PanelOffer {
		return s.offerPanel(m, send)
	}
	return s.panels.Serve(ctx, pid, m, func(r ipc.PanelReply) {
		r.Screens = int(s.screens.Load())
		send(r)
	})
}

// offerPanel takes an offer from anyone, so it trusts nothing in it.
func (s *server) offerPanel(m ipc.PanelMessage, send func(ipc.PanelReply)) error {
	place, err := panel.Locate(m.Folder, m.Dir)
	if err != nil {
		return err
	}
	from := fmt.Sprintf("%.60s", cmp.Or(m.From, "an agent"))
	title, fresh, err := s.panels.Offer(place, from)
	if err != nil {
		return err
	}
	if fresh {
		s.notify(models.Notification{Event: models.NotifyPanel, Worker: from, Text: fmt.Sprintf("offers the panel %.60q; see 5 Panels", title)})
	}
	send(ipc.PanelReply{})
	return nil
}
