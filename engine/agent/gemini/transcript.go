package gemini

import (
	"encoding/json"
	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/models"
	"os"
	"strings"
	"time"
)

// Turn implements agent.Metered.
func (Agent) Turn(line []byte) (agent.Turn, bool) {
	var entry struct {
		ID     string    `json:"id"`
		Type   string    `json:"type"`
		Time   time.Time `json:"timestamp"`
		Model  string    `json:"model"`
		Tokens *struct {
			Input, Output, Cached, Thoughts, Tool int64
		} `json:"tokens"`
	}
	if json.Unmarshal(line, &entry) != nil || entry.Type != "gemini" || entry.Tokens == nil {
		return agent.Turn{}, false
	}
	// Gemini counts cached tokens as input too, and thoughts as neither.
	t := entry.Tokens
	usage := models.Usage{Model: entry.Model, Input: max(t.Input-t.Cached, 0) + t.Tool, Output: t.Output + t.Thoughts, CacheRead: t.Cached}
	return agent.Turn{ID: entry.ID, Time: entry.Time, Usage: usage}, true
}

// Cancels reports whether a line of the transcript says that the person has
// pressed Esc. Nothing else tells a waiting hook, and Gemini waits for it.
func (Agent) Cancels(line []byte) bool {
	var entry struct{ Type, Content string }
	return json.Unmarshal(line, &entry) == nil && entry.Type == "info" && entry.Content == "Request cancelled."
}

// lastError returns the error with which the transcript ends, if it does. The
// hook at the end of a turn does not say that the API refused it.
func lastError(transcript string) (text string) {
	const tail = 64 << 10
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	_, _ = store.Scan(transcript, max(0, info.Size()-tail), func(entry struct {
		Type    string
		Content json.RawMessage
	}) {
		switch entry.Type {
		case "user", "gemini":
			text = ""
		case "error":
			_ = json.Unmarshal(entry.Content, &text)
		}
	})
	if inner, ok := strings.CutPrefix(text, "[API Error: "); ok {
		return agent.APIError(strings.TrimSuffix(inner, "]"))
	}
	return ""
}
