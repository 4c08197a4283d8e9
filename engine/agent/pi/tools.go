package pi

import (
	"encoding/json"
	"errors"
	"fmt"

	"jig/engine/agent"
	"jig/models"
)

// sharedName maps Pi's tools to the names that rules use. Any other keeps its
// own, and the gate treats it as unknown: so does powershell, which it cannot parse.
func sharedName(tool string) string {
	switch tool {
	case "codemode": // its script acts only through tools, and each call is judged
		return models.ToolSubagent
	case "tool_search":
		return models.ToolPlan
	case "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource":
		return models.ToolSearch
	case models.ToolFetch, models.ToolSearch, models.ToolPlan, models.ToolTodo,
		models.ToolQuestion, models.ToolSubagent, models.ToolSandbox:
		// Pi has no such tool, and an extension's must not pass for one that jig knows.
		return "pi_" + tool
	default: // bash, read, write, edit, grep, find and ls are Pi's names too
		return tool
	}
}

// boundedTools return a short text, however long their details are.
var boundedTools = []string{"bash", "powershell", "read", "write", "edit", "grep", "find", "ls"}

// describe fills in call from the tool's name and input.
func describe(call *models.Call, tool string, input json.RawMessage, version string) error {
	args, err := agent.ReadArguments(tool, input)
	if err != nil {
		return errors.New("the event needs a toolName, and an object as its input")
	}
	call.Tool, call.Input = sharedName(tool), input
	switch tool {
	case "bash":
		call.Command = args.Text("command")
		return errors.Join(args.Err, need(args, "command"))
	case "read":
		err = need(args, "path")
	case "write":
		call.Content, err = args.Text("content"), need(args, "path")
	case "edit":
		call.Edits, err = edits(args), need(args, "path")
	case "grep":
		call.Glob = args.Text("glob")
	case "find":
		call.Glob = args.Text("pattern")
	case "ls":
	default:
		return nil
	}
	if err == nil {
		call.Path, err = locate(tool, args.Text("path"), call.Cwd, version)
	}
	return errors.Join(args.Err, err)
}

func need(args *agent.Arguments, key string) error {
	if !args.Has(key) {
		return fmt.Errorf("the argument %s is missing", key)
	}
	return nil
}

// edits reads the list of edits, and the one that the arguments themselves may describe.
func edits(args *agent.Arguments) (all []models.Edit) {
	read := func(one *agent.Arguments) {
		all = append(all, models.Edit{Old: one.Text("oldText"), New: one.Text("newText")})
	}
	args.Each("edits", read)
	if args.Has("newText") {
		read(args)
	}
	return all
}
