package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

type geminiRequest struct {
	Contents json.RawMessage `json:"contents"`
	Tools    []struct {
		Functions []json.RawMessage `json:"functionDeclarations"`
	} `json:"tools"`
}

// serveGemini speaks the Gemini API, which has the method after the model's
// name, and Code Assist, which wraps the same messages for a Google login.
func (m *Model) serveGemini(routes *http.ServeMux) {
	routes.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		var request geminiRequest
		if m.decode(w, r, &request) {
			model, method, _ := strings.Cut(r.PathValue("call"), ":")
			m.answerGemini(w, r, model, method, request, func(reply object) object { return reply })
		}
	})
	for _, method := range []string{"generateContent", "streamGenerateContent", "countTokens"} {
		routes.HandleFunc("POST /v1internal:"+method, func(w http.ResponseWriter, r *http.Request) {
			var outer struct {
				Model   string
				Request geminiRequest
			}
			if m.decode(w, r, &outer) {
				m.answerGemini(w, r, outer.Model, method, outer.Request, func(reply object) object { return object{"response": reply} })
			}
		})
	}
	routes.HandleFunc("POST /v1internal:loadCodeAssist", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"currentTier":{"id":"free-tier"},"cloudaicompanionProject":"made-up"}`)
	})
}

func (m *Model) answerGemini(w http.ResponseWriter, r *http.Request, model, method string, request geminiRequest, wrap func(object) object) {
	streamed := method == "streamGenerateContent"
	step, _, ok := m.step(w, r, streamed && len(request.Tools) > 0 && len(request.Tools[0].Functions) > 0, request.Contents)
	if !ok {
		return
	}
	part := object{"text": step.Text}
	if step.Tool != "" {
		part = object{"functionCall": object{"name": step.Tool, "args": step.Input}}
	}
	reply, _ := json.Marshal(wrap(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": step.Tokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": step.Tokens + OutputTokens},
		"modelVersion":  model,
		"totalTokens":   step.Tokens, // all that countTokens reads
	}))
	if streamed {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", reply)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, "%s", reply)
}
