package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
	"jig/views/ui"
)

// psRow is a released format: fields may be added, and none changed.
type psRow struct {
	Name     string       `json:"name"`
	Repo     string       `json:"repo"`
	State    models.State `json:"state"`
	Branch   string       `json:"branch"`
	Worktree string       `json:"worktree"`
	// Commits is null when git cannot say.
	Commits *int    `json:"commits"`
	PR      *int    `json:"pr"`
	Health  string  `json:"health"`
	Issue   *string `json:"issue"`

	RepoPath   string `json:"repoPath"`
	Base       string `json:"base"`
	Agent      string `json:"agent"`
	Dirty      bool   `json:"dirty"`
	Ungoverned bool   `json:"ungoverned"`
	// Unconfined says why a live agent's commands run in no sandbox.
	Unconfined string `json:"unconfined"`
	Note       string `json:"note"`
	PRURL      string `json:"prUrl"`

	Said   string        `json:"said"`
	Doing  string        `json:"doing"`
	Unread bool          `json:"unread"`
	Ending models.Ending `json:"ending"`
	Model  string        `json:"model"`
	// Port is the first of its ten, or 0.
	Port int `json:"port"`
	// Check is its last check: "passed", "failed", "stale", "running", or "" for none.
	Check models.CheckState `json:"check"`
	// Group is shared by siblings.
	Group string `json:"group"`
	// Asleep is set while its idle agent is stopped to save memory.
	Asleep bool `json:"asleep"`
	// Host is the machine that runs it, or "" for this one. StaleSince is null unless that does not answer.
	Host       string     `json:"host"`
	StaleSince *time.Time `json:"staleSince"`
	// Usage is null until the model has answered.
	Usage *models.Spend `json:"usage"`
}

func psCommand() *cobra.Command {
	var all, watch, asJSON, summary bool
	cmd := newCommand("ps [-g] [-w | --json | --summary]", "List the workers", takes(0, 0),
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			if watch {
				return runApp(ctx, e, all)
			}
			if summary {
				printSummary(e)
				return nil
			}
			warnOfConfig(e)
			workers, err := e.Fleet.Workers.List(ctx, all)
			if err != nil {
				say("jig: warning: %s", err)
			}
			e.Reviews.SettleChecks(ctx, workers)
			if asJSON {
				return printJSON(psRows(workers))
			}
			printWorkers(workers, all || e.Repos.Here().GitDir == "")
			return nil
		})
	cmd.Flags().BoolVarP(&all, "global", "g", false, "list all repositories' workers, as outside a repository")
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "open the app")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	cmd.Flags().BoolVar(&summary, "summary", false, "print one short line on all repositories, for a status bar")
	cmd.MarkFlagsMutuallyExclusive("watch", "json", "summary")
	return cmd
}

// printSummary prints only signs and digits: a status bar would obey markup in a name.
func printSummary(e *engine.Engine) {
	workers, err := e.Fleet.Workers.Glance()
	if err != nil {
		say("jig: warning: %s", err)
	}
	workers = slices.DeleteFunc(workers, func(w models.Worker) bool {
		return !w.Unread && (w.State == models.Exited || w.State == models.Merged || w.State == models.Closed)
	})
	if len(workers) > 0 {
		printf("%s", new(ui.Theme).Census(workers))
	}
}

func psRows(workers []models.Worker) []psRow {
	rows := make([]psRow, len(workers))
	for i, w := range workers {
		rows[i] = psRow{
			Name: w.Name, Repo: w.RepoLabel, State: w.State, Branch: w.Branch, Worktree: w.Worktree, Health: w.Health(),
			RepoPath: w.Repo.Checkout, Base: w.Base, Agent: w.Agent, Ungoverned: w.Ungoverned, Unconfined: w.Unconfined, Note: cmp.Or(w.Note, w.Doubt),
			Said: w.Said, Doing: w.Doing, Unread: w.Unread, Ending: w.Ending, Model: ui.ModelOf(w), Port: w.Port,
			Check: w.CheckState(), Group: w.Group, Asleep: w.Asleep, Host: w.Host,
		}
		if !w.Stale.IsZero() {
			rows[i].StaleSince = &w.Stale
		}
		if w.Spend.Input+w.Spend.Output > 0 {
			rows[i].Usage = &w.Spend
		}
		if w.Pull != nil {
			rows[i].PR, rows[i].PRURL = &w.Pull.Number, w.Pull.URL
		}
		if w.Issue != "" {
			rows[i].Issue = &w.Issue
		}
		if w.Progress != nil {
			rows[i].Commits, rows[i].Dirty = &w.Progress.Commits, w.Progress.Dirty
		}
	}
	return rows
}

func printWorkers(workers []models.Worker, qualified bool) {
	if len(workers) == 0 {
		say("No workers. Start one with `jig spawn NAME --prompt TASK`, inside a repository.")
		return
	}
	header := []any{"WORKER", "STATE", "COMMITS", "PR", "HEALTH", "ISSUE"}
	checked := slices.ContainsFunc(workers, func(w models.Worker) bool { return w.Check.State != "" })
	if checked {
		header = append(header, "CHECK")
	}
	hosted := slices.ContainsFunc(workers, func(w models.Worker) bool { return w.Host != "" })
	if hosted {
		header = append(header, "HOST")
	}
	if slices.ContainsFunc(workers, func(w models.Worker) bool { return noteOf(w) != "" }) {
		header = append(header, "NOTE")
	}
	var t table
	t.add(header...)
	for _, w := range workers {
		if qualified {
			w.Name = w.RepoLabel + "/" + w.Name
		}
		row := []any{w.Name, w.State, strings.TrimSpace(ui.CommitsOf(w)), ui.PullOf(w), w.Health(), cmp.Or(w.Issue, "-")}
		if checked {
			row = append(row, cmp.Or(w.CheckState(), "-"))
		}
		if hosted {
			row = append(row, cmp.Or(w.Host, "-"))
		}
		t.add(append(row, noteOf(w))...)
	}
	t.print("")
}

// noteOf is all that the NOTE column says of a worker.
func noteOf(w models.Worker) string {
	var notes []string
	if !w.Stale.IsZero() {
		notes = append(notes, "stale for "+ui.Age(time.Since(w.Stale)))
	}
	if w.Unconfined != "" {
		notes = append(notes, "no sandbox")
	}
	if w.Asleep {
		notes = append(notes, "asleep")
	}
	if note := cmp.Or(w.Note, either(w.Ungoverned, "ungoverned: no hook has reported", w.Doubt)); note != "" {
		notes = append(notes, note)
	}
	return strings.Join(notes, "; ")
}
