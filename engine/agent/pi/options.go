package pi

import (
	"context"
	"slices"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/proc"
)

// Options implements agent.Configurable. No flag disables the bridge.
func (Agent) Options() agent.Options {
	return agent.Options{LongShorts: true, Finds: finds, Reserved: map[agent.Reason][]string{
		agent.Leaves:      {"-p", "--print", "--mode", "--export", "--list-models", "-h", "--help", "-v", "--version"},
		agent.SetsSession: {"-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork", "--no-session"},
		agent.HoldsSecret: {"--api-key"},
	}}
}

// Models implements agent.Configurable. It asks outside any project, so that no repository's extension runs.
func (Agent) Models(ctx context.Context, environ []string) (names []string) {
	res, _ := proc.Run(ctx, proc.Cmd{Argv: []string{name, "--offline", "--list-models"}, Dir: "/", Env: environ, Timeout: 15 * time.Second})
	_, table, _ := strings.Cut(res.Text(), "max-out")
	for line := range strings.Lines(table) {
		if cells := strings.Fields(line); len(cells) >= 4 {
			names = append(names, cells[0]+"/"+cells[1])
		}
	}
	return names
}

// finds follows Pi, which takes any part of a name, a level of thinking after a
// colon, and any id at all from a provider that it knows.
func finds(model string, listed []string) bool {
	model, _, _ = strings.Cut(strings.ToLower(model), ":")
	provider, _, full := strings.Cut(model, "/")
	return slices.ContainsFunc(listed, func(known string) bool {
		known = strings.ToLower(known)
		return strings.Contains(known, model) || full && strings.HasPrefix(known, provider+"/")
	})
}
