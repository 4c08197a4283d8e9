package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/term"

	"jig/engine"
	"jig/engine/extend/program"
	"jig/engine/sys/proc"
	"jig/models"
	"jig/views/ui"
)

func toolCall(e *engine.Engine, args []string) (call models.ToolCall, err error) {
	call.Tool = args[1]
	if len(args) == 3 {
		call.Args = []byte(args[2])
	}
	if string(call.Args) == "-" {
		if call.Args, err = io.ReadAll(io.LimitReader(os.Stdin, proc.DefaultLimit+1)); err != nil {
			return call, err
		}
	}
	if err := program.CheckArgs(call.Args); err != nil {
		return call, usage("%w", err)
	}
	call.PanelPlace, err = e.Panels.Locate(args[0])
	return call, err
}

func callTool(ctx context.Context, e *engine.Engine, args []string) error {
	call, err := toolCall(e, args)
	if err != nil {
		return err
	}
	result, err := e.Panels.Call(ctx, call)
	if err != nil {
		return err
	}
	text := result.Text
	if indented := new(bytes.Buffer); json.Indent(indented, result.JSON, "", "  ") == nil {
		text = indented.String() + "\n"
	}
	// A pipe gets the tool's text as it is.
	if term.IsTerminal(os.Stdout.Fd()) {
		text = ui.CleanLines(strings.TrimSuffix(text, "\n")) + "\n"
	}
	_, err = os.Stdout.WriteString(text)
	return err
}

func runJob(ctx context.Context, e *engine.Engine, args []string) error {
	call, err := toolCall(e, args)
	if err != nil {
		return err
	}
	var outlives string
	err = printEvents(ctx, func(ctx context.Context, each func([]models.JobEvent)) error {
		return e.Panels.RunJob(ctx, call, func(id string, hosted bool) {
			if !hosted {
				say("Job %s ends with this command, as no jig is open. With the app or `jig daemon start`, a job goes on and can be attached.", id)
				return
			}
			outlives = id
			say("Started job %s", id)
		}, each)
	})
	if ctx.Err() != nil && outlives != "" {
		say("The job goes on: `jig panel attach %[1]s` follows it, and `jig panel cancel %[1]s` ends it.", outlives)
	}
	return err
}

func attachJob(ctx context.Context, e *engine.Engine, args []string) error {
	return printEvents(ctx, func(ctx context.Context, each func([]models.JobEvent)) error {
		return e.Panels.AttachJob(ctx, args[0], each)
	})
}

// printEvents prints a job's events as JSON lines, and fails if the job does.
func printEvents(ctx context.Context, follow func(context.Context, func([]models.JobEvent)) error) error {
	// A reader that leaves must not kill jig before it has ended a job of its own.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	var last models.JobEvent
	var unwritten error
	err := follow(ctx, func(events []models.JobEvent) {
		for _, last = range events {
			_ = lines.Encode(last) // Flush reports it
		}
		if unwritten = out.Flush(); unwritten != nil {
			stop()
		}
	})
	if errors.Is(unwritten, syscall.EPIPE) {
		return exitError{code: exitFailure}
	}
	if err = cmp.Or(unwritten, err); err == nil && last.Code != nil && (*last.Code != 0 || last.Error != "") {
		return errors.New(cmp.Or(last.Error, fmt.Sprint("the job exited with code ", *last.Code)))
	}
	return err
}
