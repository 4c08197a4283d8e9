package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/memory/recall"
	"jig/engine/memory/ticket/page"
	"jig/engine/work"
	"jig/models"
	"jig/views/ui"
)

const (
	// longestQuery is the most that recall takes from stdin.
	longestQuery = 4 << 20
	// faultsNamed is how many unusable pages one recall warns of.
	faultsNamed = 3
)

// onTicket is a ticket command. Its worker has no ID where there is none.
type onTicket func(context.Context, *engine.Engine, models.Worker, []string) error

func ticketCommand() *cobra.Command {
	var name string
	var asJSON, auto bool
	command := func(use, short string, most int, run onTicket) *cobra.Command {
		return newCommand(use, short, takes(0, most), func(ctx context.Context, e *engine.Engine, args []string) error {
			warnOfConfig(e)
			w, err := e.Workers.FindOrHere(name)
			if errors.As(err, new(work.NoWorkerError)) { // it may be new on a host
				w, err = e.Fleet.Workers.Find(name, work.AnyRepository)
			}
			if err != nil {
				return err
			}
			return run(ctx, e, w, args)
		})
	}
	cmd := command("ticket [KEY | off | close [KEY] | recall [TEXT]]", "Show, choose or close a worker's ticket, and recall earlier ones", 1,
		func(ctx context.Context, e *engine.Engine, w models.Worker, args []string) error {
			if len(args) == 1 {
				return useTicket(ctx, e, w, args[0], asJSON)
			}
			return showTickets(ctx, e, w, asJSON)
		})
	cmd.Long = "With no argument, shows the active ticket, or else lists all. With a KEY, makes that ticket active, and its folder if need be.\n" +
		"It acts on the worker whose worktree it runs in, or on --worker."
	cmd.PersistentFlags().StringVar(&name, "worker", "", "act on the worker `NAME`, or REPO/NAME")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of {key, now, changed, card, workers}")
	search := command("recall [--json] [--auto] [--] [TEXT... | -]", "Find earlier tickets by some text, stdin, or the active notes and evidence", -1,
		func(ctx context.Context, e *engine.Engine, w models.Worker, args []string) error {
			warnOfEach(e.Fleet.Tickets.CatchUp(ctx))
			return recallTickets(e, w, args, auto, asJSON)
		})
	search.Flags().BoolVar(&asJSON, "json", false, "print an array of {key, score, reason}, best first")
	search.Flags().BoolVar(&auto, "auto", false, "give only what automatic recall would send")
	cmd.AddCommand(
		command("off", "Leave the worker with no active ticket", 0, leaveTicket),
		command("close [KEY]", "File a ticket's card, or have one written", 1, closeTicket),
		search,
	)
	return cmd
}

func useTicket(ctx context.Context, e *engine.Engine, w models.Worker, key string, asJSON bool) error {
	if err := page.CheckKey(key); err != nil {
		return usage("%w", err)
	}
	detail, err := e.Fleet.Tickets.Use(ctx, w, key)
	if err != nil {
		return err
	}
	if w.ID == "" {
		defer say("This is no worker's worktree, so it was made active for none; --worker NAME chooses one.")
	}
	return showTicket(detail, asJSON)
}

func showTickets(ctx context.Context, e *engine.Engine, w models.Worker, asJSON bool) error {
	key, err := e.Fleet.Tickets.Active(ctx, w)
	if err != nil {
		return err
	}
	if key != "" {
		detail, err := e.Tickets.Get(key)
		if err != nil {
			return fmt.Errorf("the active ticket cannot be read; `jig ticket %s` makes its folder again, and `jig ticket off` leaves it (%w)", key, err)
		}
		return showTicket(detail, asJSON)
	}
	warnOfEach(e.Fleet.Tickets.CatchUp(ctx))
	all, err := e.Tickets.List()
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(all)
	case len(all) == 0:
		say("No tickets yet. `jig ticket KEY` starts one.")
		return nil
	case w.ID != "":
		say("%s has no active ticket.", w.Name)
	}
	t := table{{"TICKET", "STATE", "CHANGED", "NOW"}}
	for _, row := range all {
		t.add(row.Key, ticketState(row), ui.AgeAt(row.Changed, time.Now()), ui.Cut(ui.Clean(row.Now), 80))
	}
	t.print("")
	return nil
}

func ticketState(t models.Ticket) string {
	switch {
	case len(t.Workers) > 0:
		return "active for " + strings.Join(t.Workers, ", ")
	case t.Card:
		return "closed"
	}
	return "open"
}

func showTicket(detail models.TicketDetail, asJSON bool) error {
	for _, problem := range detail.Problems {
		say("jig: warning: %s", problem)
	}
	if asJSON {
		return printJSON([]models.Ticket{detail.Ticket})
	}
	var t table
	t.add("Ticket", detail.Key+", "+ticketState(detail.Ticket))
	t.add("Folder", detail.Folder)
	t.add("Now", cmp.Or(detail.Now, "nothing written yet"))
	for _, c := range detail.Checks {
		if c.Status == models.CheckOpen {
			t.add("Check "+c.ID, c.Text)
		}
	}
	t.print("")
	return nil
}

func leaveTicket(ctx context.Context, e *engine.Engine, w models.Worker, _ []string) error {
	if w.ID == "" {
		return errors.New("this is no worker's worktree; cd into one, or name a worker with --worker")
	}
	return report(e.Fleet.Tickets.Leave(ctx, w), "%s has no active ticket", w.Name)
}

func closeTicket(ctx context.Context, e *engine.Engine, w models.Worker, args []string) error {
	key, err := e.Fleet.Tickets.Active(ctx, w)
	switch {
	case len(args) == 1:
		key = args[0]
		if err := page.CheckKey(key); err != nil {
			return usage("%w", err)
		}
	case err != nil:
		return err
	case key == "":
		return errors.New("no ticket is active here; say `jig ticket close KEY`")
	}
	warnOfEach(e.Fleet.Tickets.CatchUp(ctx))
	closing, err := e.Fleet.Tickets.Close(ctx, key, w.ID)
	switch {
	case err != nil:
		return err
	case closing.Closed:
		printf("Closed %s: %s", key, closing.File)
	case closing.Asked != "":
		printf("Asked %s to fill in %s", closing.Asked, closing.File)
		say("%s closes once its card passes.", key)
	default:
		printf("Drafted %s", closing.File)
		say("No agent is on %s. Fill in Problem, Cause and Fix, then run `jig ticket close %[1]s` again.", key)
	}
	return nil
}

func recallTickets(e *engine.Engine, w models.Worker, args []string, auto, asJSON bool) error {
	text, err := recallText(e, w, args)
	if err != nil {
		return err
	}
	debug.SetGCPercent(400) // nearly all that an index allocates is in use until jig exits
	hits, faults, err := e.Tickets.Recall(w, text, auto)
	if err != nil {
		return err
	}
	for _, fault := range faults[:min(len(faults), faultsNamed)] {
		say("jig: warning: %s", fault)
	}
	if more := len(faults) - faultsNamed; more > 0 {
		say("jig: warning: %s passed over", ui.Count(more, "more page"))
	}
	if asJSON {
		return printJSON(hits)
	}
	if len(hits) == 0 {
		say("No earlier ticket matches.")
	}
	for i, h := range recall.CardsFirst(hits) {
		if i > 0 {
			fmt.Println()
		}
		printHit(h)
	}
	return nil
}

func recallText(e *engine.Engine, w models.Worker, args []string) (string, error) {
	if len(args) == 0 {
		return e.Tickets.Query(w)
	}
	if len(args) > 1 || args[0] != "-" {
		return strings.Join(args, " "), nil
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, longestQuery+1))
	if len(data) > longestQuery {
		return "", fmt.Errorf("the text is over %d MB; give only the part that matters", longestQuery>>20)
	}
	return string(data), err
}

func printHit(h models.Hit) {
	date := h.Date.Local().Format(time.DateOnly)
	if h.Card {
		printf("%s  closed %s  score %.1f", h.Key, date, h.Score)
	} else {
		printf("%s  notes of %s, no card  score %.1f", h.Key, date, h.Score)
	}
	field := func(name, text string) { printf("  %-9s%s", name, strings.ReplaceAll(text, "\n", "\n           ")) }
	field("Matched", h.Reason)
	if !h.Card {
		field("Notes", h.Excerpt)
		return
	}
	field("Problem", h.Title)
	field("Cause", h.Cause)
	field("Fix", h.Fix)
}
