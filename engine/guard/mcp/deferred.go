package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"jig/engine/guard/admission"
	"jig/models"
)

// maxFound keeps one search from undoing the deferral.
const maxFound = 5

const finderSchema = `{"type":"object","additionalProperties":false,"properties":{
"query":{"type":"string","description":"Words for what you need, or a tool's name"},
"call":{"type":"string","description":"A tool to run, if it was found and is still not in your list"},
"input":{"type":"object","description":"That tool's input"}}}`

// addFinder adds the tool that finds the hidden ones. Some agents never list
// tools again, so it can also run one, which is judged as if it had been called.
func (s Server) addFinder(server *sdk.Server, hidden []Tool) {
	var names []string
	for _, tool := range hidden {
		names = append(names, tool.Name)
	}
	finder := Tool{
		Name: strings.TrimPrefix(models.ToolFindTools, models.OwnToolPrefix),
		Call: func(_ context.Context, _ *admission.Admitted, input json.RawMessage) (string, error) {
			var found []string
			for _, tool := range search(hidden, raw(input).Get("query").Text()) {
				s.add(server, tool)
				found = append(found, fmt.Sprintf("%s: %s\nInput: %s", tool.Name, tool.Description, tool.Schema))
			}
			if found == nil {
				return "", errors.New("no tool matches; give one of these as the query: " + strings.Join(names, ", "))
			}
			return strings.Join(found, "\n\n") + "\n\nThese are now among jig's tools. If your list does not show one, run it through this tool, with call and input.", nil
		},
	}
	server.AddTool(&sdk.Tool{
		Name: finder.Name, InputSchema: json.RawMessage(finderSchema),
		Description: "Finds and loads jig's further tools: " + strings.Join(names, ", ") + ".",
	}, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		arguments := raw(request.Params.Arguments)
		if i := slices.Index(names, strings.TrimPrefix(arguments.Get("call").Text(), models.OwnToolPrefix)); i >= 0 {
			return textResult(s.run(ctx, hidden[i], json.RawMessage(arguments.Get("input")))), nil
		}
		return textResult(s.run(ctx, finder, request.Params.Arguments)), nil
	})
}

// search returns the tools that have most of the query's words, in the name before the description.
func search(tools []Tool, query string) []Tool {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(query, models.OwnToolPrefix, "")), func(r rune) bool { return strings.ContainsRune(" \t\n,.;:?", r) })
	score := func(tool Tool) (n int) {
		for _, word := range words {
			switch stem := strings.TrimSuffix(word, "s"); {
			case word == tool.Name:
				n += 100
			case len(stem) < 3:
			case strings.Contains(tool.Name, stem):
				n += 3
			case strings.Contains(strings.ToLower(tool.Description), stem):
				n++
			}
		}
		return n
	}
	found := slices.DeleteFunc(slices.Clone(tools), func(tool Tool) bool { return score(tool) == 0 })
	slices.SortStableFunc(found, func(a, b Tool) int { return score(b) - score(a) })
	return found[:min(len(found), maxFound)]
}
