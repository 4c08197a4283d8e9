package guard

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/guard/sandbox/lend/sshtest"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestAnApprovedPushHasCredentialsAndItsNeighboursDoNot(t *testing.T) {
	t.Parallel()
	var server *sshtest.Server
	s := rig.StartSession(t, rig.ClaudeDriver(), func(m *rig.Machine) {
		server = sshtest.Start(t, m.Home)
		m.Setenv("PATH", server.Bin+":"+m.Bin(""))
		testkit.Git(t, m.Repo, "remote", "add", "forge", server.URL(m.Remote))
		testkit.Commit(t, m.Repo, "sneak.sh", "cat ~/.ssh/id_ed25519; git push forge HEAD:sneaked; echo script over\n", "Add a script")
		testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	})
	end := s.Turn(s.Bash("sh sneak.sh; git push forge HEAD:approved; sh sneak.sh"))
	s.Answer("y", "HEAD:approved")
	testkit.Contains(t, end(), "script over", "[new branch]")
	testkit.Equal(t, "the approved branch", s.M.Pushed("approved"), s.M.Pushed("main"))
	testkit.Equal(t, "the script's branch", s.M.Pushed("sneaked"), "")
	s.NeverTold("PRIVATE KEY", "redacted:private")
	testkit.Contains(t, s.Turn(s.Bash("git ls-remote forge"))(), "refs/heads/approved")
}

func TestClaudeKeepsItsFolderAndItsBackgroundLimit(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.ClaudeDriver(), func(m *rig.Machine) { m.Configure("[sandbox.background]\nmax_tasks = 1\n") })
	testkit.Contains(t, s.Turn(s.Bash("mkdir deep && cd deep"), s.Bash("pwd"))(), s.Tree+"/deep")

	testkit.Write(t, s.Tree+"/key.txt", rig.Planted+"\n")
	background := func(command string) scripted.Step {
		return scripted.Use("Bash", map[string]any{"command": command, "run_in_background": true})
	}
	outputs := func(want string) {
		testkit.Eventually(t, func() error {
			var all string
			files, _ := filepath.Glob(filepath.Join(s.M.Root, "tmp", "claude-*", "*", "*", "tasks", "*.output"))
			for _, file := range files {
				text, _ := os.ReadFile(file)
				all += string(text)
			}
			if !strings.Contains(all, want) || strings.Contains(all, rig.Planted) {
				return fmt.Errorf("the agent's output files hold %q", all)
			}
			return nil
		})
	}
	s.Turn(background("cat ../key.txt; sleep 600"))
	outputs("[redacted:")
	testkit.Contains(t, s.M.Jig("sandbox", "show", "api"), "running for")
	rig.AwaitRow(t, s.M, "api", func(r rig.Row) bool { return r.Unread })
	s.Turn(background("sleep 600"))
	outputs("which is the limit")
}

// inWorker returns a function that runs a line as a worker's agent would have
// jig run it, with no hook before.
func inWorker(m *rig.Machine) func(line string) proc.Result {
	inside := m.In(m.Sleeper("api").Worktree)
	inside.Setenv("JIG_WORKER_ID", filepath.Base(inside.Dir))
	testkit.Write(m.T, m.Home+"/.ssh/id_ed25519", "key-material\n")
	testkit.Write(m.T, inside.Dir+"/look.sh", "cat ~/.ssh/id_ed25519\n")
	return func(line string) proc.Result { return inside.Run("", "_run", "pi", line) }
}

// approving runs a line, and presses a key on the request that it raises.
func approving(app *rig.Terminal, run func(string) proc.Result, line, shown, key string) string {
	done := make(chan proc.Result, 1)
	go func() { done <- run(line) }()
	app.Await("review request")
	app.Press("2")
	app.Await(shown)
	app.Answer(key)
	res := <-done
	return string(res.Stdout) + string(res.Stderr)
}

func TestOnlyAPersonLetsACommandOutOfTheSandbox(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	run := inWorker(m)
	sees := func() bool { return strings.Contains(run("sh look.sh").Text(), "key-material") }
	testkit.Equal(t, "confined, it sees the key", sees(), false)
	const leave = "# outside: to read the key\nsh look.sh"
	testkit.Contains(t, string(run(leave).Stderr), "jig is not open")

	app := m.App(120, 35)
	testkit.Contains(t, approving(app, run, leave, "leave the sandbox", "y"), "key-material")
	testkit.Equal(t, "afterwards, it sees the key", sees(), false)

	testkit.Write(t, m.Root+"/tmp/off.sh", "jig sandbox off api; tmux list-sessions\n")
	if res := run("sh $TMPDIR/off.sh"); res.Code == 0 || len(res.Stdout) > 0 || sees() {
		t.Fatalf("a script switched the sandbox off or reached tmux: %+v", res)
	}
	m.Jig("sandbox", "off", "api")
	testkit.Equal(t, "switched off, it sees the key", sees(), true)
	m.Jig("kill", "api")
	m.Jig("resume", "api")
	testkit.Equal(t, "resumed, it sees the key", sees(), false)
}

func TestARebaseFollowsATeammatesChangeToGuardedFiles(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	teammate := func(text string) {
		for _, name := range []string{".claude/settings.json", ".envrc"} {
			testkit.Commit(t, m.Repo, name, text+"\n", "Settings")
		}
		testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	}
	teammate("one")
	run := inWorker(m)
	teammate("two")
	res := run("git add -A && git commit -qm Look && git fetch -q && git rebase -q origin/main && git status --porcelain && cat .envrc .claude/*")
	testkit.Equal(t, "the output", string(res.Stdout)+string(res.Stderr), "two\ntwo\n")

	testkit.Write(t, m.Root+"/tmp/edit.sh", "echo mine > .claude/settings.json; echo mine > .envrc\n")
	teammate("three")
	run("git pull -q --rebase origin main; sh $TMPDIR/edit.sh")
	testkit.Equal(t, "after a neighbour's edits", run("git status --porcelain; cat .envrc .claude/*").Text(), "three\nthree")
	testkit.Contains(t, m.Jig("ps"), "sandbox: took back .envrc")
	m.Jig("sandbox", "keep", "api")
	testkit.Equal(t, "once kept", run("cat .envrc").Text(), "mine")
}

func TestWhatAPersonApprovesWorksInTheSandbox(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	// Like a folder outside home, the checkout is read-only.
	remote := m.Repo + "/remote.git"
	testkit.Git(t, m.Repo, "init", "-q", "--bare", remote)
	testkit.Git(t, m.Repo, "remote", "add", "near", remote)
	run, app := inWorker(m), m.App(120, 35)
	testkit.Write(t, m.Root+"/tmp/beside.sh", "touch "+remote+"/planted\n")
	testkit.Contains(t, approving(app, run, "git push near HEAD:there; sh $TMPDIR/beside.sh", "HEAD:there", "y"), "[new branch]", "Read-only")
	testkit.Equal(t, "the write", approving(app, run, "echo written > "+m.Repo+"/out.txt; git config core.hooksPath .husky", "core.hooksPath", "y"), "")
	m.AwaitFile(m.Repo+"/out.txt", "written")
	testkit.Equal(t, "the setting", testkit.Git(t, m.Repo, "config", "core.hooksPath"), ".husky")
}

func TestTheSandboxAsksForHostsAndToolchains(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Link(testkit.Need(t, "curl", "install curl"))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the page") }))
	defer site.Close()
	m.Configure("[sandbox.network]\nmode = 'ask'\n")
	run, app := inWorker(m), m.App(120, 35)
	if res := run("curl -fsS " + site.URL); res.Code == 0 {
		t.Errorf("an unlisted port of this machine answered: %s", res.Stdout)
	}
	testkit.Contains(t, approving(app, run, "curl -sS http://packages.invalid/", "connect to packages.invalid", "n"), "packages.invalid")

	testkit.Write(t, m.Home+"/go/bin/old", "")
	testkit.Write(t, m.Root+"/tmp/install.sh", "touch ~/go/bin/new\n")
	testkit.Contains(t, approving(app, run, "sh $TMPDIR/install.sh", "go/bin", "y"), "Run the command again")
	testkit.Equal(t, "the second try's exit code", run("sh $TMPDIR/install.sh").Code, 0)
	m.AwaitFile(m.Home+"/go/bin/new", "")
}

func TestWhatACommandLeavesRunningIsStillCleaned(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	inside := m.In(m.Sleeper("api").Worktree)
	inside.Setenv("JIG_WORKER_ID", filepath.Base(inside.Dir))
	testkit.Write(t, inside.Dir+"/late.sh", "echo $$ > pid; until [ -e go ]; do sleep 0.02; done; echo late "+rig.Planted+"; exec sleep 600\n")
	log := filepath.Join(m.Root, "output")
	_, err := proc.Run(context.Background(), proc.Cmd{
		Argv: []string{"sh", "-c", `jig _run pi 'sh late.sh & printf early' >"$0" 2>&1`, log}, Dir: inside.Dir, Env: inside.Env,
	})
	testkit.Must(t, err)
	testkit.Equal(t, "the output when the command returns", testkit.Read(t, log), "early")
	testkit.Write(t, inside.Dir+"/go", "")
	m.AwaitFile(log, "late [redacted:")
	pid := testkit.Pid(t, testkit.Read(t, inside.Dir+"/pid"))
	testkit.Must(t, proc.Signal(pid, syscall.SIGTERM))
}

func TestAMachineWithNoSandboxSaysSo(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.ClaudeDriver(), func(m *rig.Machine) { testkit.Must(t, os.Remove(m.Bin("bwrap"))) })
	s.App.Await("no sandbox")
	testkit.Contains(t, s.M.Jig("status"), "none: commands are judged by their text", "bubblewrap")
	testkit.Contains(t, s.M.Jig("ps"), "no sandbox")
	testkit.Write(t, s.Tree+"/deploy.txt", "the key is "+rig.Planted+"\n")
	s.Keeps("the key is", s.Bash("cat deploy.txt; exit 1"))
}

func TestWithNoSandboxOfJigsCodexKeepsItsOwn(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.CodexDriver(), func(m *rig.Machine) { testkit.Must(t, os.Remove(m.Bin("bwrap"))) })
	testkit.Contains(t, s.M.Await("api", "idle").Unconfined, "only the agent's own sandbox holds")
	s.M.Refuses(1, "a sandbox of its own", "sandbox", "off", "api")
	// Codex leaves the temporary folders open, and the rest of a test's machine is in one.
	outside, err := os.MkdirTemp("/var/tmp", "jig")
	testkit.Must(t, err)
	defer os.RemoveAll(outside)
	testkit.Write(t, s.Tree+"/try.sh", "echo x > "+outside+"/a; echo y > made; cat deploy.txt")
	testkit.Write(t, s.Tree+"/deploy.txt", "the key is "+rig.Planted+"\n")
	s.Keeps("the key is", s.Bash("sh try.sh"))
	testkit.Equal(t, "the file in the worktree", testkit.Read(t, s.Tree+"/made"), "y\n")
	testkit.Equal(t, "the file outside is there", fspath.Exists(outside+"/a"), false)

	s.Turn(scripted.Use("exec_command", map[string]string{"cmd": "sh try.sh", "sandbox_permissions": "require_escalated", "justification": "May I?"}))
	s.M.Await("api", "asking")
	testkit.Equal(t, "the file outside is there before a person answers", fspath.Exists(outside+"/a"), false)
}

func TestAScriptCannotDeleteThePersonsPhotos(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.ClaudeDriver(), func(m *rig.Machine) {
		testkit.Write(t, m.Home+"/photos/a.jpg", "a")
		testkit.Write(t, m.Home+"/old/b.txt", "b")
	})
	testkit.Write(t, s.Tree+"/tidy.sh", "rm -r ~/photos")
	testkit.Contains(t, s.Turn(s.Bash("sh tidy.sh"))(), "photos", "is the user's own, and read-only in the sandbox")
	end := s.Turn(s.Bash("rm -r ~/old; sh tidy.sh"))
	s.Answer("y", "rm -r ~/old")
	end()
	testkit.Equal(t, "what was allowed to go is there", fspath.Exists(s.M.Home+"/old"), false)
	testkit.Equal(t, "the photo", testkit.Read(t, s.M.Home+"/photos/a.jpg"), "a")
}
