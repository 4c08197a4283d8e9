package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/extend/panel"
	"jig/engine/guard/hook"
	"jig/engine/guard/mcp"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/work/worker"
	"jig/models"
)

const panelToolHelp = `Give the user a screen of live data. Write a folder with a panel.json and its tools, "check" it, then "offer" it. ` +
	`Neither runs anything: only the user can approve it. A tool reads JSON on stdin, and prints JSON, or Markdown for a text view. ` +
	`panel.json: {"title","tools":{"NAME":{"command":["./x"],"timeout":60}},"views":[{"kind":"table|text|log","tool":"NAME","args":{},` +
	`"rows":"field with the list","columns":["id"],"refresh":30,"keys":[{"key":"p","label","run":"NAME","args":{"n":"{{id}}"}}]}]}. ` +
	"`jig docs panels` has more."

// panelTool lets an agent check a panel that it wrote, and offer it.
func (e *Engine) panelTool() mcp.Tool {
	return mcp.Tool{
		Name: "panel", Description: panelToolHelp,
		Schema: json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":["check","offer"]},` +
			`"folder":{"type":"string"}},"required":["action","folder"],"additionalProperties":false}`),
		Call: func(ctx context.Context, by *hook.Admitted, input json.RawMessage) (string, error) {
			var in struct{ Action, Folder string }
			decoder := json.NewDecoder(bytes.NewReader(input))
			decoder.DisallowUnknownFields()
			if decoder.Decode(&in) != nil || in.Folder == "" || in.Action != "check" && in.Action != "offer" {
				return "", errors.New(`give {"action": "check" or "offer", "folder": the folder that holds panel.json}`)
			}
			place, err := panel.Locate(in.Folder, e.cwd)
			if err != nil {
				return "", err
			}
			// A mistake is quoted, and the manifest may be a link to any file.
			if read := by.Judge([]string{"cat", filepath.Join(place.Folder, panel.ManifestName)}, place.Dir); read.Decision != models.Allow {
				return "", fmt.Errorf("jig does not read this %s for you: %s (%s)", panel.ManifestName, read.Reason, read.Origin)
			}
			report, err := e.CheckPanel(ctx, place)
			if err != nil || in.Action == "check" {
				return report, err
			}
			return e.offer(ctx, place)
		},
	}
}

// CheckPanel says what a panel would run from here, or else all that is wrong with it.
func (e *Engine) CheckPanel(ctx context.Context, place models.PanelPlace) (string, error) {
	p, err := panel.Inspect(ctx, place, os.Environ())
	problems, lines := []error{err}, []string{fmt.Sprintf("The panel %q has no mistakes. Nothing was run.", p.Title)}
	for _, t := range p.Tools {
		if t.Problem != "" {
			problems = append(problems, fmt.Errorf("%s: tools.%s.command: %s", filepath.Join(place.Folder, panel.ManifestName), t.Name, t.Problem))
		}
		lines = append(lines, fmt.Sprintf("  %s runs %s", t.Name, strings.Join(append([]string{t.Program}, t.Files...), " with ")))
	}
	if err := errors.Join(problems...); err != nil {
		return "", err
	}
	return strings.Join(lines, "\n"), nil
}

func (e *Engine) offer(ctx context.Context, place models.PanelPlace) (string, error) {
	m := ipc.PanelMessage{Verb: ipc.PanelOffer, ToolCall: models.ToolCall{PanelPlace: place}, From: os.Getenv(worker.EnvName)}
	err := e.client().Panel(ctx, m, func(ipc.PanelReply) {})
	if errors.Is(err, ipc.ErrNoDaemon) {
		return "", fmt.Errorf("jig is not open, so nothing was offered. Ask the user to run `jig panel open %s`", proc.Quote(place.Folder))
	}
	return "Offered. The user finds it in jig under 5 Panels, and nothing in it runs until they approve it. Do not wait for that.", err
}
