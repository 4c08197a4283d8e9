package pi

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/models"
)

// output is a tool's result, as an event gives it and as a reply replaces it.
type output struct {
	// Content is what the model reads.
	Content []block `json:"content,omitzero"`
	extras
}

// extras are cleaned as one JSON value: scripts read the structured content,
// and the details go into the session's file.
type extras struct {
	Structured json.RawMessage `json:"structuredContent,omitempty"`
	Details    json.RawMessage `json:"details,omitempty"`
}

// block is a text or a picture.
type block struct {
	Type     string  `json:"type"`
	Text     *string `json:"text,omitempty"`
	Data     string  `json:"data,omitempty"`
	MimeType string  `json:"mimeType,omitempty"`
}

func textBlock(text string) block { return block{Type: "text", Text: &text} }

func (e *event) readResult(report *agent.Report) error {
	if e.Content == nil {
		return errors.New("the result has no content")
	}
	var result models.Result
	for _, b := range e.Content {
		switch {
		case b.Type == "text" && b.Text != nil:
			result.Texts = append(result.Texts, *b.Text)
		case b.Type == "image":
			result.Images++
		default:
			return errors.New("the result holds something that is neither text nor an image")
		}
	}
	if e.Structured != nil || e.Details != nil {
		result.Data = store.Marshal(e.extras)
	}
	report.Result, report.Raw = &result, e.Content
	// What a script is given reaches the model only through the script's own result.
	report.Bounded = slices.Contains(boundedTools, e.Tool) || e.Parent != ""
	if e.Failed {
		report.Error = "the tool failed"
	}
	return nil
}

// replaced puts a cleaned result in the shape of the report's. Pi keeps details
// that a reply leaves out, so there always are some.
func replaced(report agent.Report, cleaned models.Result) output {
	out := output{Content: []block{}}
	original, _ := report.Raw.([]block)
	texts, images, dropped := cleaned.Texts, cleaned.Images, false
	for _, b := range original {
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
	if !bytes.HasPrefix(out.Details, []byte("{")) {
		out.Details = json.RawMessage("{}")
	}
	return out
}
