package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
)

func trackingCommands() []*cobra.Command {
	return []*cobra.Command{reposCommand(), {
		Use: "track [DIR]", Short: "Let the daemon spawn workers for a repository's issues, if its config says so", Args: takes(0, 1),
		RunE: withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
			repo, err := e.Repos.Track(strings.Join(args, ""))
			return report(err, "Tracking %s", repo.Checkout)
		}),
	}, {
		Use: "untrack [DIR]", Short: "Stop spawning workers for a repository's issues; its workers go on", Args: takes(0, 1),
		RunE: withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
			repo, err := e.Repos.Untrack(strings.Join(args, ""))
			return report(err, "No longer tracking %s", repo.Checkout)
		}),
	}}
}

func relocateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "relocate OLD-PATH", Short: "Say that this is the repository which was at another path", Args: takes(1, 1),
		Long: "Say that this is the repository which was at another path, so that its workers, rescues and trust follow it. " +
			"jig follows a rename by itself; this is for a copy, or a move to another disk.",
		RunE: withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
			repo, err := e.Repos.Relocate(args[0])
			return report(err, "What jig knew of %s now belongs to %s", args[0], repo.Checkout)
		}),
	}
}

func reposCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "repos", Short: "List the tracked repositories", Args: takes(0, 0)}
	return withJSON(cmd, "print a JSON array", printRepos, func(_ context.Context, e *engine.Engine, _ []string) ([]models.Repo, error) {
		repos, err := e.Repos.Tracked()
		return append([]models.Repo{}, repos...), err
	})
}

func printRepos(repos []models.Repo) {
	if len(repos) == 0 {
		say("No repository is tracked. Run `jig daemon track` in one, or spawn a worker there.")
	}
	for _, repo := range repos {
		printf("%s", repo.Checkout)
	}
}
