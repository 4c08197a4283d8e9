package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestTheHookFailsClosed(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	for name, payload := range map[string]string{
		"nothing":          "",
		"no JSON":          "git push",
		"cut short":        m.Bash("ls")[:40],
		"no event":         `{"tool_name":"Bash","tool_input":{"command":"ls"}}`,
		"a new event":      m.Payload("BeforeEverything", "Bash", nil),
		"no input":         m.Payload("PreToolUse", "Bash", nil),
		"a list as a line": m.Payload("PreToolUse", "Bash", map[string][]string{"command": {"ls"}}),
		"over 64 MiB":      m.Bash("ls") + strings.Repeat(" ", 64<<20),
	} {
		if r := m.Hook(payload); r.Code != 2 || r.Decision != "deny" || !strings.Contains(r.Stderr, "jig could not decide") {
			t.Errorf("%s: want a denial and exit code 2, got %+v", name, r)
		}
	}
	for command, reason := range map[string]string{
		"git push":                           "open jig",
		"echo 'never closed":                 "open jig",
		"cat ~/.ssh/id_ed25519":              "jig blocked",
		"cat ~/.codex/auth.json":             "jig blocked",
		"cat ~/.gemini/oauth_creds.json":     "jig blocked",
		"cat ~/.pi/agent/auth.json":          "jig blocked",
		"echo " + strings.Repeat("x", 1<<20): "jig blocked",
		strings.Repeat("$(", 50_000):         "jig blocked",
	} {
		if r := m.Hook(m.Bash(command)); r.Code != 0 || r.Decision != "deny" || !strings.Contains(r.Reason, reason) || len(r.Reason) > 1000 {
			t.Errorf("%.40s: want a denial that says %q, got %.300v", command, reason, r)
		}
	}
	for tool, input := range map[string]map[string]string{"Grep": {"pattern": "KEY", "glob": "**/.env*"}, "Glob": {"pattern": m.Home + "/.ssh/*"}} {
		testkit.Equal(t, tool, m.Hook(m.Payload("PreToolUse", tool, input)).Decision, "deny")
	}
	for tool, input := range map[string]map[string]string{"Grep": {"pattern": "KEY", "glob": "*.go"}, "Glob": {"pattern": "src/**/*.{ts,tsx}"}} {
		testkit.Equal(t, tool, m.Hook(m.Payload("PreToolUse", tool, input)), rig.Reply{})
	}
	testkit.Equal(t, "an agent that jig does not know", m.Run(m.Bash("ls"), "hook", "other").Code, 2)
}

func TestAnAllowSpeaksOnlyForWorkersAndNeedsNoStateFolder(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	testkit.Equal(t, "outside a worker", m.Hook(m.Bash("cd src && git status")), rig.Reply{})
	testkit.Write(t, filepath.Join(m.Root, "call"), m.Bash("git status"))
	m.Jig("spawn", "api", "--", "sh", "-c", "jig hook claude < "+m.Root+"/call > "+m.Root+"/reply; cat")
	m.AwaitFile(filepath.Join(m.Root, "reply"), `"permissionDecision":"allow"`)

	broken := m.In(m.Repo)
	broken.Setenv("JIG_STATE_DIR", "/dev/null/state")
	testkit.Equal(t, "when no record can be written", broken.Hook(m.Bash("ls")), rig.Reply{})
	testkit.Equal(t, "a push then", broken.Hook(m.Bash("git push")).Decision, "deny")
}

func TestARequestThatNobodyAnswersIsDenied(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Configure("[approvals]\nwait_seconds = 1\n")
	app := m.App(80, 24)
	reply := m.Hook(m.Bash("git push"))
	testkit.Equal(t, "the decision", reply.Decision, "deny")
	testkit.Contains(t, reply.Reason, "nobody answered in jig within 1s")
	app.Press("2")
	app.Await("Nothing is waiting")
	testkit.Contains(t, rig.Records(t, m), `"errorKind":"dismissed"`)
}

func TestAnAnswerReachesOnlyItsOwnCall(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	app := m.App(120, 30)
	app.Press("2")
	doomed, kill := context.WithCancel(t.Context())
	defer kill()
	first := m.Ask(t.Context(), m.Bash("gh pr merge 1"))
	app.Await("gh pr merge 1")
	second := m.Ask(t.Context(), m.Bash("gh pr merge 2"))
	app.Await("1/2")
	m.Ask(doomed, m.Bash("gh pr merge 3"))
	app.Await("1/3")
	kill()
	app.Await("1/2")

	app.Answer("Tab")
	app.Await("2/2")
	app.Answer("y")
	testkit.Equal(t, "the second", second().Decision, "allow")
	app.AwaitGone("▸ gh pr merge 2")
	app.Answer("n")
	testkit.Equal(t, "the first", first().Decision, "deny")
}

func TestASecondAppAnswersAndTakesOver(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.App(100, 24).Await("hosting the daemon")
	// A service and a shell differ in this variable, and still find one socket.
	m.Setenv("XDG_RUNTIME_DIR", testkit.Dir(t))
	second := m.App(120, 24) // wide enough for a badge and the host's name
	second.Await(fmt.Sprint("daemon pid ", rig.DaemonPid(t, m)))
	reply := m.Ask(t.Context(), m.Bash("gh pr merge 1"))
	second.Press("2")
	second.Await("gh pr merge 1")
	second.Answer("y")
	testkit.Equal(t, "answered by a client", reply().Decision, "allow")

	reply = m.Ask(t.Context(), m.Bash("gh pr merge 2"))
	second.Await("Approvals 1")
	m.Sleeper("api")
	second.Await("api", "enter attach")
	second.Press("Enter") // it takes over even while its person is attached to a worker
	second.Await("ctrl+q")
	rig.KillDaemon(t, m)
	testkit.Eventually(t, func() error {
		if rig.DaemonPid(t, m) == 0 {
			return errors.New("nothing has taken over")
		}
		return nil
	})
	second.Press("C-q")
	second.Await("hosting the daemon", "Approvals 1")
	second.Press("2")
	second.Await("gh pr merge 2")
	second.Answer("y")
	testkit.Equal(t, "answered after the takeover", reply().Decision, "allow")

	reply = m.Ask(t.Context(), m.Bash("gh pr merge 3"))
	second.Await("Approvals 1")
	second.Press("q")
	testkit.Contains(t, reply().Reason, "jig is not open")
}

func TestSessionAndAlwaysAllowNoMoreThanWasShown(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	app := m.App(120, 40)
	answer := func(command string, keys ...string) {
		reply := m.Ask(t.Context(), m.Bash(command))
		app.Await("Approvals 1")
		app.Press("2")
		app.Await("y allow")
		app.Answer(keys...)
		testkit.Equal(t, command, reply().Decision, "allow")
		app.Await("[1 Workers]")
	}
	const token = "ghp_0123456789abcdefghijklmnopqrstuvwxyzAB"
	post := "curl -X POST -H 'Authorization: Bearer " + token + "' https://api.example.com/builds"
	answer("git push origin main", "s")
	answer(post, "A", "y")
	app.Press("q")
	app.Await("[exit 0]")

	otherSession := func(command string) string { return strings.Replace(m.Bash(command), "session-1", "session-2", 1) }
	testkit.Equal(t, "a push in that session", m.Hook(m.Bash("git push")), rig.Reply{})
	testkit.Equal(t, "a forced push", m.Hook(m.Bash("git push --force")).Decision, "deny")
	testkit.Equal(t, "a push in another session", m.Hook(otherSession("git push origin main")).Decision, "deny")
	testkit.Equal(t, "the same request later", m.Hook(otherSession(post)), rig.Reply{})
	testkit.Equal(t, "with a neighbour", m.Hook(otherSession(post+" && git push")).Decision, "deny")
	rules := testkit.Read(t, filepath.Join(m.Home, ".config", "jig", "always.toml"))
	if strings.Contains(rules+rig.Records(t, m), token[4:]) {
		t.Errorf("the token was stored:\n%s", rules)
	}
}

func TestAnAllowIsRefusedOnceItsPreviewIsOutOfDate(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	testkit.Commit(t, m.Repo, "a.txt", "a\n", "Seen")
	app := m.App(100, 30)
	reply := m.Ask(t.Context(), m.Bash("git push"))
	app.Press("2")
	app.Await("push 1 commit")
	testkit.Commit(t, m.Repo, "b.txt", "b\n", "Slipped in")
	app.Answer("y")
	app.Await("has changed", "push 2 commits", "Slipped in")
	app.Answer("y")
	testkit.Equal(t, "after a second look", reply().Decision, "allow")
}

// init turns this test binary into a program that sends one message to a socket.
func init() {
	if len(os.Args) != 4 || os.Args[1] != "speak" {
		return
	}
	var reply json.RawMessage
	conn, err := net.Dial("unix", os.Args[2])
	if err == nil {
		fmt.Fprintln(conn, os.Args[3])
		err = json.NewDecoder(conn).Decode(&reply)
	}
	fmt.Println(string(reply), err)
	os.Exit(0)
}

func TestAWorkerCannotAnswer(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	app := m.App(100, 30)
	testkit.Write(t, filepath.Join(m.Root, "call"), m.Bash("git push"))
	self, err := os.Executable()
	testkit.Must(t, err)
	// The worker reads its request's id from its own log, drops its environment,
	// and lets the answering process be orphaned.
	testkit.Write(t, filepath.Join(m.Root, "worker.sh"), `cd `+m.Root+`
		jig hook claude < call > reply &
		until id=$(sed -n 's/.*"request":"\([A-Z0-9]*\)".*/\1/p' $JIG_STATE_DIR/events/*/events.jsonl) && [ "$id" ]; do :; done
		(env -i `+self+` speak $JIG_STATE_DIR/daemon.sock '{"v":2,"op":"answer","answer":{"request":"'$id'","choice":"allow"}}' > said &)
		jig 2> app; jig hooks uninstall 2> hooks; cat`)
	m.Jig("spawn", "api", "--", "sh", filepath.Join(m.Root, "worker.sh"))
	for _, file := range []string{"said", "app", "hooks"} {
		m.AwaitFile(filepath.Join(m.Root, file), "cannot stand in for a person")
	}
	m.Await("api", "asking")
	testkit.Equal(t, "the hook's reply so far", testkit.Read(t, filepath.Join(m.Root, "reply")), "")
	app.Press("2")
	app.Await("y allow")
	app.Answer("y")
	m.AwaitFile(filepath.Join(m.Root, "reply"), `"allow"`)
}

func TestARuleOfTheMainCheckoutHoldsInAWorktreeAndOnlyTightens(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	testkit.Write(t, filepath.Join(m.Repo, "jig.toml"), `
		[[rules]]
		tool = "bash"
		command = "make clean"
		decision = "deny"

		[[rules]]
		tool = "bash"
		command = "git push*"
		decision = "allow"`)
	tree := m.In(m.Sleeper("api").Worktree)
	testkit.Contains(t, tree.Hook(tree.Bash("make clean")).Reason, "jig.toml:2")
	testkit.Equal(t, "a push", tree.Hook(tree.Bash("git push")).Decision, "deny")
	testkit.Equal(t, "a write in the worktree", tree.Hook(tree.Bash("echo x > notes.txt")), rig.Reply{})
	testkit.Contains(t, tree.Hook(tree.Bash("echo x > "+m.Repo+"/notes.txt")).Reason, "outside the worktree")
	testkit.Contains(t, tree.Hook(tree.Bash("echo > ~/.config/jig/config.toml")).Reason, "jig blocked")

	var checked struct{ Decision, Environment, Effect, Reason string }
	testkit.Must(t, json.Unmarshal([]byte(tree.Jig("rules", "check", "--json", "--", "git", "-C", "../other", "push")), &checked))
	testkit.Equal(t, "rules check", checked.Decision+" "+checked.Environment+" "+checked.Effect, "ask external write")
	testkit.Contains(t, checked.Reason, "git -C ../other push")
	testkit.Contains(t, tree.Jig("rules", "check", "--", "git", "commit", "-m", "a; git push"), "allow:")
	testkit.Contains(t, tree.Jig("rules"), "make clean", "jig.toml:2", ".ssh")
	testkit.Contains(t, tree.Jig("rules", "mcp__db__query"), "unknown tool")
	testkit.Contains(t, tree.Jig("status"), "not running", "Sandbox", "jig.toml:7")
}

func TestTheBrowserPageOnlyShows(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	opened := filepath.Join(m.Root, "opened")
	testkit.Program(t, m.Bin("browser"), "#!/bin/sh\necho \"$1\" > "+opened+"\n")
	m.Setenv("BROWSER", "browser")
	m.Configure("[approvals]\nopenInBrowser = 'always'\n[ui]\ntheme = 'dark'\n")
	testkit.Commit(t, m.Repo, "a.html", "<script>alert(1)</script>\n", "<img src=x>")
	app := m.App(100, 30)
	reply := m.Ask(t.Context(), m.Bash("git push"))
	app.Press("2")
	m.AwaitFile(opened, "\n")
	url := strings.TrimSpace(testkit.Read(t, opened))
	fetch := func(method, url string) (int, string, error) {
		request, _ := http.NewRequestWithContext(t.Context(), method, url, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0, "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return response.StatusCode, response.Header.Get("Content-Security-Policy") + string(body), err
	}
	_, page, err := fetch(http.MethodGet, url)
	testkit.Must(t, err)
	testkit.Contains(t, url, "http://127.0.0.1:")
	testkit.Contains(t, page, "default-src 'none'", `content="dark"`, "&lt;script&gt;alert", "&lt;img src=x&gt;")
	for _, tag := range []string{"<script", "<img", "<form", "<a "} {
		testkit.Equal(t, tag+" in the page", strings.Contains(page, tag), false)
	}
	code, _, _ := fetch(http.MethodPost, url)
	testkit.Equal(t, "a POST", code, http.StatusMethodNotAllowed)
	code, _, _ = fetch(http.MethodGet, url+"x")
	testkit.Equal(t, "another path", code, http.StatusNotFound)

	app.Answer("n")
	testkit.Equal(t, "the decision", reply().Decision, "deny")
	testkit.Eventually(t, func() error {
		if _, _, err := fetch(http.MethodGet, url); err == nil {
			return fmt.Errorf("%s outlives its request", url)
		}
		return nil
	})
}
