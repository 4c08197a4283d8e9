package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

const (
	poolFailure = "ERROR PoolTimeoutError: OrderService could not get a connection"
	leakCard    = "## Problem\nCheckout hangs with " + poolFailure + "\n## Cause\nThe exporter leaked a cursor.\n## Fix\nClose it in export.go.\n"
	// The folder lies in a guarded one, where nothing but the ticket may be written.
	ticketsConfig = "memory.ticket_pattern = 'ENG-[0-9]+'\nmemory.folder = '~/.config/jig/tickets'\n"
)

func ticketFile(m *rig.Machine, name string) string {
	return filepath.Join(m.Home, ".config", "jig", "tickets", "ENG-1", name)
}

// firstWith waits for the first request that holds text.
func firstWith(t *testing.T, model *scripted.Model, text string) (request string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		heard := model.Heard()
		at := slices.IndexFunc(heard, func(request string) bool { return strings.Contains(request, text) })
		if at < 0 {
			all := strings.Join(heard, "\n")
			return fmt.Errorf("no request holds %q; the last ends …%s", text, all[max(0, len(all)-1500):])
		}
		request = heard[at]
		return nil
	})
	return request
}

// takeUp has an agent take ENG-1 up, meet an error and note it. No screen is
// open, so a call that needed a person would be blocked.
func takeUp(t *testing.T, d rig.Driver, m *rig.Machine) *rig.Session {
	testkit.Write(t, ticketFile(m, "notes.md"), "## Now\n\nReproduce the hang.\n\n## Decisions\n")
	testkit.Write(t, m.Home+"/wipe.sh", "echo wiped > "+ticketFile(m, "evidence/index.md")+"\n")
	s := &rig.Session{T: t, Driver: d, M: m, Model: d.Start(t, m,
		d.Bash("echo '"+poolFailure+"'; exit 1"),
		d.Bash("sh ~/wipe.sh"),
		d.Bash("echo 'Not the cache.' >> "+ticketFile(m, "notes.md")),
		d.Write(ticketFile(m, "queries.md"), "select 1\n"),
		d.Ticket(map[string]any{"action": "add_check", "text": "Is the replica behind?"}),
	)}
	m.Jig("spawn", "api", "--agent", d.Agent, "--prompt", "Look into ENG-1")
	testkit.Contains(t, firstWith(t, s.Model, "Look into ENG-1"), "Ticket ENG-1 is active", "Reproduce the hang.")
	firstWith(t, s.Model, "Check 1 is open")
	s.Tree = m.Await("api", "idle").Worktree
	testkit.Contains(t, testkit.Read(t, ticketFile(m, "notes.md")), "Not the cache.")
	testkit.Equal(t, "the file that it wrote", testkit.Read(t, ticketFile(m, "queries.md")), "select 1\n")
	firstWith(t, s.Model, "index.md: Read-only file system")
	evidence, _ := filepath.Glob(ticketFile(m, "evidence/*-bash-*"))
	if len(evidence) == 0 {
		t.Fatal("the failed command left no evidence")
	}
	testkit.Contains(t, testkit.Read(t, evidence[0]), poolFailure)
	return s
}

func TestNotesOutliveACompactionAndACardReachesALaterTicket(t *testing.T) {
	for _, d := range []rig.Driver{rig.ClaudeDriver(), rig.PiDriver()} {
		t.Run(d.Agent, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			testkit.Commit(t, m.Repo, "issues/ENG-2.md", "# Refunds hang\n\n"+poolFailure+"\n\nPerhaps ENG-9.\n", "Add an issue")
			testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
			hosted := m.Publish(m.OnGitHub(ticketsConfig), m.Repo, m.Remote)
			s := takeUp(t, d, m)

			// The conversation has never held these words, so no summary can.
			testkit.Write(t, ticketFile(m, "notes.md"), "## Now\n\nBisect the exporter.\n\n## Decisions\n")
			full := d.Bash("echo filling up")
			full.Tokens = 990_000
			s.Model.Then(full)
			m.Jig("send", "api", "go on")
			testkit.Contains(t, firstWith(t, s.Model, "go on"), "[1] Is the replica behind?")
			after := firstWith(t, s.Model, "Bisect the exporter.")
			testkit.Equal(t, "copies of the notes", strings.Count(after, "Ticket ENG-1 is active"), 1)
			m.Await("api", "idle")
			for _, request := range s.Model.Heard() {
				if !strings.Contains(request, "Look into ENG-1") {
					testkit.Contains(t, request, "Bisect the exporter.") // whatever came after the compaction
				}
			}

			// Its pull request merges. The agent ends its turn with no card, and is corrected.
			s.Model.Then(scripted.Say("nothing to add"), d.Bash("printf '%s' '"+leakCard+"' > "+ticketFile(m, "card.draft.md")))
			pull := hosted.OpenDraft("api", testkit.Git(t, s.Tree, "rev-parse", "HEAD"))
			m.Jig("daemon", "start", "--once")
			pull.Merge()
			m.Jig("daemon", "start", "--once")
			testkit.Contains(t, firstWith(t, s.Model, "was not accepted"), "Ticket ENG-1 is closing")
			m.AwaitFile(ticketFile(m, "card.md"), "Close it in export.go.")
			testkit.Eventually(t, func() error {
				m.Jig("daemon", "start", "--once")
				if _, err := os.Stat(s.Tree); err == nil {
					return fmt.Errorf("the worker is still there: %+v", m.Workers())
				}
				return nil
			})

			m.Jig("spawn", "later", "--agent", d.Agent, "--issue", "ENG-2")
			first := firstWith(t, s.Model, "Refunds hang")
			testkit.Contains(t, first, "Ticket ENG-2 is active", "The exporter leaked a cursor.", "Close it in export.go.")
			testkit.Equal(t, "a hint for a key in the issue", strings.Contains(first, "stays the active ticket"), false)
		})
	}
}

func TestCodexAndGeminiKeepNotesAndCloseATicket(t *testing.T) {
	for _, d := range []rig.Driver{rig.CodexDriver(), rig.GeminiDriver()} {
		t.Run(d.Agent, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			m.Configure(ticketsConfig)
			s := takeUp(t, d, m)
			s.Model.Then(d.Ticket(map[string]any{"action": "close"}), scripted.Say("closing"), d.Write(ticketFile(m, "card.draft.md"), leakCard))
			m.Jig("send", "api", "that is all")
			testkit.Contains(t, firstWith(t, s.Model, "that is all"), "[1] Is the replica behind?")
			m.AwaitFile(ticketFile(m, "card.md"), "Close it in export.go.")
			testkit.Contains(t, m.Await("api", "idle").Note, "ENG-1 is closed")
		})
	}
}

func TestWithNoConfigATaskGetsItsTicketOrElseRecall(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.CodexDriver()
	old := startTicket(m, "OLD-1")
	testkit.Write(t, filepath.Join(old, "notes.md"), "## Now\nMended.\n")
	testkit.Write(t, filepath.Join(old, "card.draft.md"), leakCard)
	ticketSays(m, "Closed OLD-1", "close", "OLD-1")
	model := d.Start(t, m)
	m.Jig("spawn", "api", "--agent", d.Agent, "--prompt", "UTF-8 refunds hang with "+poolFailure)
	m.Jig("spawn", "web", "--agent", d.Agent, "--prompt", "ENG-42: paint the logo")
	testkit.Contains(t, firstWith(t, model, "The exporter leaked a cursor."), "refunds hang")
	testkit.Contains(t, firstWith(t, model, "Ticket ENG-42 is active"), "paint the logo")
	testkit.Equal(t, "a ticket for UTF-8", strings.Contains(m.Jig("ticket"), "UTF-8"), false)
}

func TestASessionThatJigDidNotStartKeepsNotes(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.PiDriver()
	m.Configure(ticketsConfig)
	testkit.Write(t, ticketFile(m, "plan.md"), "")
	model := d.Start(t, m, d.Ticket(map[string]any{"action": "add_check", "text": "Is the replica behind?"}))
	d.AddServer(t, m, "jig", m.Bin("jig"), "mcp")
	m.Jig("hooks", "install")
	m.Program(m.Bin("pi"), "-p", "Look into ENG-1")
	testkit.Contains(t, model.Heard()[0], "Ticket ENG-1 is active", "Empty files in ENG-1")
	testkit.Contains(t, testkit.Read(t, ticketFile(m, "checks.json")), "Is the replica behind?")
}

func TestClaudeKeepsNotesAmongItsOwnSettings(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.ClaudeDriver()
	m.Configure("memory.folder = '~/.claude/tickets'\n")
	file := filepath.Join(m.Home, ".claude", "tickets", "ENG-1", "queries.md")
	model := d.Start(t, m, d.Write(file, "select 1\n"))
	m.Jig("spawn", "api")
	m.Await("api", "idle")
	m.Jig("ticket", "ENG-1", "--worker", "api")
	m.Jig("send", "api", "go on")
	testkit.Contains(t, firstWith(t, model, "go on"), "Ticket ENG-1 is active")
	m.AwaitFile(file, "select 1")
}
