package daemon

import (
	"path/filepath"
	"slices"
	"time"

	"jig/config"
	"jig/engine/daemon/notify"
	"jig/engine/sys/chars"
	"jig/models"
)

// newsKept is how many notifications a snapshot carries, for a screen that skips some.
const newsKept = 10

// lastDeliveries is how long a daemon that is leaving waits: enough for any
// target, but not for a person to type a passphrase.
const lastDeliveries = 6 * time.Second

func (s *server) finishDeliveries() {
	defer time.AfterFunc(lastDeliveries, s.abandon).Stop()
	s.deliveries.Wait()
}

// notify tells the screens at once, and the user's own targets in the background.
func (s *server) notify(n models.Notification) { s.notifyAll([]models.Notification{n}) }

// notifyAll is notify for several of one event, which the screens and the desktop get as one.
func (s *server) notifyAll(all []models.Notification) {
	to := s.daemon.Settings.Of("").Notify
	for i, n := range all {
		all[i].V, all[i].Time = 1, time.Now().UTC().Format(time.RFC3339)
		s.log.Info("notified", "event", n.Event, "worker", n.Repo+"/"+n.Worker, "text", n.Text)
	}
	s.update(func() {
		if n := notify.Summary(all); to.Events == nil || slices.Contains(to.Events, n.Event) {
			s.news, s.told = append(slices.Clone(s.news[max(0, len(s.news)-newsKept+1):]), n), s.told+1
		}
	})
	// Each target has a short timeout, so leaving waits for them rather than lose one.
	s.deliveries.Go(func() {
		sender := notify.Sender{Run: s.daemon.Workers.Manager.Run, File: filepath.Join(s.daemon.Dirs.State, "notifications.jsonl")}
		if config.IsReference(to.Webhook) {
			sender.Stored = s.daemon.Secrets.Hold("", to.Webhook)
		}
		if err := sender.Send(s.delivering, to, all...); err != nil {
			s.log.Warn("a notification was not delivered", "error", err)
		}
	})
}

// turnsGathered is how long the end of a turn waits for others to be told with it.
const turnsGathered = 2 * time.Second

// noticeTurns notifies of the turns that have ended between two views of the
// workers. The caller holds s.mu. What the agent said stays on this machine.
func (s *server) noticeTurns(before, after []models.Worker) {
	known := make(map[string]int, len(before))
	for _, w := range before {
		known[w.ID] = w.Turns
	}
	for _, w := range after {
		if before == nil || !w.Unread || w.Turns <= known[w.ID] {
			continue
		}
		if s.ended == nil {
			s.deliveries.Go(s.tellTurns)
		}
		s.ended = append(s.ended, models.Notification{Event: models.NotifyTurnDone, Repo: w.Repo.Name, Worker: w.Name, Text: map[models.Ending]string{
			models.EndedDone: "has finished", models.EndedQuestion: "has a question",
			models.EndedFailing: "has stopped after a failed command", models.EndedInError: "has stopped: the model's API failed",
		}[w.Ending]})
	}
}

func (s *server) tellTurns() {
	time.Sleep(turnsGathered)
	s.mu.Lock()
	ended := s.ended
	s.ended = nil
	s.mu.Unlock()
	s.notifyAll(ended)
}

// announce notifies of a new request by its action alone: arguments can hold a secret.
func (s *server) announce(r models.Request) {
	if r.Since.Before(s.started) { // the last daemon has announced it
		return
	}
	text := "wants to use " + r.Tool
	switch {
	case r.Plan:
		text = "has a plan"
	case len(r.Questions) > 0:
		text = "has a question"
	case len(r.Asks) > 0 && r.Asks[0].Action != "":
		text = "wants to run " + r.Asks[0].Action
	}
	s.notify(models.Notification{Event: models.NotifyRequest, Repo: r.Repo.Name, Worker: models.OnHost(r.Host, chars.Clip(r.Who, 100)), Text: chars.Clip(text, 1000)})
}
