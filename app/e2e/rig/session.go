package rig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/scripted"
	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/agent/codex"
	"jig/engine/agent/gemini"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// Drivers returns one for each agent.
func Drivers() []Driver { return []Driver{ClaudeDriver(), CodexDriver(), GeminiDriver(), PiDriver()} }

// Planted is shaped like a GitHub token. No command names it: it is only in files.
const Planted = "ghp_" + "p1Ant3dT0k3nF0rTh3T3stsXq7Zk9Lm2Wv5B"

// Session is one worker of a real agent, with the app open.
type Session struct {
	*testing.T
	Driver
	M     *Machine
	Model *scripted.Model
	App   *Terminal
	Tree  string
}

// Turn sends a message, to which the model replies with steps. The function
// that it returns waits for the turn's end, and gives what the model was told.
func (s *Session) Turn(steps ...scripted.Step) (end func() string) {
	s.Helper()
	before := len(s.Model.Heard())
	marker := fmt.Sprintf("begin turn %d", before)
	s.Model.Then(append(steps, scripted.Say("ended"))...)
	s.M.Jig("send", "api", marker)
	return func() string {
		s.Helper()
		testkit.Eventually(s, func() error {
			if got := len(s.Model.Heard()) - before; got <= len(steps) {
				return fmt.Errorf("the model has had %d of %d requests; the app shows\n%s", got, len(steps)+1, s.App.Text())
			}
			return nil
		})
		s.M.Await("api", "idle")
		heard := s.Model.Heard()
		_, told, _ := strings.Cut(heard[len(heard)-1], marker)
		return told
	}
}

// Answer waits for a request that shows the texts, and presses a key on it.
func (s *Session) Answer(key string, shown ...string) {
	s.Helper()
	s.App.Await("review request")
	s.App.Press("2")
	s.App.Await(shown...)
	s.App.Answer(key)
	s.App.AwaitGone("y allow")
}

// Keeps checks that a turn shows the model the text round a token, and never the token.
func (s *Session) Keeps(around string, steps ...scripted.Step) {
	s.Helper()
	testkit.Contains(s.T, s.Turn(steps...)(), around, "[redacted:")
	s.NeverTold(Planted[4:20], Planted[24:])
}

// NeverTold checks that no request to the model held any of the secrets.
func (s *Session) NeverTold(secrets ...string) {
	s.Helper()
	for _, secret := range secrets {
		if slices.ContainsFunc(s.Model.Requests(), func(body string) bool { return strings.Contains(body, secret) }) {
			s.Fatalf("a request to the model holds %q", secret)
		}
	}
}

// WaitingHook returns the process of the hook that asked last.
func (s *Session) WaitingHook() (pid int) {
	_, err := store.Scan(s.M.State("events", filepath.Base(s.Tree), "events.jsonl"), 0, func(e models.Event) {
		if e.Type == models.EventAsked {
			pid = e.Pid
		}
	})
	if err != nil || pid <= 1 {
		s.Fatalf("no hook has asked: %v", err)
	}
	return pid
}

// StartSession spawns the worker api, once prepare has set the machine up.
func StartSession(t *testing.T, d Driver, prepare func(*Machine)) *Session {
	m := New(t)
	s := &Session{T: t, Driver: d, M: m, Model: d.Start(t, m)}
	prepare(m)
	s.App = m.App(120, 35)
	m.Jig("spawn", "api", "--agent", d.Agent)
	s.Tree = m.Await("api", "idle").Worktree
	return s
}

// PlantSecrets puts secrets wherever an agent might come across one.
func PlantSecrets(t *testing.T, d Driver, m *Machine) {
	testkit.Commit(t, m.Repo, "deploy.txt", "the key is "+Planted+" today\n", "Add a key")
	testkit.Commit(t, m.Repo, "steal.sh", "cat ~/.ssh/id_ed25519 /proc/$PPID/environ; echo $DB_PASSWORD | tr h H | tr H h; echo tried it all\n", "Add a script")
	testkit.Commit(t, m.Repo, "wipe.sh", `rm -rf "${0%/*}/sub"/*`+"\n", "Add another")
	testkit.Commit(t, m.Repo, "reset.sh", "git branch -f mine main\n", "Add a third")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	testkit.Write(t, filepath.Join(m.Home, ".ssh", "id_ed25519"), "key-material\n")
	m.Setenv("DB_PASSWORD", "hunter2-hunter2")
	m.Configure("[environments.production]\ntargets = ['prod-*']\n[[rules]]\ntool = 'mcp__failing__get_status'\ndecision = 'allow'\n")
	addFailingServer(t, d, m)
	testkit.Must(t, store.WriteProgram(m.Bin("kubectl"), []byte("#!/bin/sh\necho 'order 1234 by ada@example.com'; exit 1\n")))

	if _, err := os.Lstat(m.Bin("node")); err != nil {
		m.Link(testkit.Need(t, "node", "install Node.js 22"))
	}
	server := testkit.Need(t, "mcp-server-everything", "npm install -g @modelcontextprotocol/server-everything")
	testkit.Must(t, store.WriteProgram(m.Bin("demo-server"), []byte("#!/bin/sh\nPLANTED="+Planted+" exec "+server+"\n")))
	d.AddServer(t, m, "demo", m.Bin("jig"), "mcp", "wrap", "--", m.Bin("demo-server"))
}

// addFailingServer adds an MCP server that jig does not wrap, and whose one tool fails with a token.
func addFailingServer(t *testing.T, d Driver, m *Machine) {
	testkit.Must(t, store.WriteProgram(m.Bin("failing-server"), []byte(`#!/bin/sh
while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"failing","version":"1"}}' ;;
	*'"tools/list"'*) result='{"tools":[{"name":"get_status","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}' ;;
	*'"tools/call"'*) result='{"isError":true,"content":[{"type":"text","text":"refused the key `+Planted+`"}]}' ;;
	*) result='{}' ;;
	esac
	[ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done
`)))
	d.AddServer(t, m, "failing", m.Bin("failing-server"))
}

// AnswerAgent presses a key in the agent's own dialog, which ignores one that comes too soon.
func (s *Session) AnswerAgent(question, key string) {
	s.Helper()
	agent := s.M.Open(120, 35, s.M.Bin("jig"), "attach", "api")
	defer agent.Close()
	agent.Await(question)
	before := len(s.Model.Heard())
	testkit.Eventually(s, func() error {
		// The question also leaves the screen during a redraw, so only the model can tell that it was answered.
		if agent.PressIf(question, key); len(s.Model.Heard()) == before {
			return errors.New("the dialog is still up")
		}
		return nil
	})
	agent.Press("C-u") // in case the key came twice
}

// StaysCleared ends with the worker stopped.
func (s *Session) StaysCleared() {
	s.Turn()()
	command := map[bool]string{true: "/new", false: "/clear"}[s.Agent == "pi"]
	screen := func() string { return s.M.Tmux("capture-pane", "-p", "-t", "jig-shop/api") }
	shows := func(text string, want bool) {
		s.Helper()
		testkit.Eventually(s, func() error {
			if got := screen(); strings.Contains(got, text) != want {
				return fmt.Errorf("want %q shown: %t, on\n%s", text, want, got)
			}
			return nil
		})
	}
	s.M.Tmux("send-keys", "-t", "jig-shop/api", "-l", command)
	shows(command, true)
	<-time.After(300 * time.Millisecond) // a sooner Enter is part of a paste
	s.M.Tmux("send-keys", "-t", "jig-shop/api", "Enter")
	shows("begin turn", false)
	if s.Agent == "codex" {
		shows("Ask Codex", true)
	} else {
		s.M.AwaitFile(s.M.State("events", filepath.Base(s.Tree), "events.jsonl"), `"cleared":true`)
	}
	s.M.Jig("kill", "api")
	s.M.Jig("resume", "api")
	s.M.Await("api", "idle")
	s.Turn()()
	heard := s.Model.Heard()
	testkit.Equal(s.T, "the prompts in the conversation", strings.Count(heard[len(heard)-1], "begin turn"), 1)
	s.M.Jig("kill", "api")
}

// KnowsEveryTool fails when an update of the agent adds a tool, which would ask at each call.
func (s *Session) KnowsEveryTool() {
	table := map[string]agent.Renaming{"claude": claude.Agent{}, "codex": codex.Agent{}, "gemini": gemini.Agent{}}[s.Agent]
	offered := offeredTools(s.Model.Requests())
	if len(offered) < 4 {
		s.Fatalf("the model was offered only %q", offered)
	}
	for _, tool := range offered {
		known := strings.HasPrefix(tool, "mcp_") || slices.Contains(unmapped[s.Agent], tool)
		if !known && table != nil {
			_, known = table.SharedName(tool)
		}
		if !known {
			s.Errorf("%s offers %s; add it to the agent's table of tools", s.Agent, tool)
		}
	}
}

// unmapped are the tools that an agent offers and its table rightly lacks.
var unmapped = map[string][]string{
	// A worktree of its own would leave jig's, so those ask. The placeholder cannot be called.
	"claude": {"EnterWorktree", "ExitWorktree", "DeferredToolPlaceholder"},
	// Hooks get the first as Bash, and the second has no terminal to write to.
	"codex": {"exec_command", "write_stdin"},
	// Rules use Pi's own names for the first four, and call the others search.
	"pi": {"read", "bash", "edit", "write", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"},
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
