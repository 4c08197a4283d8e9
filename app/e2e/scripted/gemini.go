package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// serveGemini speaks the Gemini API, which has the method after the model's name.
func (m *Model) serveGemini(routes *http.ServeMux) {
	routes.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Contents json.RawMessage `json:"contents"`
			Tools    []struct {
				Functions []json.RawMessage `json:"functionDeclarations"`
			} `json:"tools"`
		}
		if !m.decode(w, r, &request) {
			return
		}
		model, method, _ := strings.Cut(r.PathValue("call"), ":")
		streamed := method == "streamGenerateContent"
		step, _, ok := m.step(w, r, streamed && len(request.Tools) > 0 && len(request.Tools[0].Functions) > 0, request.Contents)
		if !ok {
			return
		}
		part := object{"text": step.Text}
		if step.Tool != "" {
			part = object{"functionCall": object{"name": step.Tool, "args": step.Input}}
		}
		reply, _ := json.Marshal(object{
			"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
			"usageMetadata": object{"promptTokenCount": step.Tokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": step.Tokens + OutputTokens},
			"modelVersion":  model,
			"totalTokens":   step.Tokens, // all that countTokens reads
		})
		if streamed {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: %s\n\n", reply)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, "%s", reply)
	})
}
