package workers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/models"
	"jig/views/ui"
)

// entry is one line of a timeline.
type entry struct {
	time   time.Time
	text   string
	colour ui.Ink
}

// timelineContent tells what a worker has done, the newest first.
func timelineContent(events []models.Event, saved []models.Checkpoint, zone *time.Location) content {
	return func(t *ui.Theme, size ui.Size) []string {
		entries := eventEntries(t, events)
		for _, c := range saved {
			if len(events) > 0 && c.Time.After(events[0].Time) {
				entries = append(entries, entry{c.Time, "checkpoint " + c.ID + ", " + c.Cause, t.Dim})
			}
		}
		slices.SortStableFunc(entries, func(a, b entry) int { return a.time.Compare(b.time) })
		var lines []string
		for _, e := range slices.Backward(entries) {
			clock := t.Dim.Paint(e.time.In(zone).Format("15:04:05 "))
			lines = append(lines, ui.Hang(clock, ui.Prose(e.colour, ui.Clean(e.text), size.Width-ui.Width(clock)))...)
		}
		return lines
	}
}

// eventEntries puts a call's failure on the line of the call.
func eventEntries(t *ui.Theme, events []models.Event) (entries []entry) {
	open := map[string]int{}
	for _, e := range events {
		failure := e.Text
		if e.Type == models.EventNonZero {
			failure = fmt.Sprint("exit code ", e.Code)
		}
		if i, ok := open[e.Call]; ok && failure != "" && (e.Type == models.EventNonZero || e.Type == models.EventDone) {
			entries[i].text, entries[i].colour = entries[i].text+" ✗ "+failure, t.Bad
			delete(open, e.Call)
		}
		if e.Type == models.EventCall {
			open[e.Call] = len(entries)
		}
		if text, colour := tell(t, e); text != "" {
			entries = append(entries, entry{e.Time, text, colour})
		}
	}
	return entries
}

// withDetail is the event's detail after a label, or else the fallback.
func withDetail(e models.Event, label, fallback string) string {
	if e.Detail == "" {
		return fallback
	}
	return label + e.Detail
}

// tell puts an event in words, or returns none for one that is only bookkeeping.
func tell(t *ui.Theme, e models.Event) (string, ui.Ink) {
	switch e.Type {
	case models.EventSpawned:
		return "spawned from " + cmp.Or(e.Origin, &models.Origin{}).Base, t.Accent
	case models.EventQueued:
		return cmp.Or(e.Text, "queued"), t.Accent
	case models.EventLaunched:
		return "started", t.Accent
	case models.EventHungUp:
		return "its terminal was closed", t.Bad
	case models.EventRestored:
		return "restored", t.Accent
	case models.EventUndone:
		return "you returned it to " + e.Hash + " (" + e.Text + ")", t.Accent
	case models.EventExited:
		return cmp.Or(e.Text, fmt.Sprintf("exited with code %d", e.Code)), t.Dim
	case models.EventFailed:
		return "failed: " + e.Text, t.Bad
	case models.EventPrompt:
		return withDetail(e, "prompt: ", "got a prompt"), t.Info
	case models.EventSent:
		return "was sent a message", t.Dim
	case models.EventCall:
		return cmp.Or(e.Detail, e.Text, "a call"), t.Plain
	case models.EventBlocked:
		return strings.TrimSuffix("blocked: "+cmp.Or(e.Detail, e.Text)+" · "+cause(e.Cause), " · "), t.Bad
	case models.EventSwept:
		return cmp.Or(e.Text, "you kept what the sandbox took back"), t.Bad
	case models.EventAsked:
		return "asked: " + cmp.Or(e.Detail, e.Text), t.Warn
	case models.EventAnswered:
		return answer(models.Choice(e.Text)), t.Warn
	case models.EventDialog:
		return "showed its own dialog", t.Warn
	case models.EventNotice, models.EventRefLost:
		return e.Text, t.Warn
	case models.EventCommit:
		return fmt.Sprintf("commit %.7s %s", e.Hash, e.Text), t.Good
	case models.EventIdle:
		if e.Ending == models.EndedInError {
			return "API error: " + e.Text, t.Bad
		}
		return cmp.Or(e.Text, withDetail(e, "said: ", "finished its turn")), t.Info
	case models.EventScreen:
		return cmp.Or(e.Text, map[models.Activity]string{models.Waiting: "was interrupted", models.InDialog: "showed its own dialog"}[e.Activity]), t.Warn
	default:
		return tellOfLanding(t, e)
	}
}

func tellOfLanding(t *ui.Theme, e models.Event) (string, ui.Ink) {
	switch {
	case e.Type == models.EventChecked && e.Code == 0 && e.Text == "":
		return "its check passed", t.Good
	case e.Type == models.EventChecked:
		return strings.TrimSuffix("its check failed: "+e.Text, ": "), t.Bad
	case e.Type == models.EventForeseen:
		return e.Text, t.Warn
	case e.Type == models.EventLanded:
		return "landed on " + e.Text, t.Accent
	case e.Type == models.EventRefused:
		return "not landed: " + e.Text, t.Bad
	default:
		return tellOfDaemon(t, e)
	}
}

// answer has no words for a request that reached nobody: the blocked call says why.
func answer(choice models.Choice) string {
	return map[models.Choice]string{
		models.AllowOnce: "you allowed it", models.AllowSession: "you allowed it for the session",
		models.AllowAlways: "you allowed it always", models.Decline: "you declined it",
		models.Choice(models.ErrorDismissed): "the request ended unanswered",
	}[choice]
}

func cause(kind models.ErrorKind) string {
	return cmp.Or(map[models.ErrorKind]string{
		models.ErrorDenied: "denied by policy", models.ErrorNoScreen: "jig was not open", models.ErrorDismissed: "not answered",
		models.ErrorInvalid: "invalid arguments", models.ErrorInternal: "jig could not decide",
	}[kind], string(kind))
}

func tellOfDaemon(t *ui.Theme, e models.Event) (string, ui.Ink) {
	switch {
	case e.Type == models.EventPull && e.Pull != nil:
		return strings.TrimSpace(fmt.Sprintf("#%d %s %s", e.Pull.Number, e.Pull.State, strings.Join(e.Pull.Problems(), " "))), t.Accent
	case e.Type == models.EventNudged:
		return "nudged: " + string(e.Nudge), t.Warn
	case e.Type == models.EventUnheard:
		return fmt.Sprintf("the %s nudge did not arrive: %s", e.Nudge, e.Text), t.Bad
	case e.Type == models.EventEscalated && e.Nudge != "":
		return "no more nudges: " + string(e.Nudge), t.Bad
	case e.Type == models.EventAsleep:
		return "put to sleep: " + e.Text, t.Dim
	case e.Type == models.EventWoke:
		return "woken", t.Dim
	case e.Type == models.EventWakeFailed:
		return "could not be woken: " + e.Text, t.Bad
	case e.Type == models.EventHeld:
		return e.Text, t.Warn
	case e.Type == models.EventCard:
		return "owes the card of " + e.Text, t.Warn
	case e.Type == models.EventKept, e.Type == models.EventDoubt:
		return e.Text, t.Warn
	default:
		return "", t.Plain
	}
}
