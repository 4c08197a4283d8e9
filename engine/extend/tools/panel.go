package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"jig/engine/extend/panel"
	"jig/engine/guard/admission"
	"jig/engine/guard/mcp"
	"jig/models"
)

const panelToolHelp = `Give the user a screen of live data. Write a folder with a panel.json and its tools, "check" it, then "offer" it. ` +
	`Neither runs anything: only the user can approve it. A tool reads JSON on stdin, and prints JSON, or Markdown for a text view. ` +
	`panel.json: {"title","tools":{"NAME":{"command":["./x"],"timeout":60}},"views":[{"kind":"table|text|log","tool":"NAME","args":{},` +
	`"rows":"field with the list","columns":["id"],"refresh":30,"keys":[{"key":"p","label","run":"NAME","args":{"n":"{{id}}"}}]}]}. ` +
	"`jig docs panels` has more."

// panelTool lets an agent check a panel that it wrote, and offer it.
func (s *Server) panelTool() mcp.Tool {
	return mcp.Tool{
		Name: "panel", Description: panelToolHelp,
		Schema: json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":["check","offer"]},` +
			`"folder":{"type":"string"}},"required":["action","folder"],"additionalProperties":false}`),
		Call: func(ctx context.Context, by *admission.Admitted, input json.RawMessage) (string, error) {
			var in struct{ Action, Folder string }
			decoder := json.NewDecoder(bytes.NewReader(input))
			decoder.DisallowUnknownFields()
			if decoder.Decode(&in) != nil || in.Folder == "" || in.Action != "check" && in.Action != "offer" {
				return "", errors.New(`give {"action": "check" or "offer", "folder": the folder that holds panel.json}`)
			}
			place, err := panel.Locate(in.Folder, s.Repos.Cwd)
			if err != nil {
				return "", err
			}
			// A mistake is quoted, and the manifest may be a link to any file.
			if read := by.Judge([]string{"cat", filepath.Join(place.Folder, panel.ManifestName)}, place.Dir); read.Decision != models.Allow {
				return "", fmt.Errorf("jig does not read this %s for you: %s (%s)", panel.ManifestName, read.Reason, read.Origin)
			}
			report, err := s.Panels.Check(ctx, place)
			if err != nil || in.Action == "check" {
				return report, err
			}
			return s.Panels.Offer(ctx, place)
		},
	}
}
