package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
	"jig/views/ui"
)

func spawnCommand() *cobra.Command {
	var s models.Spawn
	var issue string
	var plan bool
	cmd := &cobra.Command{
		Use:   "spawn NAME [--prompt T] [--agent A[,B...]] [--model M] [--base REF | --branch B | --pr N] [--after NAME] [--host NAME] [-- COMMAND...]",
		Short: "Start a worker in a new worktree",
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
			case cmd.Flags().Changed("pr") && (s.Pull < 1 || s.Pull > math.MaxInt32):
				return usage("--pr takes the number of a pull request, as in `jig spawn --pr 12`")
			case len(args) == 0 && (issue+s.Branch != "" || s.Pull != 0): // it is named after that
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
			return spawn(ctx, e, s)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&s.Agent, "agent", "", "the `AGENT` to run, of those that jig status lists; with commas, a worker for each (default: spawn.agent, or the first that is installed)")
	flags.StringVar(&s.Model, "model", "", "the agent's `MODEL` (default: spawn.agents.AGENT.model, or the agent's own)")
	flags.BoolVar(&plan, "plan", false, "start the agent in plan mode, so that it proposes a plan for you to approve")
	flags.StringArrayVar(&s.AgentArgs, "agent-arg", nil, "one more `ARGUMENT` for the agent's program; repeat it for several")
	flags.StringVar(&s.Task, "prompt", "", "the agent's `TASK`")
	flags.StringVar(&issue, "issue", "", "take the task, and the name if none is given, from the issue `KEY`")
	flags.StringVar(&s.Base, "base", "", "the `REF` where the branch starts (default: worktree.base, the remote's default branch, or the current one)")
	flags.StringVar(&s.Branch, "branch", "", "work on this `BRANCH`, local or remote, in place of a new one")
	flags.IntVar(&s.Pull, "pr", 0, "work on the branch of the pull request `NUMBER`")
	flags.StringVar(&s.Host, "host", "", "run it on the host `NAME`, or with auto, on the one that has the most free memory")
	flags.StringVar(&s.After, "after", "", "queue the task until the work of the worker `NAME` has merged")
	flags.StringVar(&s.ForkHead, "trust-fork", "", "run a pull request from a fork unasked, if this is still its last `COMMIT`")
	cmd.MarkFlagsMutuallyExclusive("branch", "pr")
	return cmd
}

func spawn(ctx context.Context, e *engine.Engine, s models.Spawn) error {
	var progress progressLine
	s.Report = progress.report
	w, err := e.Fleet.Workers.Spawn(ctx, s)
	progress.clear()
	if fork, ok := errors.AsType[*models.ForkError](err); ok {
		if fork.Diff != "" {
			say("%s\n", fork.Diff)
		}
		if !interactive() {
			return err
		}
		if say("%s", fork.Summary()); !confirmed(ctx, "Run it? [y/N] ") {
			return errors.New("nothing was started")
		}
		s.ForkHead = fork.Head
		return spawn(ctx, e, s)
	}
	if err != nil {
		return err
	}
	switch {
	case s.After != "":
		printf("Queued %s until the work of %s has merged", w.Name, s.After)
		return nil
	case s.Branch != "" || s.Pull != 0:
		printf("Started %s on %s in %s", w.Name, w.Branch, w.Worktree)
	default:
		siblings, _ := e.Fleet.Workers.Siblings(w) // another worker's damaged log is no failure of this spawn
		for _, w := range siblings {
			printf("Started %s from %s in %s", w.Name, w.Base, w.Worktree)
		}
	}
	if w.Agent != "" && w.Host != "" && !e.Watches.Polling() {
		say("Open `jig` to answer its requests, which wait on %s.", w.Host)
	} else if w.Agent != "" && e.Daemon.Unattended() > 0 {
		say("Open `jig` to answer its requests: until you do, calls that need you are denied.")
	}
	return nil
}

// progressLine shows a spawn's steps on stderr. A terminal has one line that
// is rewritten, with what set-up printed last. A log gets a line for each step.
type progressLine struct {
	step  string
	shown bool
}

func (p *progressLine) report(kind models.ReportKind, text string) {
	p.clear()
	width, _, err := term.GetSize(os.Stderr.Fd())
	switch kind {
	case models.StepWarning:
		say("jig: warning: %s", text)
		return
	case models.StepBegun:
		p.step = strings.ToUpper(text[:1]) + text[1:] + "…"
		text = ""
	}
	if err == nil && width > 1 {
		fmt.Fprint(os.Stderr, ui.Cut(ui.Clean(p.step+" "+text), width-1))
		p.shown = true
	} else if kind == models.StepBegun {
		say("%s", p.step)
	}
}

func (p *progressLine) clear() {
	if p.shown {
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine)
	}
	p.shown = false
}
