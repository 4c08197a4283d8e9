package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/models"
)

// The names by which hooks know exec_command and the patch tool.
const (
	shellTool  = "Bash"
	applyPatch = "apply_patch"
)

// SharedName implements agent.Renaming.
func (Agent) SharedName(tool string) (string, bool) {
	// Hooks get some tools' names with their namespace run into them.
	for _, namespace := range []string{"multi_agent_v1", "collaboration"} {
		if rest, ok := strings.CutPrefix(tool, namespace); ok && slices.Contains(toolNames[models.ToolSubagent], rest) {
			return models.ToolSubagent, true
		}
	}
	return toolNames.Shared(tool)
}

var toolNames = agent.ToolNames{
	models.ToolBash:   {shellTool},
	models.ToolEdit:   {applyPatch},
	models.ToolRead:   {"view_image"},
	models.ToolSearch: {"web_search", "webrun", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"},
	models.ToolTodo:   {"update_plan"},
	models.ToolPlan: {
		"create_goal", "get_goal", "update_goal", "clockcurr_time", "clocksleep", "tool_search", "environment_info",
		"wait_for_environment", "get_context_remaining", "new_context", "skillslist", "skillsread",
		"mcp__codex_tui__list_worktrees", "mcp__codex_tui__list_threads", "mcp__codex_tui__read_thread", "mcp__codex_tui__wait_threads",
		"list_available_plugins_to_install", "send_message_to_user_async", "send_user_message_async",
	},
	models.ToolQuestion: {"request_user_input", "request_user_input_async"},
	models.ToolSubagent: {
		"spawn_agent", "resume_agent", "close_agent", "interrupt_agent", "wait_agent", "list_agents",
		"list_agent_models", "send_input", "send_message", "followup_task",
	},
}

// describe fills in call from the tool's name and input. Once a call has been
// judged, its command may be in jig's wrapper.
func describe(call *models.Call, tool string, input json.RawMessage, judged bool) error {
	args, err := agent.ReadArguments(tool, input)
	if err != nil {
		return err
	}
	shared, known := Agent{}.SharedName(tool)
	call.Tool, call.Input = shared, input
	switch {
	case !known:
	case tool == applyPatch:
		err = readPatch(call, "", args.Text("command"))
	case tool == shellTool && !args.Has("command"):
		err = errors.New("the shell call has no command")
	case tool == shellTool && judged:
		call.Command = agent.Unwrap(name, args.Text("command"))
	case tool == shellTool:
		err = readCommand(call, args.Text("command"))
	case shared == models.ToolRead:
		call.Path = args.Text("path")
	case shared == models.ToolQuestion:
		call.Questions = questions(tool, args)
	}
	return cmp.Or(args.Err, err)
}

func questions(tool string, args *agent.Arguments) (all []models.Question) {
	args.Each("questions", func(one *agent.Arguments) {
		q := models.Question{Text: cmp.Or(one.Text("question"), one.Text("title")), Header: one.Text("header")}
		if tool == "request_user_input" {
			one.Read("options", &q.Options)
		} else {
			var labels []string
			one.Read("options", &labels)
			for _, label := range labels {
				q.Options = append(q.Options, models.Option{Label: label})
			}
		}
		all = append(all, q)
	})
	return all
}
