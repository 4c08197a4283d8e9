package pi

import (
	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/models"
)

// answer is the reply of `jig hook pi`. All but Input is what a handler of the
// event would return to Pi.
type answer struct {
	Block  bool   `json:"block,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Input holds the arguments to change.
	Input *shellInput `json:"input,omitempty"`
	output
	Message *note  `json:"message,omitempty"`
	Notice  string `json:"notice,omitempty"`
}

type shellInput struct {
	Command string `json:"command"`
}

// note is a message that the model reads and the screen does not show.
type note struct {
	CustomType string `json:"customType"`
	Content    string `json:"content"`
	Display    bool   `json:"display"`
}

// Encode implements agent.Agent. Pi has no prompts of its own and no tool for
// questions, so an allow says nothing and Replies never apply.
func (Agent) Encode(report agent.Report, reply agent.Reply) []byte {
	if report.Kind == agent.Adding {
		return agent.EncodeTexts(reply)
	}
	if reply.Decision != "" && reply.Decision != models.Allow {
		return append(store.Marshal(answer{Block: true, Reason: reply.Reason}), '\n')
	}
	a := answer{Notice: reply.Notice}
	switch {
	case reply.Command != "":
		a.Input = &shellInput{reply.Command}
	case reply.Instead != "":
		a.output = replaced(agent.Report{}, models.Result{Texts: []string{reply.Instead}})
	case reply.Result != nil:
		a.output = replaced(report, *reply.Result)
	}
	if reply.Context != "" && report.Kind != agent.BeforeCall && !report.Final {
		a.Message = &note{CustomType: "jig", Content: reply.Context}
	}
	if a.Input == nil && a.Content == nil && a.Message == nil && a.Notice == "" {
		return nil
	}
	return append(store.Marshal(a), '\n')
}
