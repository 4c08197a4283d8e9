package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/sys/proc"
	"jig/engine/work"
	"jig/models"
	"jig/views/ui"
)

type landOptions struct {
	yes, push, edit   bool
	strategy, message string
}

func landCommand() *cobra.Command {
	var o landOptions
	cmd := newCommand("land [--yes] [--push] [--strategy S] [-m MESSAGE] NAME...", "Check workers' commits together, and put them on their base", o.check, o.land)
	cmd.Long = "Put workers on their base's local branch, in the order named. The branch moves only to a tree that passed `land.check`.\n\n" +
		"A worker that conflicts or fails is turned away, and its agent is told what to mend. The others still land, and the exit code is 1."
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "land changes that you have not read; guarded files and hooks still ask")
	cmd.Flags().BoolVar(&o.push, "push", false, "then push the branch, without force")
	cmd.Flags().StringVar(&o.strategy, "strategy", "", "`S` is squash, rebase or merge, in place of land.strategy")
	cmd.Flags().StringVarP(&o.message, "message", "m", "", "the `MESSAGE` of one worker's squash or merge")
	cmd.Flags().BoolVarP(&o.edit, "edit", "e", false, "open each message in your editor")
	_ = cmd.RegisterFlagCompletionFunc("strategy", cobra.FixedCompletions([]string{"squash", "rebase", "merge"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *landOptions) check(cmd *cobra.Command, names []string) error {
	switch given := cmd.Flags().Changed("message"); {
	case !slices.Contains([]models.Strategy{"", models.Squash, models.Rebase, models.Merge}, models.Strategy(o.strategy)):
		return usage("there is no strategy %q; use squash, rebase or merge", o.strategy)
	case given && strings.TrimSpace(o.message) == "":
		return usage("the message is empty; give some text, or leave out -m")
	case given && len(names) > 1:
		return usage("-m is for one worker; land them one by one, or use --edit")
	case o.edit && !interactive():
		return usage("--edit needs a terminal; give the message with -m")
	}
	return takes(1, -1)(cmd, names)
}

func (o *landOptions) land(ctx context.Context, e *engine.Engine, names []string) error {
	var ids []string
	for _, t := range named(e, names, work.ThisRepository) {
		if t.err != nil { // the order matters, so a slip lands nothing
			return t.err
		}
		ids = append(ids, t.ID)
	}
	plan, err := e.Landings.Plan(ctx, ids, models.Strategy(o.strategy))
	if err != nil {
		return err
	}
	plan.Push, plan.OwnsTerminal = o.push, true
	for _, target := range plan.Targets() {
		if target.Strategy == models.Rebase && (o.message != "" || o.edit) {
			return usage("a rebase keeps each commit's message; for one of your own, add --strategy squash")
		}
		for _, warning := range target.Warnings {
			say("jig: warning: %s", warning)
		}
	}
	for i := range plan.Candidates {
		if err := cmp.Or(o.settle(ctx, e, &plan.Candidates[i]), ctx.Err()); err != nil {
			return err
		}
	}
	var progress progressLine
	result, err := e.Landings.Land(ctx, plan, progress.report)
	progress.clear()
	turnedAway := printLanding(e, result)
	if err != nil || turnedAway == 0 {
		return err
	}
	if len(result.Outcomes) == 1 {
		return exitError{code: exitFailure}
	}
	return fmt.Errorf("%d of %d did not land", turnedAway, len(result.Outcomes))
}

// settle gets a candidate's message, and asks what has to be asked. A no becomes its refusal.
func (o *landOptions) settle(ctx context.Context, e *engine.Engine, c *models.Candidate) (err error) {
	if c.Uncommitted {
		c.Refusal += "; have them committed, or land it in the app, which offers that"
	}
	if c.Refusal != "" {
		return nil
	}
	if len(c.Guarded) > 0 {
		changes := "changes the guarded " + strings.Join(c.Guarded, ", ")
		if !interactive() {
			c.Refusal = changes + ", which always asks; land it in a terminal or in the app"
			return nil
		}
		say("%s\n\n%s %s. Such a file can run programs as you.", c.GuardedDiff, c.Name, changes)
		if !confirmed(ctx, "Land that? [y/N] ") {
			return nil
		}
		c.AcceptGuarded = true
	}
	switch {
	case o.yes || c.Unread() == "":
	case !interactive():
		c.Refusal = fmt.Sprintf("has changes that you have not read (%s); review them in the app, or give --yes", c.Unread())
		return nil
	default:
		say("%s has changes that you have not read (%s). `jig diff --unread %s` prints them.", c.Name, c.Unread(), proc.Quote(c.Name))
		if !confirmed(ctx, "Land it all the same? [y/N] ") {
			return nil
		}
	}
	c.AcceptUnread, c.Message = true, cmp.Or(strings.TrimSpace(o.message), c.Message)
	if o.edit {
		c.Message, err = editMessage(ctx, c.Message)
	}
	if problem := e.Landings.MessageProblem(c.Repo, c.Message); problem != "" && c.Target.Strategy == models.Squash && c.Commits > 0 {
		c.Refusal = "needs another commit message: " + problem + "; give one with -m or --edit"
	}
	return err
}

func editMessage(ctx context.Context, message string) (string, error) {
	file, err := os.CreateTemp("", "jig-*-COMMIT_EDITMSG")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(message + "\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	if err := proc.Edit(ctx, file.Name(), proc.Cmd{Env: os.Environ()}, os.Stdin, os.Stdout); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file.Name())
	return strings.TrimSpace(string(edited)), err
}

func printLanding(e *engine.Engine, result models.LandResult) (turnedAway int) {
	for _, o := range result.Outcomes {
		if o.Commit != "" {
			printf("%s", o.Sentence())
			continue
		}
		turnedAway++
		say("jig: %s", o.Sentence())
		if o.Output != "" {
			say("    %s", strings.ReplaceAll(o.Output, "\n", "\n    "))
		}
	}
	for _, branch := range result.Pushed {
		printf("Pushed to %s", branch)
	}
	for _, o := range result.Outcomes {
		var others []string
		for _, names := range e.Workers.Names(o.Siblings, work.ThisRepository) {
			others = append(others, proc.Quote(names[0]))
		}
		if others != nil {
			say("%s had the same task as %s. This removes that work, and keeps it for 30 days:\n    jig rm --force %s",
				o.Name, ui.Count(len(others), "other worker"), strings.Join(others, " "))
		}
	}
	return turnedAway
}
