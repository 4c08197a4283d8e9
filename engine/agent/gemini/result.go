package gemini

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/rawjson"
	"jig/models"
)

// Gemini fences output that others wrote, for the model to take as data.
const (
	fenceOpen  = "<untrusted_context"
	fenceClose = "</untrusted_context>"
)

type response struct {
	Content rawjson.Value `json:"llmContent"`
	Error   *struct {
		Message rawjson.String `json:"message"`
	} `json:"error"`
}

// ending is what a replacement must say again of a result.
type ending struct {
	// how completes "The call ran and".
	how    string
	fenced bool
	// errored is set if the model reads only an error, to which Gemini adds no context.
	errored bool
}

func readResult(report *agent.Report, r *response) error {
	if r == nil || r.Content == nil && r.Error == nil {
		return errors.New("the payload needs a tool_response with an llmContent")
	}
	result, end := &models.Result{}, ending{how: "succeeded", errored: r.Error != nil}
	if r.Error != nil { // the model reads nothing else
		result.Texts, end.how, report.Error = []string{string(r.Error.Message)}, "failed", "the tool failed"
	} else if err := readParts(result, r.Content); errors.Is(err, agent.ErrTooManyPieces) {
		return err
	} else if err != nil {
		return fmt.Errorf("the llmContent of %.80q is in a form that jig does not know: %w", report.Tool, err)
	}
	for i, text := range result.Texts {
		if inside, ok := unfence(text); ok {
			result.Texts[i], end.fenced = inside, true
		}
	}
	if report.Tool == shellTool && r.Error == nil && len(result.Texts) == 1 {
		end.how, report.Error = commandEnding(result.Texts[0])
	}
	switch report.Call.Tool {
	case models.ToolRead, models.ToolGrep, models.ToolFind, models.ToolList:
		report.Bounded = report.Tool != "read_many_files"
	}
	report.Result, report.Raw = result, end
	return nil
}

// readParts reads a string, a part, or a list of either.
func readParts(result *models.Result, content rawjson.Value) error {
	if !content.IsArray() {
		return readPart(result, content)
	}
	if err := agent.CheckPieces(content); err != nil {
		return err
	}
	for _, part := range content.Members() {
		if err := readPart(result, part); err != nil {
			return err
		}
	}
	return nil
}

func readPart(result *models.Result, raw rawjson.Value) error {
	if raw.IsString() {
		result.Texts = append(result.Texts, raw.Text())
		return nil
	}
	var part struct {
		Text   *rawjson.String `json:"text"`
		Inline *struct{}       `json:"inlineData"`
		File   *struct{}       `json:"fileData"`
	}
	switch err := json.Unmarshal(raw, &part); {
	case err != nil:
		return err
	case part.Text != nil:
		result.Texts = append(result.Texts, string(*part.Text))
	case part.Inline != nil || part.File != nil:
		result.Images++
	default:
		return errors.New("a part is neither text nor media")
	}
	return nil
}

// unfence takes the fence off, so that JSON inside it is masked as JSON.
func unfence(text string) (inside string, ok bool) {
	first, rest, _ := strings.Cut(text, "\n")
	inside, closed := strings.CutSuffix(rest, "\n"+fenceClose)
	return inside, closed && (first == fenceOpen+">" || first == fenceOpen+` source="shell_remote">`)
}

// fence puts back the fence that a result had.
func (e ending) fence(text string) string {
	if !e.fenced {
		return text
	}
	return fenceOpen + ">\n" + strings.ReplaceAll(text, fenceClose, "&lt;/untrusted_context&gt;") + "\n" + fenceClose
}

// commandEnding reads the lines that Gemini puts after a command's output.
func commandEnding(text string) (how, failure string) {
	switch {
	case strings.HasPrefix(text, "Command was "):
		return "was cancelled", "interrupted"
	case !strings.HasPrefix(text, "Output: "):
		return "may still be running", ""
	}
	for {
		at := strings.LastIndexByte(text, '\n')
		label, value, _ := strings.Cut(text[at+1:], ": ")
		switch {
		case at < 0 || label != "Process Group PGID" && strings.Trim(value, "0123456789, ") != "":
			return "succeeded", ""
		case label == "Exit Code" || label == "Signal":
			return fmt.Sprintf("failed with %s %.3s", strings.ToLower(label), value), "the tool failed"
		case label != "Process Group PGID" && label != "Background PIDs":
			return "succeeded", ""
		}
		text = text[:at]
	}
}

// replacement words a cleaned result. Gemini can only pass it on as an error
// that begins "Tool result blocked", and a model would run the call again.
func replacement(report agent.Report, reply agent.Reply) string {
	end, _ := report.Raw.(ending)
	opening := "the call ran"
	if end.how != "" {
		opening += " and " + end.how
	}
	if reply.Instead != "" {
		return opening + ". In place of its output, jig says:\n" + end.fence(reply.Instead)
	}
	text := end.fence(strings.Join(reply.Result.Texts, "\n"))
	if reply.Result.Images > 0 {
		text += fmt.Sprintf("\n[%d image(s) cannot be passed on with a cleaned result]", reply.Result.Images)
	}
	return opening + ". Only its raw output was blocked, so do not repeat it. This is the output, as cleaned by jig:\n" + text
}
