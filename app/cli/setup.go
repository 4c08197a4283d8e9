package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"jig/assets/schema"
	"jig/engine"
	"jig/engine/admin/setup"
	"jig/views/ui"
)

// exitCancelled is what a shell reports after Ctrl-C.
const exitCancelled = 130

func setupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "setup", Short: "Say where your credentials live, and answer your plugins' questions", Args: takes(0, 0),
		Long: "Answer a few questions, a line each, on a terminal or from a pipe.\n\n" +
			"It shows what it would write and asks first. Cancelling changes nothing, and exits with 130.",
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			err := e.Admin.Setup(ctx, lines{bufio.NewReaderSize(os.Stdin, 4*setup.MaxAnswer)})
			if errors.Is(err, setup.ErrCancelled) {
				return exitError{exitCancelled, err}
			}
			return err
		}),
	}
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of the config, for an editor", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := os.Stdout.Write(schema.Config)
			return failure(err)
		},
	}
}

// lines is a person at stdin and stdout.
type lines struct{ in *bufio.Reader }

func (lines) Say(text string) {
	for line := range strings.SplitSeq(abbreviate(text), "\n") {
		rest := strings.TrimLeft(line, " ")
		printHanging(line[:len(line)-len(rest)], rest)
	}
}

func (l lines) Ask(ctx context.Context, prompt string) (string, error) {
	fmt.Print(ui.Clean(prompt))
	type reply struct {
		text string
		err  error
	}
	replies := make(chan reply, 1)
	go func() {
		text, err := l.in.ReadSlice('\n')
		// A script's last line may lack its end. On a terminal that is Ctrl-D.
		if len(text) > 0 && !errors.Is(err, bufio.ErrBufferFull) && !term.IsTerminal(os.Stdin.Fd()) {
			err = nil
		}
		replies <- reply{string(text), err}
	}()
	var r reply
	select {
	case r = <-replies:
	case <-ctx.Done():
		r.err = ctx.Err()
	}
	if r.err != nil || !interactive() {
		fmt.Println()
	}
	if errors.Is(r.err, bufio.ErrBufferFull) {
		say("jig: an answer has at most %d bytes", setup.MaxAnswer)
	}
	return r.text, r.err
}
