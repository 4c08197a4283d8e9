// Package command runs an agent's shell command on its behalf: in the sandbox,
// and with its output cleaned as it comes. A hook after the call could do
// neither for a command that fails or keeps running.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"jig/engine/agent"
	"jig/engine/guard/admission"
	"jig/engine/sys/proc"
	"jig/models"
)

// Runner runs one command for the controller's agent.
type Runner struct {
	admission.Controller
	proc.Streams
	// Self is jig's program.
	Self string
	// Sockets lists what must be out of a command's reach.
	Sockets []string
	// Relay, if set, serves `jig watch` from within the sandbox.
	Relay RelayHandler
}

// Run runs a line, and returns its exit code. An error means that it did not
// run, and is a message for the model.
func (r Runner) Run(ctx context.Context, text string) (int, error) {
	line := agent.Line{Command: text}
	if prefixed, ok := r.Agent.(agent.Prefixed); ok {
		var err error
		if line, err = prefixed.Split(text); err != nil {
			return 0, err
		}
	}
	admitted, err := r.admit(ctx, line.Command)
	if err != nil {
		return 0, err
	}
	if r.InWorker() {
		proc.Yield()
	}
	end := admitted.Running(ctx)
	code, err := r.run(ctx, admitted, line)
	end(code)
	admitted.Done(code != 0 || err != nil)
	return code, err
}

// Poll runs a watch's command as the admitted call would run.
func (r Runner) Poll(ctx context.Context, admitted *admission.Admitted) (int, error) {
	return r.run(ctx, admitted, agent.Line{Command: admitted.Call.Command, Shell: "bash"})
}

// admit judges only a worker's commands. In a session that jig did not start, the
// hook has judged the model's commands already, and any other is a person's own.
func (r Runner) admit(ctx context.Context, command string) (*admission.Admitted, error) {
	call := models.Call{Tool: models.ToolBash, Command: command}
	if !r.InWorker() {
		return r.Observe(call), nil
	}
	return r.Admit(ctx, call)
}

func (r Runner) run(ctx context.Context, admitted *admission.Admitted, line agent.Line) (code int, err error) {
	site := admitted.Site()
	if admitted.Call.Background && site.Worker != "" {
		var end func(int)
		if ctx, end, err = beginTask(ctx, site.Worker, site.Config.Sandbox, admitted.Verdict.Action); err != nil {
			return 0, err
		}
		defer func() { end(code) }()
	}
	out, err := r.filtered(admitted)
	if err != nil {
		return 0, err
	}
	var notes []string
	if site.Worker.Confined() && !admitted.Verdict.Outside {
		code, notes, err = r.confined(ctx, admitted, site, line, out)
	} else {
		if admitted.Verdict.Outside {
			defer r.spec(admitted, site).AcceptChanges(ctx, r.Environ)()
		}
		code, err = proc.Substitute(ctx, proc.Cmd{Argv: r.argv(line, ""), Env: r.Environ}, out.Streams)
		out.finish()
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		code, err, notes = proc.CodeTimeout, nil, append(notes, context.Cause(ctx).Error())
	}
	for _, note := range notes {
		if note, bad := admitted.Cleaner().Text(note); bad == nil && note != "" {
			fmt.Fprintln(r.Err, "[jig]", note)
		}
	}
	return code, err
}

// argv is the shell's command, with prefix run just before the model's text.
func (r Runner) argv(line agent.Line, prefix string) []string {
	text := prefix + line.Command
	if line.Before != "" {
		text = line.Before + proc.Quote(text) + line.After
	}
	return []string{r.shell(line), "-c", text}
}

// shell is the one that the agent has told its model about, if jig can read it.
func (r Runner) shell(line agent.Line) string {
	own := r.Getenv("SHELL")
	name := filepath.Base(own)
	if name == line.Shell || line.Shell == "" && r.Agent.Traits().UserShell && (name == "bash" || name == "zsh") {
		return own
	}
	found, _ := proc.Look(cmp.Or(line.Shell, "bash"))
	return cmp.Or(found, "/bin/sh")
}
