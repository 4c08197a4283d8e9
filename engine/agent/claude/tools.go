package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"jig/models"
)

// sharedName maps Claude Code's tools to the names that rules use. A tool that
// is not listed keeps its own name, and the gate treats it as unknown.
func sharedName(tool string) (string, bool) {
	switch tool {
	case "Bash", "Monitor":
		return models.ToolBash, true
	case "Read":
		return models.ToolRead, true
	case "Write":
		return models.ToolWrite, true
	case "Edit", "MultiEdit", "NotebookEdit":
		return models.ToolEdit, true
	case "Grep":
		return models.ToolGrep, true
	case "Glob":
		return models.ToolFind, true
	case "LS":
		return models.ToolList, true
	case "WebFetch":
		return models.ToolFetch, true
	case "WebSearch", "ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool":
		return models.ToolSearch, true
	case "EnterPlanMode", "ExitPlanMode", "Skill", "ToolSearch", "ScheduleWakeup", "CronList",
		"ReportFindings", "ReadNotifications", "StructuredOutput":
		return models.ToolPlan, true
	case "TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList":
		return models.ToolTodo, true
	case "AskUserQuestion":
		return models.ToolQuestion, true
	case "Agent", "Task", "TaskOutput", "TaskStop", "BashOutput", "KillShell":
		return models.ToolSubagent, true
	default:
		return tool, false
	}
}

// arguments reads a tool's input by exact key. Decoding into a struct would
// match keys in any case, and so could judge another value than the tool gets.
type arguments struct {
	fields map[string]json.RawMessage
	err    error
}

func (a *arguments) read(key string, into any) {
	if raw, ok := a.fields[key]; ok && json.Unmarshal(raw, into) != nil {
		a.err = fmt.Errorf("the argument %s has the wrong type", key)
	}
}

func (a *arguments) text(key string) (value string) {
	a.read(key, &value)
	return value
}

// describe fills in call from the tool's name and input.
func describe(call *models.Call, tool string, input json.RawMessage) error {
	var args arguments
	if tool == "" || json.Unmarshal(input, &args.fields) != nil || args.fields == nil {
		return errors.New("the payload needs a tool_name, and an object as its tool_input")
	}
	shared, known := sharedName(tool)
	if tool == "Monitor" && args.fields["command"] == nil { // it listens to a WebSocket
		shared, known = tool, false
	}
	call.Tool, call.Input = shared, input
	if !known {
		return nil
	}
	switch shared {
	case models.ToolBash:
		call.Command = args.text("command")
	case models.ToolRead:
		call.Path = args.text("file_path")
	case models.ToolWrite:
		call.Path, call.Content = args.text("file_path"), args.text("content")
	case models.ToolEdit:
		call.Path, call.Edits = args.text("file_path"), edits(&args)
		if tool == "NotebookEdit" {
			call.Path = args.text("notebook_path")
		}
	case models.ToolGrep, models.ToolFind, models.ToolList:
		call.Path, call.Glob = cmp.Or(args.text("path"), call.Cwd), args.text("glob")
		if shared == models.ToolFind {
			call.Glob = args.text("pattern")
		}
	case models.ToolFetch:
		call.URL = args.text("url")
	case models.ToolQuestion:
		call.Questions = questions(&args)
	}
	return args.err
}

// edits reads a list of edits, or the one that the arguments themselves describe.
func edits(args *arguments) (all []models.Edit) {
	list := []map[string]json.RawMessage{args.fields}
	if args.fields["new_string"] == nil {
		list = nil
		args.read("edits", &list)
	}
	for _, fields := range list {
		one := arguments{fields: fields}
		edit := models.Edit{Old: one.text("old_string"), New: one.text("new_string")}
		one.read("replace_all", &edit.All)
		all, args.err = append(all, edit), cmp.Or(args.err, one.err)
	}
	return all
}

func questions(args *arguments) []models.Question {
	var list []struct {
		Text    string          `json:"question"`
		Header  string          `json:"header"`
		Options []models.Option `json:"options"`
		Multi   bool            `json:"multiSelect"`
	}
	args.read("questions", &list)
	var all []models.Question
	for _, q := range list {
		all = append(all, models.Question(q))
	}
	return all
}
