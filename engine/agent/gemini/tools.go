package gemini

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

const shellTool = "run_shell_command"

// SharedName implements agent.Renaming.
func (Agent) SharedName(tool string) (string, bool) { return toolNames.Shared(tool) }

var toolNames = agent.ToolNames{
	models.ToolBash:   {shellTool},
	models.ToolRead:   {"read_file", "read_many_files"},
	models.ToolWrite:  {"write_file"},
	models.ToolEdit:   {"replace"},
	models.ToolGrep:   {"grep_search", "search_file_content"},
	models.ToolFind:   {"glob"},
	models.ToolList:   {"list_directory"},
	models.ToolFetch:  {"web_fetch"},
	models.ToolSearch: {"google_web_search", "get_internal_docs", "list_mcp_resources", "read_mcp_resource"},
	models.ToolPlan:   {"enter_plan_mode", "exit_plan_mode", "activate_skill", "update_topic"},
	models.ToolTodo: {
		"write_todos", "tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks",
		"tracker_add_dependency", "tracker_visualize",
	},
	models.ToolQuestion: {"ask_user"},
	models.ToolSubagent: {
		"invoke_agent", "codebase_investigator", "cli_help", "generalist", "complete_task",
		"list_background_processes", "read_background_output",
	},
}

// describe fills in call from the tool's name and input.
func describe(call *models.Call, p payload) error {
	args, err := agent.ReadArguments(p.Tool, p.Input)
	if err != nil {
		return err
	}
	shared, known := toolNames.Shared(p.Tool)
	if p.Server != nil {
		if p.Server.Name == "" || p.Server.Tool == "" {
			return fmt.Errorf("the mcp_context of %.80q needs a server_name and a tool_name", p.Tool)
		}
		shared, known = "mcp__"+p.Server.Name+"__"+p.Server.Tool, false
	}
	call.Tool, call.Input = shared, p.Input
	if known {
		readArguments(call, p.Tool, args)
	}
	if p.Event == afterTool {
		call.Command = agent.Unwrap(name, call.Command)
	}
	call.ID = identify(*call)
	if args.Err != nil || p.Event == afterTool {
		return args.Err
	}
	if call.Tool == models.ToolBash {
		return checkPaths(args.Text("dir_path"))
	}
	return checkPaths(append([]string{call.Path}, call.Paths...)...)
}

func readArguments(call *models.Call, tool string, args *agent.Arguments) {
	switch call.Tool {
	case models.ToolBash:
		call.Command, call.Cwd = args.Text("command"), fspath.From(call.Cwd, args.Text("dir_path"))
		args.Read("is_background", &call.Background)
	case models.ToolRead:
		if tool == "read_file" {
			call.Path = args.Text("file_path")
		} else if args.Read("include", &call.Paths); len(call.Paths) > 0 {
			call.Path, call.Paths = call.Paths[0], call.Paths[1:]
		}
	case models.ToolWrite:
		call.Path, call.Content = args.Text("file_path"), args.Text("content")
	case models.ToolEdit:
		call.Path = args.Text("file_path")
		call.Edits = []models.Edit{{Old: args.Text("old_string"), New: args.Text("new_string"), Fuzzy: true}}
		args.Read("allow_multiple", &call.Edits[0].All)
	case models.ToolGrep:
		call.Path, call.Glob = cmp.Or(args.Text("dir_path"), call.Cwd), args.Text("include_pattern")
	case models.ToolFind:
		call.Path, call.Glob = cmp.Or(args.Text("dir_path"), call.Cwd), args.Text("pattern")
	case models.ToolList:
		call.Path = cmp.Or(args.Text("dir_path"), call.Cwd)
	case models.ToolFetch:
		call.URL = pickURL(args.Text("url") + " " + args.Text("prompt"))
	case models.ToolQuestion:
		args.Each("questions", func(one *agent.Arguments) { call.Questions = append(call.Questions, question(one)) })
	}
}

// checkPaths refuses a path that Gemini would read as another than the gate
// does: it decodes URLs and their escapes, and drops NULs and a leading @.
func checkPaths(paths ...string) error {
	for _, path := range paths {
		decoded, err := url.PathUnescape(path)
		if err == nil && decoded != path || strings.Contains(path, "\x00") || strings.HasPrefix(path, "@") || strings.HasPrefix(path, "file://") {
			return fmt.Errorf("the path %.200q can be read in two ways; give the full path, with no %%-escapes, or use the shell", path)
		}
	}
	return nil
}

// pickURL returns the URL that a fetch is judged by: one that leads off the
// web if there is any, else the first. The call's input shows them all.
func pickURL(text string) (first string) {
	for word := range strings.FieldsSeq(text) {
		if scheme, _, found := strings.Cut(strings.ToLower(word), "://"); found {
			if scheme == "file" {
				return word
			}
			first = cmp.Or(first, word)
		}
	}
	return first
}

func question(args *agent.Arguments) models.Question {
	q := models.Question{Text: args.Text("question"), Header: args.Text("header")}
	args.Read("multiSelect", &q.Multi)
	args.Read("options", &q.Options)
	if args.Text("type") == "yesno" {
		q.Options = []models.Option{{Label: "Yes"}, {Label: "No"}}
	}
	return q
}

// identify makes up the id that Gemini does not give, from the arguments less
// whatever changes between the two hooks. Equal calls have equal ids.
func identify(call models.Call) string {
	var args map[string]any                         // decoded, so that the order of keys and the escapes do not count
	_ = json.Unmarshal(call.Input, &args)           // describe has read it
	call.Command = agent.Unwrap(name, call.Command) // a resumed model has seen wrapped lines, and may write one
	if key, value := pinned(call); key != "" {
		args[key] = value
	}
	delete(args, stamp)
	if call.Tool == models.ToolGrep {
		delete(args, "context") // it adds this when it finds little
	}
	data, _ := json.Marshal(args)
	return store.ShortHash(call.Tool+string(data), 24)
}

// pinned returns the argument that a reply rewrites, as the gate judged it.
// Given a relative path that does not exist, replace would go looking for a
// file of that name in every folder.
func pinned(call models.Call) (key, value string) {
	switch call.Tool {
	case models.ToolBash:
		return "command", call.Command
	case models.ToolWrite, models.ToolEdit:
		return "file_path", fspath.From(call.Cwd, call.Path)
	default:
		return "", ""
	}
}
