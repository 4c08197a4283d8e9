package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"jig/config"
	"jig/engine/extend/plugin/web"
	"jig/engine/sys/rawjson"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	// previewTimeout is as long as the approval screen waits.
	previewTimeout = 15 * time.Second
	maxFacts       = 50
	maxFactLength  = 64
	// maxFactsRead bounds the memory that choosing among them takes.
	maxFactsRead = 10_000
)

// Call is one call of a plugin's tool.
type Call struct {
	Tool  string
	Input json.RawMessage
	// Cwd is the agent's folder.
	Cwd string
	// Previewed is the fingerprint of the preview that a person allowed, if any.
	Previewed string
}

// Result is what a tool returned, not yet cleaned. Beside an error it may have Facts.
type Result struct {
	Text  string
	Facts models.Facts
}

// ErrRefused is wrapped by the error of a call that a tool's own guard stopped.
var ErrRefused = errors.New("the tool refused")

// toolInput is what a tool and its preview read.
type toolInput struct {
	Input Input  `json:"input"`
	Cwd   string `json:"cwd"`
	// Version is the one in the preview that was allowed.
	Version json.RawMessage `json:"version,omitempty"`
	commonInput
}

// preview is a preview program's answer. Version names the state that it saw.
type preview struct {
	Summary  string          `json:"summary"`
	Facts    Input           `json:"facts"`
	Warnings []string        `json:"warnings"`
	Diff     string          `json:"diff"`
	Version  json.RawMessage `json:"version"`
}

// Preview says what a call would do. It is empty for a program with no preview.
func (c Company) Preview(ctx context.Context, call Call) (models.Preview, error) {
	t, in, err := c.tool(call.Tool, call.Input)
	if err != nil {
		return models.Preview{}, err
	}
	shown, _, err := c.preview(ctx, t, toolInput{Input: in, Cwd: call.Cwd})
	return shown, err
}

func (c Company) preview(ctx context.Context, t config.Tool, in toolInput) (shown models.Preview, version json.RawMessage, err error) {
	switch {
	case t.Preview != nil:
		ctx, cancel := context.WithTimeout(ctx, previewTimeout)
		defer cancel()
		var p preview
		result, err := c.run(ctx, inPreviews+t.Name, &in)
		if err == nil {
			err = decode(result, &p)
		}
		if err != nil {
			return shown, nil, fmt.Errorf("the preview of %s failed: %w", t.Name, err)
		}
		shown, version = models.Preview{Summary: cmp.Or(p.Summary, "use "+t.Name), Warnings: p.Warnings, Diff: p.Diff}, p.Version
		for _, label := range slices.Sorted(maps.Keys(p.Facts)) {
			value, _ := p.Facts.text(label)
			shown.Facts = append(shown.Facts, models.Fact{Label: label, Value: value})
		}
	case t.Request != nil:
		service, request, err := fillRequest(t.Request, in.Input)
		if err != nil {
			return shown, nil, err
		}
		shown = requestPreview(service, request)
	default:
		return shown, nil, nil
	}
	shown.Fingerprint = store.ShortHash(string(store.Marshal([]any{c.Name, shown, version})), 32)
	return shown, version, nil
}

// Call runs a tool, unless it would now do something else than a person was shown.
func (c Company) Call(ctx context.Context, call Call) (Result, error) {
	t, input, err := c.tool(call.Tool, call.Input)
	if err != nil {
		return Result{}, err
	}
	in := toolInput{Input: input, Cwd: call.Cwd}
	if call.Previewed != "" {
		now, version, err := c.preview(ctx, t, in)
		if err == nil && now.Fingerprint != call.Previewed {
			err = errors.New("what it would do is no longer what the user approved; call it again, and they will see the new preview")
		}
		if err != nil {
			return Result{}, fmt.Errorf("%w, and did nothing: %w", ErrRefused, err)
		}
		in.Version = version
	}
	if t.Request != nil {
		return c.request(ctx, t, input)
	}
	result, err := c.run(ctx, inTools+t.Name, &in)
	if err != nil {
		return Result{}, err
	}
	return unwrap(result)
}

func (c Company) request(ctx context.Context, t config.Tool, in Input) (Result, error) {
	service, request, err := fillRequest(t.Request, in)
	if err != nil {
		return Result{}, err
	}
	request.TimeoutMs = int(t.Timeout.Milliseconds())
	response, err := c.send(ctx, service, request)
	if failure, ok := errors.AsType[*web.Error](err); ok && failure.NotSent {
		return Result{}, fmt.Errorf("nothing was sent: %w", err)
	} else if err != nil {
		return Result{}, err
	}
	return responseResult(response)
}

// unwrap reads an object that has no keys but result, facts and refused. Any
// other output is the result as it stands.
func unwrap(output models.ToolResult) (Result, error) {
	fields := rawjson.Value(output.JSON)
	if !hasOnly(fields, "result", "facts", "refused") {
		return Result{Text: cmp.Or(output.Text, string(output.JSON))}, nil
	}
	result := Result{Facts: readFacts(fields.Get("facts"))}
	if why := fields.Get("refused"); !why.IsNull() && textOf(why) != "false" {
		return result, fmt.Errorf("%w: %s", ErrRefused, strings.TrimSpace(textOf(why)))
	}
	result.Text = textOf(fields.Get("result"))
	return result, nil
}

// hasOnly reports whether a value is an object with some of the keys, and no other.
func hasOnly(object rawjson.Value, keys ...string) (some bool) {
	for key := range object.Members() {
		if some = slices.Contains(keys, key.Text()); !some {
			break
		}
	}
	return some
}

// readFacts keeps the scalars that are short enough for a record.
func readFacts(data rawjson.Value) models.Facts {
	given, kept := models.Facts{}, models.Facts{}
	for name, value := range data.Members() {
		if name == nil || len(given) == maxFactsRead {
			break
		}
		var scalar any
		if !value.IsObject() && !value.IsArray() {
			_ = json.Unmarshal(value, &scalar) // a number that is too large is no fact
		}
		given[name.Text()] = scalar
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		fits := utf8.RuneCountInString(name) <= maxFactLength && len(kept) < maxFacts
		switch value := given[name].(type) {
		case string:
			fits = fits && utf8.RuneCountInString(value) <= maxFactLength
		case float64, bool:
		default:
			fits = false
		}
		if fits {
			kept[name] = given[name]
		}
	}
	return kept
}
