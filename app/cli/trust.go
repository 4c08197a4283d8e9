package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/views/ui"
)

func trustCommand() *cobra.Command {
	var list bool
	cmd := &cobra.Command{
		Use: "trust", Short: "Read and allow the commands that this repository names", Args: takes(0, 0),
		Long: "Show the commands that this repository's config names, and let jig run that exact text.\n\n" +
			"In a terminal it asks first. In a script, running it is the consent.",
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			warnOfConfig(e)
			programs, err := e.Workers.Untrusted(ctx)
			if err != nil {
				return err
			}
			if len(programs) == 0 {
				say("Nothing here waits for your trust.")
				return nil
			}
			for _, p := range programs {
				printf("%s in %s:\n    %s", p.Key, p.File, strings.ReplaceAll(p.Text, "\n", "\n    "))
			}
			if list {
				return nil
			}
			if interactive() && !confirmed(ctx, "Let jig run this as you? [y/N] ") {
				return errors.New("nothing was trusted")
			}
			return report(e.Repos.Trust(e.Repos.Here(), programs), "Trusted %s", ui.Count(len(programs), "command"))
		}),
	}
	cmd.Flags().BoolVar(&list, "list", false, "only show them")
	return cmd
}

func confirmed(ctx context.Context, question string) bool {
	fmt.Fprint(os.Stderr, question)
	reply := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		reply <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-reply:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}
