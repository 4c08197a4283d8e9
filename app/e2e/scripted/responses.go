package scripted

import (
	"encoding/json"
	"net/http"
	"strings"
)

// Freeform is the input of a tool that takes text instead of JSON.
type Freeform string

// serveResponses speaks the Responses API, for Codex. A tool in a namespace is
// named "namespace.tool".
func (m *Model) serveResponses(routes *http.ServeMux) {
	routes.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Input json.RawMessage `json:"input"`
		}
		if !m.decode(w, r, &request) {
			return
		}
		var about struct {
			Kind   string `json:"request_kind"`
			Source string `json:"thread_source"`
		}
		_ = json.Unmarshal([]byte(r.Header.Get("X-Codex-Turn-Metadata")), &about) // then it is an aside
		if step, id, ok := m.step(w, r, about.Kind == "turn" && about.Source != "thread_title", request.Input); ok {
			respond(w, id, step)
		}
	})
}

// respond writes one step as the server-sent events of one response.
func respond(w http.ResponseWriter, id string, step Step) {
	send := events(w)
	usage := object{"input_tokens": step.Tokens, "output_tokens": OutputTokens, "total_tokens": step.Tokens + OutputTokens}
	send("response.created", object{"response": object{"id": "resp_" + id}})
	send("response.output_item.done", object{"item": responseItem(id, step)})
	send("response.completed", object{"response": object{"id": "resp_" + id, "usage": usage}})
}

func responseItem(id string, step Step) object {
	if step.Tool == "" {
		return object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": step.Text}}}
	}
	item := object{"call_id": "call_" + id, "name": step.Tool}
	if namespace, tool, ok := strings.Cut(step.Tool, "."); ok {
		item["namespace"], item["name"] = namespace, tool
	}
	if text, ok := step.Input.(Freeform); ok {
		item["type"], item["input"] = "custom_tool_call", text
		return item
	}
	arguments, _ := json.Marshal(step.Input)
	item["type"], item["arguments"] = "function_call", string(arguments)
	return item
}
