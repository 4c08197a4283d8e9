package gate

import (
	"strings"
	"testing"

	"jig/config"
	"jig/engine/sys/testkit"
	"jig/models"
)

func (w *world) onTicket(dir string) func(...string) []string {
	w.at.Ticket = func() string { return dir }
	return func(calls ...string) []string {
		for i := range calls {
			calls[i] = strings.ReplaceAll(calls[i], "$T", dir)
		}
		return calls
	}
}

func TestAnAgentWritesItsTicketsPagesButNotJigsFiles(t *testing.T) {
	for _, folder := range []string{"data/tickets", ".pi/tickets", ".config/jig/tickets", ".agent/tickets"} {
		w := newWorld(t)
		dir := w.home + "/" + folder + "/ENG-1"
		testkit.Write(t, dir+"/notes.md", "")
		w.link(dir+"/profile.md", w.home+"/.bashrc")
		in := w.onTicket(dir)
		w.expect(allow, in("@write $T/notes.md", "@edit $T/plan.md", "@write $T/card.draft.md", "@write $T/evidence/log.txt",
			"echo found it >> $T/notes.md", "mkdir -p $T/scratch", "cp a.log $T/evidence/", "sed -i s/a/b/ $T/notes.md")...)
		w.expect(ask, in("rm $T/notes.md", "rm -r $T", "mv $T/notes.md .")...)
		w.expect(deny, in("@write $T/ticket.json", "@edit $T/checks.json", "@write $T/card.md", "echo >> $T/evidence/index.md",
			"cp card.md $T", "sed -i s/a/b/ $T/*.json", "@write $T/profile.md", "@write $T/.envrc")...)
		if v := w.decide(in("@write $T/../ENG-2/notes.md")[0]); v.Decision == allow {
			t.Errorf("%s: another ticket's notes are open", folder)
		}
	}
}

func TestALinkCannotMakeAGuardedFolderATicket(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home+"/.agent/settings.json", "")
	w.link(w.home+"/tickets/ENG-1", w.home+"/.agent")
	w.expect(deny, w.onTicket(w.home+"/tickets/ENG-1")("@write $T/settings.json")...)
	w.link(w.home+"/moved", w.home+"/.config")
	w.expect(deny, w.onTicket(w.home+"/moved/jig")("@write $T/config.toml")...)
	w.link(w.home+"/synced", w.home+"/drive/tickets")
	w.expect(allow, w.onTicket(w.home+"/synced/ENG-1")("@write $T/notes.md")...)
}

func TestNotesMayQuoteAPlaceholder(t *testing.T) {
	w := newWorld(t)
	w.machine.Placeholders = func(text string) []string {
		return strings.Fields(strings.Repeat("email#1 ", strings.Count(text, "email#1")))
	}
	in := w.load().onTicket(w.home + "/tickets/ENG-1")
	w.expect(allow, in("echo 'email#1 is affected' >> $T/notes.md")...)
	w.expect(ask, in("echo 'email#1 is affected' | tee $T/notes.md users.txt")...)
}

func TestRulesGovernTheTicketToolByAction(t *testing.T) {
	call := func(action string) string { return "@" + models.ToolTicket + ` {"action":"` + action + `"}` }
	w := newWorld(t)
	if v := w.decide(call("recall")); v.Decision != allow || v.Kind != models.Local || v.Effect != models.Read || v.Action != "recall" {
		t.Errorf("got %+v", v.Finding)
	}
	w.with(config.UserTOML, "[[rules]]\ntool = 'mcp__jig__ticket'\naction = 'close'\ndecision = 'ask'\n")
	w.expect(ask, call("close"))
	w.expect(allow, call("add_check"), call("close_check"))
}
