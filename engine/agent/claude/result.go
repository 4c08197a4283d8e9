package claude

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/rawjson"
	"jig/models"
)

func readResult(report *agent.Report, raw rawjson.Value) error {
	if len(raw) == 0 {
		return errors.New("the payload has no tool_response")
	}
	if raw.IsObject() && fromServer(*report) { // its field names say what to mask
		report.Result = &models.Result{Data: json.RawMessage(raw)}
		return nil
	}
	r, err := readResponse(raw)
	if err != nil {
		return err
	}
	if raw.IsArray() && fromServer(*report) && len(r.texts)+r.pictures == 0 { // numbers too are cleaned and capped
		report.Result = &models.Result{Data: json.RawMessage(raw)}
		return nil
	}
	report.Raw, report.Result, report.Bounded = r, &models.Result{Texts: r.read(), Images: r.pictures}, !fromServer(*report)
	return nil
}

// Saved implements agent.Saving, for pictures, binary resources and, outside a worker, long results.
func (Agent) Saved(home string, getenv func(string) string) *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(configDir(home, getenv)) + `/projects/[\w-]+/[\w-]+/tool-results/mcp-[\w-]+\.\w+`)
}

func fromServer(report agent.Report) bool { return strings.HasPrefix(report.Tool, "mcp__") }

// replaced returns the response that the model is to see, or nil for the same.
func replaced(report agent.Report, reply agent.Reply) json.RawMessage {
	var tree any
	r, read := report.Raw.(response)
	switch {
	case reply.Result != nil && reply.Result.Data != nil:
		return reply.Result.Data
	case reply.Result != nil:
		return json.RawMessage(r.with(report.Result.Texts, reply.Result.Texts))
	case reply.Instead == "":
		return nil
	case fromServer(report):
		tree = []map[string]string{{"type": "text", "text": withoutPictures(reply.Instead)}}
	case report.Tool == "Bash":
		tree = map[string]any{"stdout": withoutPictures(reply.Instead), "stderr": "", "interrupted": false}
	case report.Call.Tool == models.ToolRead:
		lines := strings.Count(reply.Instead, "\n") + 1
		file := map[string]any{"filePath": report.Call.Path, "content": reply.Instead, "startLine": 1, "numLines": lines, "totalLines": lines}
		tree = map[string]any{"type": "text", "file": file}
	case read:
		return json.RawMessage(r.with(report.Result.Texts, noteInPlace(report.Result.Texts, reply.Instead)))
	}
	data, _ := json.Marshal(tree)
	return data
}

// withoutPictures drops the lines that hold a removed picture, or say where
// Claude Code has saved it.
func withoutPictures(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "data:image/") || strings.HasPrefix(line, "[Image: source: ")
	}), "\n")
}

// noteInPlace puts a note where the longest text was, and empties the others.
// A keyword stays, since the shape may allow only a few.
func noteInPlace(texts []string, note string) []string {
	longest := 0
	for _, text := range texts {
		longest = max(longest, len(text))
	}
	left := make([]string, len(texts))
	for i, text := range texts {
		switch {
		case isKeyword(text):
			left[i] = text
		case len(text) == longest:
			left[i], longest = note, -1
		}
	}
	return left
}
