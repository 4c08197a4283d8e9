package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/models"
)

// Each tool's response has a shape of its own, and Claude Code ignores a
// replacement in any other. So a response is kept as a decoded tree, and only
// its texts are changed.

// structural reports whether a value is part of a response's shape.
func structural(key string, value any) bool {
	word, _ := value.(string)
	return (key == "type" || key == "status" || key == "mode" || key == "cellType") && isKeyword(word)
}

func isKeyword(word string) bool {
	return word != "" && len(word) <= 24 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") == ""
}

// isPicture also knows a notebook's plot.
func isPicture(node map[string]any) bool {
	kind := node["type"]
	return kind == "image" || kind == "audio" || kind == "pdf" || node["image_data"] != nil
}

// rewrite returns the tree with each text passed through change, in a fixed order.
func rewrite(node any, change func(string) string, picture func()) any {
	switch node := node.(type) {
	case string:
		return change(node)
	case []any:
		list := make([]any, len(node))
		for i, item := range node {
			list[i] = rewrite(item, change, picture)
		}
		return list
	case map[string]any:
		if isPicture(node) {
			picture()
			return node
		}
		if node["isImage"] == true { // a command's output, which is still text to clean
			picture()
		}
		object := maps.Clone(node)
		for _, key := range slices.Sorted(maps.Keys(node)) {
			if !structural(key, node[key]) {
				object[key] = rewrite(node[key], change, picture)
			}
		}
		return object
	default:
		return node
	}
}

func readResult(report *agent.Report, raw json.RawMessage) error {
	if len(raw) == 0 {
		return errors.New("the payload has no tool_response")
	}
	if raw[0] == '{' && fromServer(*report) { // its field names say what to mask
		report.Result = &models.Result{Data: raw}
		return nil
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return err
	}
	report.Raw, report.Result, report.Bounded = tree, &models.Result{}, !fromServer(*report)
	rewrite(tree, func(text string) string {
		report.Result.Texts = append(report.Result.Texts, text)
		return text
	}, func() { report.Result.Images++ })
	return nil
}

func fromServer(report agent.Report) bool { return strings.HasPrefix(report.Tool, "mcp__") }

// replaced returns the response that the model is to see, or nil for the same.
func replaced(report agent.Report, reply agent.Reply) json.RawMessage {
	var tree any
	switch {
	case reply.Result != nil && reply.Result.Data != nil:
		return reply.Result.Data
	case reply.Result != nil:
		next := -1
		tree = rewrite(report.Raw, func(string) string { next++; return reply.Result.Texts[next] }, func() {})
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
	default:
		tree = noteInPlace(report.Raw, reply.Instead)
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
func noteInPlace(tree any, note string) any {
	longest := 0
	rewrite(tree, func(text string) string { longest = max(longest, len(text)); return text }, func() {})
	return rewrite(tree, func(text string) string {
		switch {
		case isKeyword(text):
			return text
		case len(text) != longest:
			return ""
		}
		longest = -1
		return note
	}, func() {})
}
