package hosts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

// awaitOutput runs a command until it prints all the texts.
func awaitOutput(t *testing.T, m *rig.Machine, line string, texts ...string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		res := m.Run("", strings.Fields(line)...)
		for _, text := range texts {
			if said := res.Text() + string(res.Stderr); !strings.Contains(said, text) {
				return fmt.Errorf("jig %s has no %q:\n%s", line, text, said)
			}
		}
		return nil
	})
}

// ticketsIn sets memory.folder, and returns it.
func ticketsIn(m *rig.Machine, name string) string {
	m.Configure(fmt.Sprintf("[memory]\nfolder = '~/%s'\nticket_pattern = 'ENG-[0-9]+'\n", name))
	return filepath.Join(m.Home, name)
}

func TestARealAgentsNotesAndCardComeHomeAcrossACutLink(t *testing.T) {
	t.Parallel()
	m, pi := rig.New(t), rig.PiDriver()
	here := ticketsIn(m, "mine") + "/ENG-1/"
	big := m.AddHost("big")
	there := ticketsIn(big.Machine, "theirs") + "/ENG-1/"
	cut := make(chan struct{})
	write := pi.Write(there+"notes.md", "## Now\n\nThe exporter leaks a cursor.\n")
	write.After = cut
	model := pi.Start(t, big.Machine, write, pi.Bash("echo pool exhausted"), scripted.Say("found it"))
	big.Login("")
	testkit.Write(t, here+"notes.md", "## Now\n\nBisect the exporter.\n")
	app := m.App(120, 35)

	m.Jig("spawn", "api", "--host", "big", "--agent", "pi", "--prompt", "ENG-1: checkout hangs")
	rig.AwaitTold(t, model, "Bisect the exporter.")
	app.Press("3")
	app.Await("ENG-1", "big:api", "Bisect the exporter.")

	big.Cut()
	close(cut)
	big.AwaitFile(there+"evidence/index.md", "bash")
	testkit.Write(t, here+"notes.md", "## Now\n\nAsk about the replica.\n")
	big.Mend()
	app.Await("The exporter leaks a cursor.", "notes.conflict-")
	kept, _ := filepath.Glob(here + "notes.conflict-*.md")
	testkit.Equal(t, "the versions set aside", len(kept), 1)
	testkit.Contains(t, testkit.Read(t, kept[0]), "Ask about the replica.")
	m.AwaitFile(here+"evidence/index.md", "bash")
	testkit.Write(t, here+"plan.md", "- [ ] Close the rows\n")
	big.AwaitFile(there+"plan.md", "Close the rows")

	m.Await("api", "idle")
	model.Then(pi.Write(there+"card.draft.md", "## Problem\nCheckout hung.\n## Cause\nA leaked cursor.\n## Fix\nClose it in export.go.\n"), scripted.Say("done"))
	app.Press("x")
	app.Await("Close ENG-1?")
	app.Press("y")
	m.AwaitFile(here+"card.md", "Close it in export.go.")
	app.Await("✓ ENG-1")
	testkit.Contains(t, m.Jig("ticket"), "closed")
	testkit.Contains(t, m.Jig("ticket", "recall", "ENG-1"), "A leaked cursor.")
	testkit.Eventually(t, func() error {
		if _, err := os.Stat(here + "card.draft.md"); err == nil {
			return errors.New("the draft is still there")
		}
		return nil
	})
}

func TestOnlyThePersonGivesAHostATicket(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	here := ticketsIn(m, "mine")
	big := m.AddHost("big")
	there := ticketsIn(big.Machine, "theirs")
	for _, key := range []string{"ENG-1", "ENG-2"} {
		testkit.Write(t, filepath.Join(here, key, "notes.md"), "## Now\n\nPrivate to "+key+".\n")
	}
	m.Jig("spawn", "api", "--host", "big", "--", "cat")

	// One that is new comes home. One that is here already stays apart.
	big.Jig("ticket", "ENG-7", "--worker", "api")
	testkit.Write(t, there+"/ENG-7/notes.md", "## Now\n\nBegun there.\n")
	testkit.Contains(t, m.Jig("ticket"), "Begun there.", "active for big:api")
	big.Jig("ticket", "ENG-1", "--worker", "api")
	testkit.Write(t, there+"/ENG-1/notes.md", "## Now\n\nAnother story.\n")
	m.Refuses(1, "that you did not send", "ticket", "--worker", "api")
	awaitOutput(t, m, "ticket", "Private to ENG-1.")
	awaitOutput(t, m, "ticket ENG-1", "that you did not send")
	testkit.Contains(t, testkit.Read(t, there+"/ENG-1/notes.md"), "Another story.")

	awaitOutput(t, m, "ticket ENG-1 --worker api", "active for big:api", "Private to ENG-1.", "kept both versions")
	testkit.Contains(t, testkit.Read(t, there+"/ENG-1/notes.md"), "Private to ENG-1.")

	// A message gives a ticket only to a worker that has none.
	m.Jig("send", "api", "see ENG-2")
	testkit.Equal(t, "a ticket that was only mentioned went", strings.Contains(big.Jig("ticket"), "ENG-2"), false)
	m.Jig("ticket", "off", "--worker", "api")
	m.Jig("send", "api", "take ENG-2")
	testkit.Contains(t, testkit.Read(t, there+"/ENG-2/notes.md"), "Private to ENG-2.")

	// A card that is written here closes the ticket there.
	m.Jig("ticket", "ENG-2", "--worker", "api")
	testkit.Contains(t, m.Jig("ticket", "close", "--worker", "api"), "Drafted "+here)
	testkit.Write(t, here+"/ENG-2/card.draft.md", "## Problem\nIt hung.\n## Cause\nA leak.\n## Fix\nClose it.\n")
	testkit.Contains(t, m.Jig("ticket", "close", "ENG-2"), "Closed ENG-2")
	testkit.Equal(t, "it is still active there", strings.Contains(big.Jig("ticket"), "active"), false)

	m.Jig("ticket", "ENG-3", "--worker", "api")
	testkit.Write(t, there+"/ENG-3/notes.md", "## Now\n\nLast words.\n")
	m.Jig("rm", "--force", "api")
	testkit.Contains(t, testkit.Read(t, here+"/ENG-3/notes.md"), "Last words.")
}

func TestAHostsWatchesAreShownHereAndPolledThere(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.AddHost("big")
	m.Jig("spawn", "api", "--host", "big", "--", "cat")
	polled := m.Jig("watch", "add", "command", "--worker", "api", "--title", "The build", "--", `echo "$HOME" >> polls; test -e built`)
	exit := m.Jig("watch", "add", "worker", "api")
	testkit.Contains(t, m.Jig("watch", "list"), polled, exit, "big:api", "worker api")
	testkit.Contains(t, m.Jig("watch", "list", "--json"), `"host": "big"`)
	m.Jig("watch", "stop", exit)
	testkit.Contains(t, m.Jig("watch", "show", exit), "stopped")
	m.Refuses(1, "no such watch", "watch", "poll", "big:00000000")

	app, tree := m.App(120, 35), big.Worker("api").Dir
	app.Press("4")
	app.Await("The build", "big:api", "open")
	big.Cut()
	app.Await("stale", "last heard from")
	app.Resize(40, 20)
	app.AwaitGone("STATUS")
	app.Await("The build", "stale")
	testkit.Write(t, tree+"/built", "")
	big.Mend()
	app.AwaitGone("stale")
	m.Run("", "watch", "poll", polled) // it may have been polled already
	app.Await("succeeded")
	testkit.Equal(t, "polls that ran elsewhere", strings.ReplaceAll(testkit.Read(t, tree+"/polls"), big.Home+"\n", ""), "")
	stored, _ := filepath.Glob(m.State("watches", "*"))
	testkit.Equal(t, "the watches stored here", len(stored), 0)
}

func TestAnIssuesTicketGoesToAHostAndItsAgentsWatchIsResumedFromHere(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	here := ticketsIn(m, "mine")
	big := m.AddHost("big")
	there := ticketsIn(big.Machine, "theirs")
	testkit.Program(t, big.Bin("claude"), "#!/bin/sh\nexec cat\n")
	testkit.Write(t, filepath.Join(m.Repo, "issues", "paging.md"), "# Page the list\n\n**Status:** Planned\n")
	testkit.Write(t, here+"/paging/notes.md", "## Now\n\nUse a cursor.\n")
	m.Jig("spawn", "api", "--issue", "paging", "--host", "big", "--agent", "claude")
	api := big.Worker("api")
	testkit.Contains(t, api.Run(api.Payload("UserPromptSubmit", "", nil), "hook", "claude").Text(), "Use a cursor.")
	testkit.Write(t, there+"/paging/notes.md", "## Now\n\nThe cursor works.\n")
	testkit.Contains(t, m.Jig("ticket"), "The cursor works.", "active for big:api")

	// A command that is missing fails its polls, and three of those pause it.
	id := "big:" + strings.Fields(api.Jig("watch", "add", "command", "--title", "The build", "--", "./built"))[0]
	testkit.Contains(t, m.Jig("watch", "list"), id, "big:api", "The build")
	testkit.Eventually(t, func() error {
		m.Run("", "watch", "poll", id) // one that is paused refuses
		if shown := m.Jig("watch", "show", id); !strings.Contains(shown, "paused") {
			return errors.New(shown)
		}
		return nil
	})
	testkit.Program(t, api.Dir+"/built", "#!/bin/sh\n")
	m.Jig("watch", "resume", id)
	awaitOutput(t, m, "watch show "+id, "succeeded")
}
