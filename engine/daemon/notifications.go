package engine

import (
	"path/filepath"
	"slices"
	"time"

	"jig/config"
	"jig/engine/daemon/notify"
	"jig/models"
)

// newsKept is how many notifications a snapshot carries, for a screen that skips some.
const newsKept = 10

// lastDeliveries is how long a host that is leaving waits: enough for any
// target, but not for a person to type a passphrase.
const lastDeliveries = 6 * time.Second

func (h *host) finishDeliveries() {
	defer time.AfterFunc(lastDeliveries, h.abandon).Stop()
	h.deliveries.Wait()
}

// notify tells the screens at once, and the user's own targets in the background.
func (h *host) notify(n models.Notification) {
	e, to := h.engine, h.engine.configOf("").Notify
	n.V, n.Time = 1, time.Now().UTC().Format(time.RFC3339)
	h.log.Info("notified", "event", n.Event, "worker", n.Repo+"/"+n.Worker, "text", n.Text)
	h.update(func() {
		if to.Events == nil || slices.Contains(to.Events, n.Event) {
			h.news, h.told = append(slices.Clone(h.news[max(0, len(h.news)-newsKept+1):]), n), h.told+1
		}
	})
	// Each target has a short timeout, so leaving waits for them rather than lose one.
	h.deliveries.Go(func() {
		sender := notify.Sender{Run: e.workers.Run, File: filepath.Join(e.dirs.State, "notifications.jsonl")}
		if config.IsReference(to.Webhook) {
			sender.Stored = e.hold("", to.Webhook)
		}
		if err := sender.Send(h.delivering, n, notify.Targets(to)); err != nil {
			h.log.Warn("a notification was not delivered", "error", err)
		}
	})
}

// announce notifies of a new request by its action alone: arguments can hold a secret.
func (h *host) announce(r models.Request) {
	if r.Since.Before(h.started) { // the last host has announced it
		return
	}
	text := "wants to use " + r.Tool
	switch {
	case len(r.Questions) > 0:
		text = "has a question"
	case len(r.Asks) > 0 && r.Asks[0].Action != "":
		text = "wants to run " + r.Asks[0].Action
	}
	h.notify(models.Notification{Event: models.NotifyRequest, Repo: r.Repo.Name, Worker: r.Who, Text: text})
}
