package claude

import (
	"cmp"
	"encoding/json"

	"jig/engine/agent"
	"jig/models"
)

// SharedName implements agent.Renaming.
func (Agent) SharedName(tool string) (string, bool) { return toolNames.Shared(tool) }

const exitPlanMode = "ExitPlanMode"

var toolNames = agent.ToolNames{
	models.ToolBash:   {"Bash", "Monitor"},
	models.ToolRead:   {"Read"},
	models.ToolWrite:  {"Write"},
	models.ToolEdit:   {"Edit", "MultiEdit", "NotebookEdit"},
	models.ToolGrep:   {"Grep"},
	models.ToolFind:   {"Glob"},
	models.ToolList:   {"LS"},
	models.ToolFetch:  {"WebFetch"},
	models.ToolSearch: {"WebSearch", "ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool"},
	models.ToolPlan: {
		"EnterPlanMode", exitPlanMode, "Skill", "ToolSearch", "ScheduleWakeup", "CronList",
		"CronCreate", "CronDelete", "ReportFindings", "ReadNotifications", "StructuredOutput", "WaitForMcpServers",
		"LSP", "mcp__ide__getDiagnostics",
	},
	models.ToolTodo:     {"TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList"},
	models.ToolQuestion: {"AskUserQuestion"},
	models.ToolSubagent: {"Agent", "ListAgents", "Task", "TaskOutput", "TaskStop", "BashOutput", "KillShell", "SendMessage", "Workflow", "McpTaskCheck"},
}

// describe fills in call from the tool's name and input.
func describe(call *models.Call, tool string, input json.RawMessage) error {
	args, err := agent.ReadArguments(tool, input)
	if err != nil {
		return err
	}
	shared, known := toolNames.Shared(tool)
	if tool == "Monitor" && !args.Has("command") { // it listens to a WebSocket
		shared, known = tool, false
	}
	call.Tool, call.Input = shared, input
	if !known {
		return nil
	}
	switch shared {
	case models.ToolBash:
		call.Command, call.Background = args.Text("command"), tool == "Monitor"
		args.Read("run_in_background", &call.Background)
	case models.ToolRead:
		call.Path = args.Text("file_path")
	case models.ToolWrite:
		call.Path, call.Content = args.Text("file_path"), args.Text("content")
	case models.ToolEdit:
		call.Path, call.Edits = args.Text("file_path"), edits(args)
		if tool == "NotebookEdit" {
			call.Path, call.Edits = args.Text("notebook_path"), []models.Edit{{New: args.Text("new_source")}}
		}
	case models.ToolGrep, models.ToolFind, models.ToolList:
		call.Path, call.Glob = cmp.Or(args.Text("path"), call.Cwd), args.Text("glob")
		if shared == models.ToolFind {
			call.Glob = args.Text("pattern")
		}
	case models.ToolFetch:
		call.URL = args.Text("url")
	case models.ToolPlan:
		if tool == exitPlanMode && args.Has("plan") {
			call.Plan = args.Text("plan")
		}
	case models.ToolQuestion:
		call.Questions = questions(args)
	}
	return args.Err
}

// edits reads a list of edits, or the one that the arguments themselves describe.
func edits(args *agent.Arguments) (all []models.Edit) {
	read := func(one *agent.Arguments) {
		edit := models.Edit{Old: one.Text("old_string"), New: one.Text("new_string")}
		one.Read("replace_all", &edit.All)
		all = append(all, edit)
	}
	if args.Has("new_string") {
		read(args)
	} else {
		args.Each("edits", read)
	}
	return all
}

func questions(args *agent.Arguments) []models.Question {
	var list []struct {
		Text    string          `json:"question"`
		Header  string          `json:"header"`
		Options []models.Option `json:"options"`
		Multi   bool            `json:"multiSelect"`
	}
	args.Read("questions", &list)
	var all []models.Question
	for _, q := range list {
		all = append(all, models.Question(q))
	}
	return all
}
