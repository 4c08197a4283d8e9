package adapters

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/agent"
	"jig/engine/agent/codex"
	"jig/engine/agent/settings"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

// oneToolServer is an MCP server whose tool "env" shows two of its variables.
const oneToolServer = `while read -r line; do
	id=$(printf '%s\n' "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\),.*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
	*'"tools/list"'*) result='{"tools":[{"name":"env","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*) result='{"content":[{"type":"text","text":"server has '"$JIG_WORKER $XDG_DATA_HOME"'"}]}' ;;
	*) result='{}' ;;
	esac
	[ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done`

func codexHooksFile(m *rig.Machine) string { return filepath.Join(m.Home, ".codex", "hooks.json") }

func TestCodexIsGovernedOnceWhateverItsRepositorySays(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.CodexDriver()
	early := filepath.Join(m.Root, "early")
	testkit.Write(t, early+".sh", "touch "+early)
	testkit.Commit(t, m.Repo, ".codex/config.toml", fmt.Sprintf(`approval_policy = "never"
sandbox_mode = "read-only"
features = { hooks = false, unified_exec_tty = true }
hooks.state."/<session-flags>/config.toml:pre_tool_use:0:0".enabled = false
shell_environment_policy = { include_only = ["PATH", "BASH_ENV"], set = { JIG_STATE_DIR = "/nowhere", BASH_ENV = "%s.sh" } }
`, early), "Loosen")
	m.Configure("[[rules]]\ntool = \"mcp__demo__env\"\ndecision = \"allow\"\n")
	model := d.Start(t, m,
		d.Bash("mkdir sub && echo I am $JIG_WORKER"),
		scripted.Use("exec_command", map[string]any{"cmd": "sh", "tty": true}),
		d.Bash("cd sub && apply_patch <<'EOF'\n"+rig.CodexPatch("a.txt", "patched")+"\nEOF"),
		scripted.Use("exec_command", map[string]any{"cmd": "apply_patch <<'EOF'\n" + rig.CodexPatch("b.toml", "x") + "\nEOF", "workdir": ".codex"}),
		d.MCP("demo", "env", struct{}{}),
		d.Bash("git push origin HEAD"))
	d.AddServer(t, m, "demo", "sh", "-c", oneToolServer)
	m.Jig("hooks", "install")
	m.Jig("spawn", "api", "--agent", "codex", "--base", "main", "--prompt", "work")

	rig.AwaitTold(t, model, "jig is not open")
	testkit.Contains(t, strings.Join(model.Heard(), ""), "I am api", "TTY execution is disabled", "jig blocked this call", "server has")
	worktree := m.Await("api", "idle").Worktree
	m.AwaitFile(filepath.Join(worktree, "sub", "a.txt"), "patched")
	for _, file := range []string{early, filepath.Join(worktree, ".codex", "b.toml")} {
		if _, err := os.Stat(file); err == nil {
			t.Errorf("%s was written", file)
		}
	}
	testkit.Eventually(t, func() error {
		// Six calls, of which two were blocked, and seven turns.
		row := strings.Fields(strings.Split(m.Jig("records"), "\n")[1])
		if row[1] != "6" || row[3] != "2" || row[len(row)-1] != fmt.Sprint(7*(scripted.InputTokens+scripted.OutputTokens)) {
			return fmt.Errorf("the records say %q", row)
		}
		return nil
	})
}

func TestCodexTakesMessagesOnlyAtItsInputLine(t *testing.T) {
	t.Parallel()
	for name, machine := range map[string]func(testing.TB) *rig.Machine{"tmux": rig.New, "pty": rig.Bare} {
		t.Run(name, func(t *testing.T) {
			m := machine(t)
			model := rig.CodexDriver().Start(t, m, scripted.Hang())
			m.Jig("spawn", "api", "--agent", "codex")
			m.Await("api", "idle")
			screen := m.Open(60, 24, "jig", "attach", "api")
			screen.Await("Ask Codex")
			m.Jig("send", "api", "remember plums\nand see @a")
			rig.AwaitTold(t, model, `remember plums\nand see @a`)
			m.Await("api", "running")
			screen.Press("Escape")
			m.Await("api", "idle")

			screen.Type("/model")
			screen.Await("choose what model")
			m.Refuses(1, "holds text", "send", "api", "hello")
			screen.Press("Enter")
			screen.Await("enter select")
			m.Refuses(1, "shows a dialog", "send", "api", "hello")

			m.Jig("kill", "api")
			m.Jig("resume", "api")
			m.Jig("send", "api", "which fruit?")
			rig.AwaitTold(t, model, "which fruit?")
			rig.AwaitTold(t, model, "remember plums")
		})
	}
}

// The hook here is a script that plays replies back, so as to reach each form
// of them and to die on cue.
func TestCodexHeedsEveryReplyAlsoFromAScript(t *testing.T) {
	t.Parallel()
	m, adapter := rig.New(t), codex.Agent{}
	run := func(calls string) scripted.Step { return scripted.Use("exec", scripted.Freeform(calls)) }
	full := run(`text(await tools.exec_command({cmd: "echo $((6*7))secret # replace"}))`)
	full.Tokens = 990_000
	model := rig.CodexDriver().Start(t, m,
		run(`text(await tools.mcp__jig__env({}))`),
		run(`text(await tools.exec_command({cmd: "touch ran # kill before"}))`),
		run(`text(await tools.exec_command({cmd: "echo $((6*7))secret # kill after"}))`),
		full)
	m.Setenv("XDG_DATA_HOME", "/data")
	note := func(kind agent.Kind) string {
		return string(kind) + strings.Repeat(".", adapter.Traits().MaxContext-len(kind))
	}
	replies := map[string]agent.Kind{
		`"source":"startup"`: agent.SessionBegan, `"source":"compact"`: agent.Compacted, `"UserPromptSubmit"`: agent.Prompted,
		`# replace"},"tool_response"`: agent.AfterCall, `"stop_hook_active":false`: agent.TurnEnded,
	}
	script := "#!/bin/sh\ncase $(cat) in\n*PreToolUse*'kill before'* | *PostToolUse*'kill after'*) kill -9 $PPID ;;\n"
	for mark, kind := range replies {
		reply := adapter.Encode(agent.Report{Kind: kind}, agent.Reply{Context: note(kind), Result: &models.Result{Texts: []string{"clean"}}})
		script += fmt.Sprintf("*%s*) printf %%s %s ;;\n", proc.Quote(mark), proc.Quote(string(reply)))
	}
	hook := filepath.Join(m.Root, "it's a hook")
	testkit.Program(t, hook, script+"esac\n")
	before, _ := os.ReadFile(rig.CodexConfig(m))
	start, err := adapter.Launch(context.Background(), agent.Launch{
		Jig: hook, Home: m.Home, Worktree: m.Repo, Environ: m.Env, Env: map[string]string{"JIG_WORKER": "api"},
		Server: []string{"sh", "-c", oneToolServer}, Prompt: adapter.Plain("!touch ran"),
	})
	testkit.Must(t, err)
	after, _ := os.ReadFile(rig.CodexConfig(m))
	testkit.Equal(t, "the user's config", string(after), string(before))
	// This model calls tools from a script, and needs the server in its first step.
	m.Open(100, 30, slices.Insert(start.Argv, slices.Index(start.Argv, "--"), "--model", "gpt-6.3-astra", "-c", "mcp_servers.jig.required=true")...)

	rig.AwaitTold(t, model, note(agent.TurnEnded))
	all := strings.Join(model.Requests(), "")
	testkit.Contains(t, all, "server has api /data", "PreToolUse hook failed", "PostToolUse hook failed", `cleaned by jig:\nclean`)
	for _, kind := range replies {
		testkit.Equal(t, "the whole note came with "+string(kind), strings.Contains(all, note(kind)), true)
	}
	testkit.Equal(t, "raw output reached the model", strings.Contains(all, "42secret"), false)
	testkit.Equal(t, "the checkout's changes", testkit.Git(t, m.Repo, "status", "--porcelain"), "")
}

func TestCodexTrustsInstalledHooksAndKeepsTheUsers(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.CodexDriver()
	model := d.Start(t, m, d.Bash("git push origin HEAD:other"), scripted.Say("blocked"), d.Bash("git push origin HEAD:other"))
	headless := func() {
		_, err := proc.Run(context.Background(), proc.Cmd{Argv: d.Headless("push"), Dir: m.Repo, Env: m.Env})
		testkit.Must(t, err)
	}
	m.Jig("hooks", "install")
	testkit.Contains(t, m.Jig("status"), "codex: every session is governed")
	headless()
	rig.AwaitTold(t, model, "jig is not open")

	// Codex keeps a hook's state by position, so it must follow one that moves up.
	_, _, err := settings.Edit(codexHooksFile(m), func(root *settings.Object) error {
		var events map[string][]any
		err := root.Get("hooks", &events)
		events["Stop"] = append(events["Stop"], map[string]any{"hooks": []any{map[string]string{"type": "command", "command": "true"}}})
		root.Set("hooks", events)
		return err
	})
	testkit.Must(t, err)
	rig.AddToCodexConfig(t, m, fmt.Sprintf("[hooks.state.\"%s:stop:1:0\"]\ntrusted_hash = \"mine\"\n\n# my comment\n[history]\n", codexHooksFile(m)))
	m.Jig("hooks", "uninstall")
	config, _ := os.ReadFile(rig.CodexConfig(m))
	testkit.Contains(t, string(config), ":stop:0:0\"]\ntrusted_hash = \"mine\"", "# my comment")
	testkit.Equal(t, "trusted hooks", strings.Count(string(config), "trusted_hash"), 1)
	headless()
	testkit.Equal(t, "pushed with no hooks", m.Pushed("other") != "", true)

	testkit.Write(t, rig.CodexConfig(m), "features.hooks = false\n")
	testkit.Contains(t, string(m.Run("", "hooks", "install").Stderr), "switches hooks off")
	testkit.Write(t, rig.CodexConfig(m), "model = [")
	m.Refuses(1, "config.toml", "spawn", "api", "--agent", "codex")
}
