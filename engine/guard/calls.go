package engine

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/agent/demo"
	"jig/engine/guard/hook"
	"jig/engine/sys/proc"
)

// Hook handles one hook event. After an error the call must be blocked.
func (e *Engine) Hook(ctx context.Context, name string, in io.Reader, out io.Writer) error {
	a, err := e.agent(name)
	if err != nil {
		return fmt.Errorf("jig could not decide: %w", err)
	}
	return e.hook(a).Run(ctx, in, out)
}

func (e *Engine) agent(name string) (agent.Agent, error) {
	var names []string
	for _, a := range append(slices.Clone(e.workers.Agents), demo.Agent{}) {
		if a.Name() == name {
			return a, nil
		}
		names = append(names, a.Name())
	}
	return nil, fmt.Errorf("it knows no agent %q; use %s", name, strings.Join(names[:len(names)-1], " or "))
}

func (e *Engine) hook(a agent.Agent) hook.Hook {
	return hook.Hook{
		Agent: a, Dirs: e.dirs, Git: e.workers.Git, Getenv: os.Getenv, Environ: os.Environ(), Jig: e.workers.Jig, Policy: e.policyAt, Vet: e.vetInput, Ask: e.client().Ask,
		Issue: e.issueText, Tidy: e.tidyIfDue, Version: func(ctx context.Context) string { return versionOf(ctx, a) },
	}
}

// guard is the gate for an MCP server, which does not know its agent.
func (e *Engine) guard() hook.Guard { return hook.Guard{Hook: e.hook(nil), Cwd: e.cwd} }

// versionOf returns the first word of an agent's --version that starts with a digit.
func versionOf(ctx context.Context, a agent.Agent) string {
	res, _ := proc.Run(ctx, proc.Cmd{Argv: []string{a.Name(), "--version"}, Dir: "/", Timeout: 10 * time.Second, Limit: 200})
	for word := range strings.FieldsSeq(res.Text()) {
		if word[0] >= '0' && word[0] <= '9' {
			return word
		}
	}
	return ""
}

// Mask copies in to out, redacted and masked as a production result is. After
// an error, out holds only lines that were cleaned.
func (e *Engine) Mask(in io.Reader, out io.Writer) error {
	stream := e.guard().CleanerFor(true).Stream(out)
	if _, err := io.Copy(stream, in); err != nil {
		return err
	}
	return stream.Close()
}
