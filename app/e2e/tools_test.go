package e2e

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/agent/codex"
	"jig/engine/agent/gemini"
	"jig/engine/sys/testkit"
)

// unmapped are the tools that an agent offers and its table rightly lacks.
var unmapped = map[string][]string{
	// A worktree of its own would leave jig's, so those ask. The placeholder cannot be called.
	"claude": {"EnterWorktree", "ExitWorktree", "DeferredToolPlaceholder"},
	// Hooks get the first as Bash, and the second has no terminal to write to.
	"codex": {"exec_command", "write_stdin"},
	// Rules use Pi's own names for the first four, and call the others search.
	"pi": {"read", "bash", "edit", "write", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"},
}

// knowsEveryTool fails when an update of the agent adds a tool, which would ask at each call.
func (s *session) knowsEveryTool() {
	table := map[string]agent.Renaming{"claude": claude.Agent{}, "codex": codex.Agent{}, "gemini": gemini.Agent{}}[s.name]
	offered := offeredTools(s.model.Requests())
	if len(offered) < 4 {
		s.Fatalf("the model was offered only %q", offered)
	}
	for _, tool := range offered {
		known := strings.HasPrefix(tool, "mcp_") || slices.Contains(unmapped[s.name], tool)
		if !known && table != nil {
			_, known = table.SharedName(tool)
		}
		if !known {
			s.Errorf("%s offers %s; add it to the agent's table of tools", s.name, tool)
		}
	}
}

// offeredTools lists the tools in some requests to a model, with those that Claude Code only names.
func offeredTools(requests []string) (names []string) {
	deferred := regexp.MustCompile(`deferred tools are now available.*?:((?:\\n[A-Za-z_][^\\"]*)+)`)
	for _, body := range requests {
		var request struct {
			Tools []struct {
				Name, Type           string
				FunctionDeclarations []struct{ Name string }
			}
		}
		_ = json.Unmarshal([]byte(body), &request) // a request for something else has none
		for _, tool := range request.Tools {
			names = append(names, cmp.Or(tool.Name, tool.Type))
			for _, function := range tool.FunctionDeclarations {
				names = append(names, function.Name)
			}
		}
		if list := deferred.FindStringSubmatch(body); list != nil {
			for line := range strings.SplitSeq(list[1], `\n`) {
				name, _, _ := strings.Cut(line, ":")
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func TestOneAnswerCoversAServer(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	app := m.App(120, 35)
	call := func(tool string) string { return m.Payload("PreToolUse", "mcp__tracker__"+tool, struct{}{}) }
	answer := func(tool string, keys ...string) {
		wait := m.Ask(t.Context(), call(tool))
		app.Press("2")
		app.Await("cover this tool")
		for i := 0; i < len(keys); i += 2 {
			app.Answer(keys[i])
			app.Await(keys[i+1])
		}
		equal(t, tool, wait().Decision, "allow")
	}
	answer("get_issue", "w", "cover tracker's reads", "s", "Allowed for this session")
	equal(t, "another read", m.Hook(call("listProjects")).Decision, "")
	answer("close_issue", "w", "cover all of tracker's tools", "A", "every worker and repository", "r", "every worker in shop", "y", "Allowed always")
	equal(t, "another write", m.Hook(call("add_comment")).Decision, "")

	app.Close()
	other := m.In(testkit.Repo(t, m.Root+"/other"))
	equal(t, "in another repository", other.Hook(other.Payload("PreToolUse", "mcp__tracker__add_comment", struct{}{})).Decision, "deny")
}
