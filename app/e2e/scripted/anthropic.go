package scripted

import (
	"encoding/json"
	"net/http"
)

// The usage that every reply reports.
const (
	InputTokens  = 100
	OutputTokens = 5
)

// serveAnthropic speaks the Messages API, for Claude Code and Pi.
func (m *Model) serveAnthropic(routes *http.ServeMux) {
	routes.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model    string            `json:"model"`
			Messages json.RawMessage   `json:"messages"`
			Tools    []json.RawMessage `json:"tools"`
		}
		if !m.decode(w, r, &request) {
			return
		}
		if step, id, ok := m.step(w, r, len(request.Tools) > 0, request.Messages); ok {
			stream(w, request.Model, id, step)
		}
	})
}

// stream writes one step as the server-sent events of one message.
func stream(w http.ResponseWriter, model, id string, step Step) {
	send := events(w)
	block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.Text}
	stop := "end_turn"
	if step.Tool != "" {
		input, _ := json.Marshal(step.Input)
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": step.Tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": string(input)}
		stop = "tool_use"
	}
	send("message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": model, "content": []object{},
		"usage": object{"input_tokens": step.Tokens, "output_tokens": 1},
	}})
	send("content_block_start", object{"index": 0, "content_block": block})
	send("content_block_delta", object{"index": 0, "delta": delta})
	send("content_block_stop", object{"index": 0})
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	send("message_stop", object{})
}
