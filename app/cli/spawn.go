package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
)

func spawnCommand() *cobra.Command {
	var s models.Spawn
	var issue string
	var plan bool
	cmd := &cobra.Command{
		Use:   "spawn NAME [--agent A] [--model M] [--plan] [--prompt T] [--issue KEY] [--base REF] [-- COMMAND...]",
		Short: "Start a worker in a new worktree, on a branch of its name",
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, s.Command = args[:dash], args[dash:]
			}
			if cmd.Flags().Changed("plan") {
				s.Plan = &plan
			}
			switch {
			case len(s.Command) > 0 && (s.Agent+s.Task+s.Model != "" || plan || len(s.AgentArgs) > 0):
				return usage("--agent, --model, --plan, --agent-arg and --prompt do not apply to a COMMAND; give it its own arguments")
			case len(args) == 0 && issue != "": // it is named after the issue
				return nil
			case len(args) > 1:
				return usage("a worker has one NAME; give its task with --prompt, as in `jig spawn fix-login --prompt 'Fix the login form'`")
			}
			s.Name = strings.Join(args, "")
			return takes(1, 1)(cmd, args)
		},
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			warnOfConfig(e)
			if issue != "" {
				found, err := e.Issues.Get(ctx, issue)
				if err != nil {
					return err
				}
				s.Issue = &found
				if found.Blocked || !found.Planned {
					say("jig: warning: %s is blocked, or not planned", found.Key)
				}
			}
			if e.Settings.Here().Worktree.OnCreate != "" {
				say("Setting up…")
			}
			w, err := e.Workers.Spawn(ctx, s)
			if err != nil {
				return err
			}
			printf("Started %s from %s in %s", w.Name, w.Base, w.Worktree)
			if w.Agent != "" && e.Daemon.Unattended() > 0 {
				say("Open `jig` to answer its requests: until you do, calls that need you are denied.")
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&s.Agent, "agent", "", "the `AGENT` to run, of those that jig status lists (default: spawn.agent, or the first that is installed)")
	cmd.Flags().StringVar(&s.Model, "model", "", "the agent's `MODEL` (default: spawn.agents.AGENT.model, or the agent's own)")
	cmd.Flags().BoolVar(&plan, "plan", false, "start the agent in plan mode, so that it proposes a plan for you to approve")
	cmd.Flags().StringArrayVar(&s.AgentArgs, "agent-arg", nil, "one more `ARGUMENT` for the agent's program; repeat it for several")
	cmd.Flags().StringVar(&s.Task, "prompt", "", "the agent's `TASK`")
	cmd.Flags().StringVar(&issue, "issue", "", "take the task, and the name if none is given, from the issue `KEY`")
	cmd.Flags().StringVar(&s.Base, "base", "", "the `REF` where the branch starts (default: worktree.base, the remote's default branch, or the current one)")
	return cmd
}
