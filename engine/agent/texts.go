package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

// TextEvent is jig's own hook event, of the kind Adding. With it, code that jig
// has put inside an agent hands over what the agent is about to tell its model.
const TextEvent = "JigText"

// Texts is the part of a TextEvent, and of its reply, that holds the texts.
type Texts struct {
	Texts []string `json:"texts,omitempty"`
}

// Fill makes the texts a report's result.
func (t Texts) Fill(report *Report) {
	report.Result, report.Bounded = &models.Result{Texts: t.Texts}, true
}

type textReply struct {
	Texts
	Unchanged bool `json:"unchanged,omitempty"`
}

// EncodeTexts is the reply to a TextEvent. With an empty one, the caller withholds the texts.
func EncodeTexts(reply Reply) []byte {
	if reply.Instead != "" || reply.Decision != "" {
		return nil
	}
	answer := textReply{Unchanged: reply.Result == nil}
	if reply.Result != nil {
		answer.Texts = Texts{reply.Result.Texts}
	}
	return append(store.Marshal(answer), '\n')
}

// Clean returns a text as the named agent's model may see it.
func (l Launch) Clean(ctx context.Context, name, text string) (string, error) {
	env := slices.Clone(l.Environ)
	for variable, value := range l.Env {
		env = append(env, variable+"="+value)
	}
	event := store.Marshal(map[string]any{"hook_event_name": TextEvent, "cwd": l.Worktree, "texts": []string{text}})
	res, err := proc.Run(ctx, proc.Cmd{
		Argv: []string{l.Jig, "hook", name}, Dir: l.Worktree, Env: env, Stdin: bytes.NewReader(event), Timeout: 30 * time.Second, Limit: 16 << 20,
	})
	var reply textReply
	switch err = errors.Join(err, json.Unmarshal(res.Stdout, &reply)); {
	case err == nil && reply.Unchanged:
		return text, nil
	case err == nil && len(reply.Texts.Texts) == 1:
		return reply.Texts.Texts[0], nil
	}
	return "", fmt.Errorf("`jig hook %s` gave no cleaned text (%w); run `jig doctor`", name, err)
}
