package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// The usage that every reply reports.
const (
	InputTokens  = 100
	OutputTokens = 5
)

type object = map[string]any

// stream writes one step as the server-sent events of one message.
func stream(w http.ResponseWriter, model, id string, step Step) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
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
		"usage": object{"input_tokens": InputTokens, "output_tokens": 1},
	}})
	send("content_block_start", object{"index": 0, "content_block": block})
	send("content_block_delta", object{"index": 0, "delta": delta})
	send("content_block_stop", object{"index": 0})
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	send("message_stop", object{})
}
