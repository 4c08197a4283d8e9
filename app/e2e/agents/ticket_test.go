package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
	"jig/models"
)

const poolCard = "## Problem\nCheckout hangs in OrderService.\n## Cause\nThe export leaked connections.\n## Fix\nClose the rows.\n"

// startTicket runs `jig ticket KEY`, and returns the ticket's folder.
func startTicket(m *rig.Machine, args ...string) string {
	_, rest, _ := strings.Cut(m.Jig(append([]string{"ticket"}, args...)...), "Folder")
	folder, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(folder)
}

func recalledKeys(m *rig.Machine, stdin string, args ...string) string {
	res := m.Run(stdin, append([]string{"ticket", "recall", "--json"}, args...)...)
	var hits []models.Hit
	if json.Unmarshal(res.Stdout, &hits) != nil || hits == nil {
		m.T.Fatalf("recall %q printed %q and %q", args, res.Stdout, res.Stderr)
	}
	var keys []string
	for _, h := range hits {
		keys = append(keys, h.Key)
	}
	return strings.Join(keys, " ")
}

func ticketSays(m *rig.Machine, want string, args ...string) {
	m.T.Helper()
	if got := m.Jig(append([]string{"ticket"}, args...)...); !strings.Contains(got, want) {
		m.T.Fatalf("jig ticket %q: want %q in\n%s", args, want, got)
	}
}

func TestAPersonClosesATicketAndRecallsItAfterItsWorktreeHasGone(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	api, web := m.In(m.Sleeper("api").Worktree), m.In(m.Sleeper("web").Worktree)
	folder := startTicket(api, "ENG-1")
	ticketSays(m, "active for api, web", "ENG-1", "--worker", "web")
	api.Refuses(1, "no notes and no evidence", "ticket", "close")
	testkit.Write(t, filepath.Join(folder, "notes.md"), "\ufeff## now\r\nOrderService \x1b[2Jhangs\r\n")
	ticketSays(api, `OrderService \x1b[2Jhangs`)
	ticketSays(api, "Drafted", "close")
	api.Refuses(1, "still has its placeholder", "ticket", "close")
	testkit.Write(t, filepath.Join(folder, "card.draft.md"), poolCard)
	ticketSays(api, "Closed ENG-1", "close")
	ticketSays(web, "ENG-1   closed")
	m.Jig("rm", "api")

	nowhere := m.In(m.Home)
	for _, got := range []string{
		recalledKeys(nowhere, "", "OrderService", "is slow"),
		recalledKeys(nowhere, "", "--auto", "--", "-Dx=1 makes checkout hang\nin OrderService"),
		recalledKeys(nowhere, strings.Repeat("OrderService is slow\n", 50_000), "-"),
	} {
		if got != "ENG-1" {
			t.Errorf("recalled %q", got)
		}
	}
	if got := recalledKeys(nowhere, "", "--auto", "paint the logo"); got != "" {
		t.Errorf("for unrelated text, recalled %q", got)
	}
	testkit.Write(t, filepath.Join(startTicket(web, "ENG-2"), "notes.md"), "## Now\nOrderService again\n")
	if got := recalledKeys(web, ""); got != "ENG-1" {
		t.Errorf("by the active notes, recalled %q", got)
	}
	ticketSays(web, "no active ticket", "off")
	web.Refuses(1, "no ticket is active", "ticket", "recall")
}

func TestAPersonChoosesAndClosesTheTicketOfARunningAgent(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.ClaudeDriver()
	model := d.Start(t, m, scripted.Say("ready"))
	m.Jig("spawn", "api", "--prompt", "wait for a ticket")
	rig.AwaitTold(t, model, "wait for a ticket")
	api := m.In(m.Await("api", "idle").Worktree)
	folder := startTicket(api, "ENG-1")
	testkit.Write(t, filepath.Join(folder, "notes.md"), "## Now\nOrderService hangs\n")
	model.Then(d.Bash("echo the pool is empty"), scripted.Say("seen"))
	m.Jig("send", "api", "go on")
	rig.AwaitTold(t, model, "OrderService hangs")
	m.AwaitFile(filepath.Join(folder, "evidence", "index.md"), "| bash |")
	m.Await("api", "idle")

	draft := filepath.Join(folder, "card.draft.md")
	model.Then(d.Read(draft), d.Write(draft, poolCard))
	ticketSays(api, "Asked api", "close")
	m.AwaitFile(filepath.Join(folder, "card.md"), "Close the rows.")
	m.Await("api", "idle")

	// This time the agent writes no card, and a person does.
	folder = startTicket(api, "ENG-2")
	testkit.Write(t, filepath.Join(folder, "notes.md"), "## Now\nOrderService again\n")
	ticketSays(api, "Asked api", "close")
	testkit.Eventually(t, func() error {
		if note := m.Await("api", "idle").Note; !strings.Contains(note, "ENG-2 is still open") {
			return fmt.Errorf("the note is %q", note)
		}
		return nil
	})
	testkit.Write(t, filepath.Join(folder, "card.draft.md"), poolCard)
	ticketSays(api, "Closed ENG-2", "close")
	testkit.Equal(t, "the warning", m.Await("api", "idle").Note, "")
}

func TestTicketCommandsRefuseBadInput(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Refuses(2, "is not a ticket key", "ticket", "../x")
	m.Refuses(2, "is not a ticket key", "ticket", "close", "a/b")
	m.Refuses(2, "usage", "ticket", "A-1", "A-2")
	m.Refuses(1, "no such ticket", "ticket", "close", "A-1")
	m.Refuses(1, "there is no worker", "ticket", "A-1", "--worker", "nobody")
	m.Refuses(1, "--worker", "ticket", "off")
	ticketSays(m, "[]", "--json")
	m.Configure("[memory.recall]\nenabled = false\n")
	m.Refuses(1, "turned off", "ticket", "recall", "x")
}

func TestTheTicketsPaneFollowsFilesAndEditsClosesAndRecalls(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	prepared := filepath.Join(m.Home, "prepared card")
	m.Setenv("EDITOR", "/bin/cp '"+prepared+"'")
	m.Sleeper("api")
	app := m.App(120, 35)
	app.Press("3")
	app.Await("No tickets yet.")
	app.Press("n", "ENG/1", "Enter")
	app.Await("is not a ticket key")
	app.Press("BSpace", "BSpace", "-1", "Enter")
	app.Await("▶ ○ ENG-1")
	folder := startTicket(m, "ENG-1", "--worker", "api")
	app.Await("● ENG-1")
	testkit.Write(t, filepath.Join(folder, "notes.md"), "## Now\n- Reading the **export**\n")
	app.Await("• Reading the export")

	app.Press("a", "No rows leak", "Enter")
	app.Await("☐ 1 No rows leak")
	app.Press("c", "None do", "Enter")
	app.Await("✓ 1 No rows leak", "→ None do")
	testkit.Must(t, os.WriteFile(filepath.Join(folder, "checks.json"), []byte("{"), 0o600))
	app.Await("checks.json is malformed")

	testkit.Write(t, prepared, "## Problem\nOnly this.\n")
	app.Press("Tab", "Tab", "e")
	app.Await("Cause is missing")
	testkit.Write(t, prepared, poolCard)
	app.Press("e")
	app.Await("The card passes.")
	app.Press("x", "y")
	app.Await("✓ ENG-1", "Closed ENG-1.")

	app.Resize(36, 20)
	app.Press("/", "orderservice leake")
	app.Await("▶ ✓ ENG-1 Checkout hangs")
	app.Press("Enter", "Enter")
	app.Await("[match]", "The export leaked connections.")
}

func TestTheDemosTicketsGatherEvidence(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	app := m.In(m.Home).App(120, 35, "demo")
	app.Await("wants to push 2 commits")
	app.Press("3")
	app.Await("SHOP-41")
	app.Press("/", "SHOP-41", "Enter")
	app.Await("▶ ● SHOP-41")
	app.AwaitGone("SHOP-42")
	app.Press("Escape")
	app.Await("SHOP-42", "[notes]", "HS256")
	app.Press("Tab", "Tab", "Tab", "Enter", "Enter")
	app.Await("] Verify token expiry")
	app.Press("q")
	app.Await("[exit 0]")
}
