package pi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/rawjson"
	"jig/models"
)

// output is a tool's result, as a reply replaces it.
type output struct {
	// Content is what the model reads.
	Content []block `json:"content,omitzero"`
	extras
}

// extras are cleaned as one JSON value: scripts read the structured content,
// and the details go into the session's file.
type extras struct {
	Structured rawjson.Value `json:"structuredContent,omitempty"`
	Details    rawjson.Value `json:"details,omitempty"`
}

// block is a text or a picture.
type block struct {
	Type     string          `json:"type"`
	Text     *rawjson.String `json:"text,omitempty"`
	Data     string          `json:"data,omitempty"`
	MimeType string          `json:"mimeType,omitempty"`
}

func textBlock(text string) block { return block{Type: "text", Text: new(rawjson.String(text))} }

func (e *event) readResult(report *agent.Report) error {
	if e.Content.IsNull() {
		return errors.New("the result has no content")
	}
	if err := agent.CheckPieces(e.Content); err != nil {
		return err
	}
	var result models.Result
	for _, raw := range e.Content.Members() {
		var b block
		if err := json.Unmarshal(raw, &b); err != nil {
			return fmt.Errorf("the result's content cannot be read: %w", err)
		}
		switch {
		case b.Type == "text" && b.Text != nil:
			result.Texts = append(result.Texts, string(*b.Text))
			// A script is also given its bytes, which can be masked no more than a picture's.
			if e.Parent != "" && strings.HasPrefix(string(*b.Text), "[Binary resource ") {
				result.Images++
			}
		case b.Type == "image":
			result.Images++
		default:
			return errors.New("the result holds something that is neither text nor an image")
		}
	}
	if e.Structured != nil || e.Details != nil {
		result.Data = json.RawMessage(rawjson.Value(nil).With("structuredContent", e.Structured).With("details", e.Details))
	}
	report.Result, report.Raw = &result, e.Content
	// What a script is given reaches the model only through the script's own result.
	report.Bounded = slices.Contains(boundedTools, e.Tool) || e.Parent != ""
	if e.Failed {
		report.Error = "the tool failed"
	}
	return nil
}

// Saved implements agent.Saving, for binary resources and long results.
func (Agent) Saved(_ string, getenv func(string) string) *regexp.Regexp {
	temp := cmp.Or(getenv("TMPDIR"), getenv("TMP"), getenv("TEMP"), "/tmp") // as Node finds it
	return regexp.MustCompile(regexp.QuoteMeta(filepath.Join(temp, "pi-mcp-")) + `[0-9a-f]{16}\.\w+`)
}

// replaced puts a cleaned result in the shape of the report's. Pi keeps details
// that a reply leaves out, so there always are some.
func replaced(report agent.Report, cleaned models.Result) output {
	out := output{Content: []block{}}
	original, _ := report.Raw.(rawjson.Value)
	texts, images, dropped := cleaned.Texts, cleaned.Images, false
	for _, raw := range original.Members() {
		var b block
		_ = json.Unmarshal(raw, &b) // readResult has read it
		switch {
		case b.Text != nil && len(texts) > 0:
			out.Content, texts = append(out.Content, textBlock(texts[0])), texts[1:]
		case b.Text == nil && images > 0:
			out.Content, images = append(out.Content, b), images-1
		case b.Text == nil:
			dropped = true
		}
	}
	for _, text := range texts {
		out.Content = append(out.Content, textBlock(text))
	}
	_ = json.Unmarshal(cleaned.Data, &out.extras) // what cannot be read is left out
	if dropped {
		out.Structured = nil // it holds the pictures too
	}
	if !out.Details.IsObject() {
		out.Details = rawjson.Value("{}")
	}
	return out
}
