package app

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// checkScreens holds every state that a test reaches against the table by which
// the config finds clashes: what is bound together must share a screen there.
func (s *session) checkScreens() {
	pane := s.model.pane()
	shared, ids := action.Help.Action().On, []action.ID(nil)
	if pane.Typing() {
		shared = ^action.Screens(0)
	}
	for _, k := range pane.Keys() {
		for _, id := range k.Actions {
			shared, ids = shared&id.Action().On, append(ids, id)
		}
	}
	if shared == 0 {
		s.t.Fatalf("%v are bound together, but share no screen in the table of actions", ids)
	}
}

func rebound(t *testing.T, keymap action.Keymap) *session {
	return openWith(t, 120, 30, func(o *Options) { o.Keymap = keymap })
}

func answerKeys() action.Keymap {
	return action.Keymap{
		action.Allow: {"enter"}, action.Decline: {"N"}, action.Explain: {"w"}, action.Back: {"b"},
		action.AllowAlways: nil, action.Approvals: {"R"},
	}
}

func pushes(names ...string) (s models.Snapshot) {
	for _, name := range names {
		s.Requests = append(s.Requests, shellRequest(name, "git push", "git push", time.Second))
	}
	return s
}

func TestReboundKeysAnswerAndTheOldOnesDoNot(t *testing.T) {
	s := rebound(t, answerKeys())
	s.send(pushes("one", "two"))
	s.press("R")
	s.shows("[R Approvals]", "enter allow N decline s session w say why tab later b back")
	for _, old := range []string{"y", "n", "A"} {
		s.deliberately(old)
	}
	s.answered()
	s.deliberately("enter")
	s.answered(models.Answer{Request: "one-1", Choice: models.AllowOnce, Seen: "seen"})
	s.press("esc") // it stays, whatever else goes back
	s.shows("[1 Workers]")
}

func TestTheGuardFollowsTheBindings(t *testing.T) {
	s := rebound(t, answerKeys())
	s.send(pushes("one", "two"))
	s.press("R")
	for _, key := range []string{"enter", "N", "s"} {
		s.wait(340 * time.Millisecond)
		s.press(key)
	}
	s.answered()
	s.press("w", "n", "o", "enter")
	declined := models.Answer{Request: "one-1", Choice: models.Decline, Reason: "no", Seen: "seen"}
	s.answered(declined)
	// The key that sent the reason is still held, and it also allows.
	s.wait(500 * time.Millisecond)
	for range 20 {
		s.press("enter")
		s.wait(30 * time.Millisecond)
	}
	s.wait(time.Second)
	s.answered(declined)
}

func TestNoScreenNamesAKeyThatHasMoved(t *testing.T) {
	keymap := action.Keymap{}
	for id := range action.Count {
		keymap[id] = []string{string(rune('ア' + int(id)))}
	}
	stale := regexp.MustCompile(`(?i:press|then|or|;) ([b-zA-Z0-9/?]|a to|esc|enter|tab|space)\b`)
	for _, snapshot := range []models.Snapshot{{}, busyDay()} {
		s := rebound(t, keymap)
		s.send(snapshot)
		for _, tab := range s.model.tabs {
			s.deliberately(keymap[tab.key][0])
			s.shows("["+keymap[tab.key][0]+" "+tab.name+"]", keymap[action.Help][0]+" help")
			text := s.text() + strings.Join(s.model.theme.Help("", ui.Resolve(keymap, tab.pane.Keys())[0], 200), "\n")
			if found := stale.FindString(text); found != "" {
				t.Errorf("%q is on\n%s", found, text)
			}
		}
	}
	s := rebound(t, keymap)
	s.send(models.Snapshot{Daemon: 7})
	s.shows("Press " + keymap[action.NewWorker][0] + " to give an agent a task")
}
