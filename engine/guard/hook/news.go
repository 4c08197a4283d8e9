package hook

import (
	"context"
	"slices"

	"jig/engine/agent"
	"jig/engine/work/worker"
)

// news is what the notes in a worker's folder tell its agent, with a prompt or a
// result. At the end of a turn it would start another. used is what the reply holds already.
func (e event) news(ctx context.Context, used int) (text string) {
	if e.Kind != agent.Prompted && e.Kind != agent.AfterCall || e.Subagent != "" {
		return ""
	}
	notes := e.Folder.Notes()
	if slices.Contains(notes, worker.UndoneNote) && e.Kind == agent.Prompted {
		text = string(e.Folder.TakeNote(worker.UndoneNote))
	}
	if notes = slices.DeleteFunc(notes, func(key string) bool { return key == worker.UndoneNote }); len(notes) == 0 {
		return text
	}
	return text + e.Foreseen(ctx, notes, e.Agent.Traits().MaxContext-used-len(text))
}
