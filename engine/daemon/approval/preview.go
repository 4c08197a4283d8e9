package approval

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jig/engine/guard/gate"
	"jig/models"
)

const (
	previewTimeout = 15 * time.Second
	// maxShown caps a diff or an argument in a preview.
	maxShown = 1 << 20
)

// Previewer shows what calls would do. It changes nothing.
type Previewer struct {
	// Push previews a literal git push that acts in dir.
	Push func(ctx context.Context, dir string, argv []string) (models.Preview, error)
	// Plugin, if set, previews a plugin's tool. It returns nothing for one with no preview.
	Plugin func(context.Context, models.Request, models.Call) (models.Preview, error)
}

// Describe previews a push by its commits, a write or an edit by its diff, and
// any other call by its arguments.
func (p Previewer) Describe(ctx context.Context, request models.Request, call models.Call) (models.Preview, error) {
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	type result struct {
		preview models.Preview
		err     error
	}
	// Reading a file or making a diff cannot be interrupted, only left behind.
	done := make(chan result, 1)
	go func() {
		preview, err := p.describe(ctx, request, call)
		done <- result{preview, err}
	}()
	select {
	case r := <-done:
		return r.preview, r.err
	case <-ctx.Done():
		return models.Preview{}, fmt.Errorf("the preview took over %s: %w", previewTimeout, ctx.Err())
	}
}

func (p Previewer) describe(ctx context.Context, request models.Request, call models.Call) (models.Preview, error) {
	switch {
	case call.Tool == models.ToolBash:
		return p.command(ctx, request)
	case call.Need != nil && call.Need.Kind == models.NeedConnect:
		return models.Preview{Summary: "connect to " + call.Need.Target}, nil
	case call.Need != nil && call.Need.Kind == models.NeedLogin:
		return models.Preview{Summary: "lend your " + call.Need.Target + " login to installs for the rest of the session"}, nil
	case call.Need != nil:
		return models.Preview{Summary: "change " + call.Need.Target + " for the rest of the session"}, nil
	case len(call.Changes) > 0:
		return patch(call), nil
	case call.Tool == models.ToolWrite, len(call.Edits) > 0:
		return fileChange(call)
	case call.Plan != "":
		preview := models.Preview{Summary: "go on with this plan"}
		preview.Page = capped(&preview, "the plan", call.Plan)
		return preview, nil
	case len(call.Questions) > 0:
		return models.Preview{Summary: "ask you a question"}, nil
	case p.Plugin != nil && strings.HasPrefix(call.Tool, models.OwnToolPrefix):
		if preview, err := p.Plugin(ctx, request, call); err != nil || preview.Summary != "" {
			return preview, err
		}
		fallthrough
	default:
		return arguments(call), nil
	}
}

// command joins the previews of the parts that ask.
func (p Previewer) command(ctx context.Context, request models.Request) (models.Preview, error) {
	var all models.Preview
	var summaries []string
	for _, ask := range request.Asks {
		part := models.Preview{Summary: "run a command"}
		if ask.Action != "" {
			part.Summary = "run " + ask.Action
		}
		if ask.Action == gate.ActionOutside {
			part.Summary = "leave the sandbox"
		}
		if ask.Action == "git push" || strings.HasPrefix(ask.Action, "git push ") {
			var err error
			if part, err = p.push(ctx, ask); err != nil {
				return models.Preview{}, err
			}
		}
		if !slices.Contains(summaries, part.Summary) {
			summaries = append(summaries, part.Summary)
		}
		all.Facts, all.Commits = append(all.Facts, part.Facts...), append(all.Commits, part.Commits...)
		all.Warnings = append(all.Warnings, part.Warnings...)
		all.Diff += part.Diff
		all.Fingerprint += part.Fingerprint
	}
	all.Summary = strings.ReplaceAll(strings.Join(summaries, " and "), " and run ", " and ")
	return all, nil
}

func (p Previewer) push(ctx context.Context, ask models.Finding) (models.Preview, error) {
	if ask.Argv == nil || ask.Dir == "" {
		return models.Preview{
			Summary:  "run " + ask.Action,
			Warnings: []string{"What this pushes is only known when it runs, so there is no preview."},
		}, nil
	}
	preview, err := p.Push(ctx, ask.Dir, ask.Argv)
	if ask.Preceded {
		preview.Summary += ", after other steps"
		preview.Warnings = slices.Insert(preview.Warnings, 0, "Earlier parts of the command run first, and may add to what is shown here.")
	}
	return preview, err
}

func arguments(call models.Call) models.Preview {
	preview := models.Preview{Summary: "use " + call.Tool}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(call.Input, &fields) // the adapter has checked that it is an object
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var value string
		if raw := fields[name]; string(raw) == "null" || json.Unmarshal(raw, &value) != nil {
			var indented bytes.Buffer
			_ = json.Indent(&indented, raw, "", "  ")
			value = indented.String()
		}
		preview.Facts = append(preview.Facts, models.Fact{Label: name, Value: capped(&preview, name, value)})
	}
	return preview
}

// capped cuts text to maxShown, and warns that it did.
func capped(preview *models.Preview, what, text string) string {
	if len(text) <= maxShown {
		return text
	}
	preview.Warnings = append(preview.Warnings, fmt.Sprintf("Only the first %d of %d KiB of %s are shown.", maxShown>>10, len(text)>>10, what))
	return strings.ToValidUTF8(text[:maxShown], "")
}
