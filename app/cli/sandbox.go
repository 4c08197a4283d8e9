package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/work"
	"jig/models"
	"jig/views/ui"
)

func sandboxCommand() *cobra.Command {
	cmd := group("sandbox show|keep|off|on NAME", "Look at one worker's sandbox, or switch it off")
	add := func(use, short string, run func(context.Context, *engine.Engine, models.Worker) error) {
		cmd.AddCommand(onWorker(use, short, work.ThisRepository, func(ctx context.Context, e *engine.Engine, w models.Worker, _ []string) error {
			if w.Host != "" {
				return onHost(ctx, e, w, []string{"sandbox", strings.Fields(use)[0]}, nil)
			}
			return run(ctx, e, w)
		}))
	}
	add("show NAME", "Say whether its commands are confined, and list those in the background", showSandbox)
	add("keep NAME", "Restore the files that its sandbox last moved to quarantine", func(ctx context.Context, e *engine.Engine, w models.Worker) error {
		kept, err := e.Calls.RestoreSwept(ctx, w)
		for _, what := range kept {
			say("Put back %s", ui.Clean(what))
		}
		return err
	})
	add("off NAME", "Run its commands unconfined until its agent next starts", func(ctx context.Context, e *engine.Engine, w models.Worker) error {
		err := e.Workers.SetSandbox(ctx, w.ID, false)
		if err == nil {
			say("%s's scripts can now do whatever you can. Its commands are still judged, and their output cleaned.", w.Name)
		}
		return err
	})
	add("on NAME", "Confine its commands again", func(ctx context.Context, e *engine.Engine, w models.Worker) error {
		return e.Workers.SetSandbox(ctx, w.ID, true)
	})
	return cmd
}

func showSandbox(_ context.Context, e *engine.Engine, w models.Worker) error {
	w, err := e.Workers.Get(w.ID)
	if err != nil {
		return err
	}
	var t table
	switch {
	case w.Agent == "":
		t.add("Sandbox", "none: it runs a command of yours, and no agent that jig knows")
	case w.Unconfined != "":
		t.add("Sandbox", "none: "+w.Unconfined)
	case w.AgentState.Ended():
		t.add("Sandbox", "its agent is not running")
	default:
		t.add("Sandbox", "on")
	}
	for _, task := range e.Calls.Tasks(w.ID) {
		state := "running for " + ui.Age(time.Since(task.Started))
		if task.Code < 0 {
			state = "killed"
		} else if !task.Ended.IsZero() {
			state = fmt.Sprintf("exit code %d after %s", task.Code, ui.Age(task.Ended.Sub(task.Started)))
		}
		t.add("Background", task.Action+": "+state)
	}
	t.print("")
	return nil
}
