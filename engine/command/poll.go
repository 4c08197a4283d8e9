package command

import (
	"context"

	"jig/engine/agent"
	"jig/engine/hook"
)

// Poll runs a watch's command as the admitted call would run.
func (r Runner) Poll(ctx context.Context, admitted *hook.Admission) (int, error) {
	return r.run(ctx, admitted, agent.Line{Command: admitted.Call.Command, Shell: "bash"})
}
