package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/rawjson"
	"jig/models"
)

// readResult reads a tool_response: text, a list of pieces, an MCP result, or
// a built-in tool's own JSON.
func readResult(tool string, response rawjson.Value) (*models.Result, error) {
	var (
		result models.Result
		err    error
	)
	switch {
	case len(response) == 0:
		err = errors.New("there is none")
	case response[0] == '"':
		result.Texts = []string{response.Text()}
	case tool == shellTool || tool == applyPatch:
		err = errors.New("it is not text")
	case response[0] == '[':
		err = readPieces(&result, response)
	case strings.HasPrefix(tool, "mcp__"):
		err = readMCP(&result, response)
	default:
		result.Data = json.RawMessage(response)
	}
	if err != nil {
		return nil, fmt.Errorf("the payload's tool_response cannot be read: %w", err)
	}
	return &result, nil
}

func readMCP(result *models.Result, response rawjson.Value) error {
	var mcp struct {
		Content rawjson.Value `json:"content"`
		Data    rawjson.Value `json:"structuredContent"`
		Meta    rawjson.Value `json:"_meta"`
	}
	if err := json.Unmarshal(response, &mcp); err != nil {
		return err
	}
	if !mcp.Data.IsNull() {
		result.Data = json.RawMessage(mcp.Data)
	}
	err := readPieces(result, mcp.Content)
	if !mcp.Meta.IsNull() { // a script can print it
		result.Texts = append(result.Texts, string(mcp.Meta))
	}
	return err
}

func readPieces(result *models.Result, list rawjson.Value) error {
	if err := agent.CheckPieces(list); err != nil {
		return err
	}
	for _, raw := range list.Members() {
		var piece struct {
			Type string         `json:"type"`
			Text rawjson.String `json:"text"`
		}
		if err := json.Unmarshal(raw, &piece); err != nil {
			return err
		}
		switch piece.Type {
		case "text", "input_text":
			result.Texts = append(result.Texts, string(piece.Text))
		case "image", "input_image", "audio", "input_audio":
			result.Images++
		default: // Codex passes resources and links on as JSON
			result.Texts = append(result.Texts, string(raw))
		}
	}
	return nil
}

// asText puts a result in the only form in which Codex takes a replacement.
func asText(result models.Result) string {
	texts := slices.Clone(result.Texts)
	if len(result.Data) > 0 && !slices.Contains(texts, string(result.Data)) {
		texts = append(texts, string(result.Data))
	}
	if result.Images > 0 {
		texts = append(texts, fmt.Sprintf("[images or sounds left out: %d]", result.Images))
	}
	return strings.Join(texts, "\n")
}
