package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func nothingWasMade(t *testing.T, m *rig.Machine) {
	t.Helper()
	testkit.Equal(t, "workers", m.Jig("ps", "-g", "--json"), "[]")
	testkit.Equal(t, "branches", testkit.Git(t, m.Repo, "branch", "--format=%(refname:short)"), "main")
	testkit.Equal(t, "worktrees", strings.Count(testkit.Git(t, m.Repo, "worktree", "list"), "\n"), 0)
	for _, dir := range []string{m.State("events"), filepath.Join(m.Home, ".local", "share", "jig", "worktrees")} {
		left, _ := os.ReadDir(dir)
		testkit.Equal(t, "entries in "+dir, len(left), 0)
	}
}

func TestBadInputGetsItsFixAndLeavesNothing(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	empty := filepath.Join(m.Root, "empty")
	testkit.Git(t, m.Root, "init", "-q", empty)

	m.In(m.Home).Refuses(1, "git init", "spawn", "api", "--", "cat")
	m.In(empty).Refuses(1, "commit", "spawn", "api", "--", "cat")
	m.Refuses(1, "npm install", "spawn", "api")
	m.Refuses(1, "use claude", "spawn", "api", "--agent", "other")
	m.Refuses(1, "install it", "spawn", "api", "--", "no-such-program")
	m.Refuses(1, "install it", "spawn", "api", "--", "./not-in-the-worktree")
	m.Refuses(1, "nowhere", "spawn", "api", "--base", "nowhere", "--", "cat")
	m.Refuses(1, "put it in a file", "spawn", "api", "--prompt", strings.Repeat("x", 100_001))
	for _, name := range []string{"a:b", "a b", "../up", "a..b", "a/", "x.lock", "HEAD", "", "red\x1b[31m", strings.Repeat("n", 65)} {
		m.Refuses(1, "name", "spawn", name, "--", "cat")
	}
	m.Refuses(1, "jig ps", "kill", "ghost")
	m.Refuses(1, "30 days", "restore", "ghost")
	m.Refuses(1, "needs a terminal")
	m.Refuses(1, "needs a terminal", "ps", "-gw")
	m.Refuses(1, "needs a terminal", "demo")
	m.Refuses(2, "usage: jig spawn NAME", "spawn")
	m.Refuses(2, "give its task with --prompt", "spawn", "login", "fix the form")
	m.Refuses(2, "unknown flag", "ps", "--jsno")
	m.Refuses(2, "spawn", "spwan")
	m.Refuses(2, "install|uninstall", "hooks")
	m.Refuses(2, "unknown command", "help", "spwan")
	m.Refuses(2, "completion", "completion", "cobol")

	m.Configure("[worktree]\non_create = 'touch made; echo no disk; exit 3'\n")
	m.Refuses(1, "exit code 3; mend it and spawn again.\nno disk", "spawn", "api", "--", "cat")
	nothingWasMade(t, m)
}

func TestABrokenConfigIsNamedAndAWindowsOneReadsTheSame(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[worktree]\nbse = 'main'\n")
	testkit.Contains(t, string(m.Run("", "ps").Stderr), "config.toml:2", "bse", "base")
	m.App(120, 30).Await("config.toml:2")

	m.Configure("\ufeff[worktree]\r\nbase = 'main'\r\non_create = '''\r\necho $JIG_WORKER > made\r\n'''\r\n")
	testkit.Contains(t, m.Jig("spawn", "api", "--", "cat"), "from main")
	testkit.Equal(t, "what set-up wrote", testkit.Read(t, filepath.Join(m.Await("api", "running").Worktree, "made")), "api\n")
}

func TestUnusualNamesAndPathsWork(t *testing.T) {
	rig.EachMux(t, func(t *testing.T, m *rig.Machine) {
		repo := testkit.Repo(t, filepath.Join(m.Root, `it's a #{repo} $x; 日本.v2`))
		testkit.Git(t, repo, "branch", "-m", "trunk")
		m = m.In(repo)
		for _, name := range []string{"v1.2", "team/login", "日本語", "0"} {
			testkit.Contains(t, m.Jig("spawn", name, "--", "sh", "-c", `echo "$JIG_WORKER" > me; cat > got`), "from trunk")
			row := m.Await(name, "running")
			m.AwaitFile(filepath.Join(row.Worktree, "me"), name+"\n")
			m.Jig("send", name, "--flag; $(to)", name+";")
			m.AwaitFile(filepath.Join(row.Worktree, "got"), "--flag; $(to) "+name+";\n")
			m.Jig("rm", "--force", name)
		}
		testkit.Equal(t, "workers", len(m.Workers()), 0)
	})
}

func TestAWorkerIsNeverTakenForOneWithALongerName(t *testing.T) {
	rig.EachMux(t, func(t *testing.T, m *rig.Machine) {
		m.Jig("spawn", "api", "--", "sh", "-c", "echo last words; exit 7")
		m.Jig("spawn", "api-v2", "--", "sh", "-c", "echo the 'second'; cat")
		testkit.Equal(t, "the note", m.Await("api", "exited").Note, "exit code 7")
		app := m.App(120, 30)
		app.Await("the second")
		app.Press("Down")
		app.Await("last words")

		m.Jig("kill", "api")
		m.Jig("kill", "api")
		app.Press("Up")
		app.Await("the second")
		app.Press("Down")
		app.Await("Its terminal is closed")
		app.AwaitGone("the second")
		m.Refuses(1, "not running", "send", "api", "hello")
		m.Await("api-v2", "running")
	})
}

func TestOneNameInTwoRepositoriesIsTwoWorkers(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	other := m.In(testkit.Repo(t, filepath.Join(m.Root, "fork", "shop")))
	m.Jig("spawn", "api", "--", "cat")
	other.Jig("spawn", "api", "--", "cat")
	m.Refuses(1, "already has a worker", "spawn", "api", "--", "cat")
	testkit.Equal(t, "rows here", strings.Count(m.Jig("ps"), "api"), 1)

	outside, first := m.In(m.Home), filepath.Base(m.Root)+"/shop/api"
	outside.App(140, 30).Await("fork/shop/api", first)
	outside.Refuses(1, "could mean several", "kill", "api")
	outside.Refuses(1, "could mean several", "kill", "shop/api")
	outside.Jig("kill", "fork/shop/api")
	m.Await("fork/shop/api", "exited")
	m.Await(first, "running")

	m.Jig("rm", "api")
	m.Refuses(1, "say shop/api", "rm", "--force", "api")
	testkit.Equal(t, "workers", len(m.Workers()), 1)
}

func TestOfTwoSpawnsOfOneNameOnlyOneGoesOn(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	codes := make([]int, 4)
	var spawns sync.WaitGroup
	for i := range codes {
		spawns.Go(func() { codes[i] = m.Run("", "spawn", "api", "--", "cat").Code })
	}
	spawns.Wait()
	testkit.Equal(t, fmt.Sprint("successes among ", codes), strings.Count(fmt.Sprint(codes), "0"), 1)
	m.AwaitFile(filepath.Join(m.Await("api", "running").Worktree, "README.md"), "hello")
}

func TestRemovalNeverLosesWork(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[worktree]\ncopy = ['.env']\n")
	testkit.Write(t, filepath.Join(m.Repo, ".git", "info", "exclude"), ".env\n")
	testkit.Write(t, filepath.Join(m.Repo, ".env"), "KEY=1\n")
	tree := m.Sleeper("api").Worktree
	head := testkit.Commit(t, tree, "a.txt", "a\n", "Add a thing")
	testkit.Write(t, filepath.Join(tree, "draft.txt"), "draft\n")

	m.Refuses(1, "Add a thing", "rm", "api")
	m.Refuses(1, "draft.txt", "rm", "api")
	if row := m.Await("api", "running"); row.Commits != 1 || !row.Dirty {
		t.Errorf("want one commit and changes, got %+v", row)
	}

	app := m.App(100, 30)
	app.Press("x", "y")
	app.Await("has unsaved work", "draft.txt")
	app.Press("y", "F")
	app.Await("No workers yet")
	nothingWasMade(t, m)

	m.Jig("restore", "api")
	testkit.Equal(t, "HEAD", testkit.Git(t, tree, "rev-parse", "HEAD"), head)
	testkit.Equal(t, "the files", testkit.Read(t, filepath.Join(tree, "draft.txt"))+testkit.Read(t, filepath.Join(tree, ".env")), "draft\nKEY=1\n")
	m.Await("api", "exited")
	m.Jig("resume", "api")
	m.Await("api", "running")
}

func TestASquashMergedWorkerGoesUnlessItHasBegunMore(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	trees := map[string]string{}
	for _, name := range []string{"done", "more"} {
		trees[name] = m.Sleeper(name).Worktree
		testkit.Commit(t, trees[name], name+".txt", "1\n", "Begin")
		testkit.Commit(t, trees[name], name+".txt", "2\n", "Finish")
		testkit.Git(t, m.Repo, "merge", "-q", "--squash", name)
		testkit.Git(t, m.Repo, "commit", "-qm", "Squash "+name)
	}
	testkit.Git(t, m.Repo, "push", "-q")
	testkit.Commit(t, trees["more"], "later.txt", "3\n", "Go on")
	m.Jig("rm", "done")
	m.Refuses(1, "Go on", "rm", "more")
}

// keepers returns the processes that watch the machine's workers.
func keepers(t *testing.T, m *rig.Machine) (pids []int) {
	logs, _ := filepath.Glob(m.State("events", "*", "events.jsonl"))
	for _, log := range logs {
		for line := range strings.Lines(testkit.Read(t, log)) {
			var e struct {
				Type string
				Pid  int
			}
			if json.Unmarshal([]byte(line), &e) == nil && e.Type == "launched" {
				pids = append(pids, e.Pid)
			}
		}
	}
	return pids
}

func TestAfterARebootWorkersCanBeResumedOrRemoved(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sleeper("one")
	m.Sleeper("two")
	for _, pid := range keepers(t, m) { // as in a power cut, nothing gets to say goodbye
		testkit.Must(t, proc.SignalGroup(pid, syscall.SIGKILL))
	}
	m.Tmux("kill-server")
	testkit.Equal(t, "the note", m.Await("one", "exited").Note, "its terminal is gone")
	m.Jig("rm", "two")
	testkit.Equal(t, "resumed", m.Jig("resume", "--all"), "Resumed one")
	m.Await("one", "running")
	m.Refuses(1, "running already", "resume", "one")
}

func TestAnInterruptedSpawnIsUndoneAndAKilledOneShowsAsFailed(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	pids := filepath.Join(m.Root, "pids")
	m.Configure("[worktree]\non_create = 'echo $PPID $$ > " + pids + "; exec sleep 600'\n")
	begin := func() (spawn, setUp int) {
		_ = os.Remove(pids)
		go m.Run("", "spawn", "api", "--", "cat")
		m.AwaitFile(pids, "\n")
		m.Await("api", "starting")
		_, err := fmt.Sscan(testkit.Read(t, pids), &spawn, &setUp)
		testkit.Must(t, err)
		return spawn, setUp
	}
	spawn, setUp := begin()
	testkit.Must(t, proc.Signal(spawn, syscall.SIGKILL))
	testkit.Must(t, proc.Signal(setUp, syscall.SIGKILL))
	m.Await("api", "failed")
	m.Refuses(1, "jig rm api", "resume", "api")
	m.Jig("rm", "api")
	nothingWasMade(t, m)

	spawn, _ = begin()
	testkit.Must(t, proc.Signal(spawn, syscall.SIGINT))
	rig.AwaitEnd(t, spawn)
	nothingWasMade(t, m)
}

func TestARepositorysCommandRunsOnlyOnceItsExactTextIsTrusted(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	ran, config := filepath.Join(m.Root, "ran"), filepath.Join(m.Repo, "jig.toml")
	testkit.Write(t, config, "[worktree]\non_create = 'echo one > "+ran+"'\n")
	m.Refuses(1, "jig trust", "spawn", "api", "--", "cat")
	testkit.Contains(t, m.Jig("trust", "--list"), "echo one")
	m.Refuses(1, "jig trust", "spawn", "api", "--", "cat")
	m.Jig("trust")
	m.Sleeper("api")
	testkit.Equal(t, "what ran", testkit.Read(t, ran), "one\n")

	testkit.Write(t, config, "[worktree]\non_create = 'echo two > "+ran+"'\n")
	m.Refuses(1, "jig trust", "spawn", "next", "--", "cat")
	testkit.Program(t, m.Bin("claude"), "#!/bin/sh\nexec cat\n")
	app := m.App(120, 30)
	app.Press("n", "next", "Enter")
	app.Await("Trust shop?", "echo two")
	testkit.Equal(t, "what ran", testkit.Read(t, ran), "one\n")
	app.Press("T")
	app.Await("Started next")
	testkit.Equal(t, "what ran", testkit.Read(t, ran), "two\n")
}

func TestAWorkerGetsTheSpawnersEnvironmentAndNotTheServers(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	earlier := m.In(m.Repo)
	earlier.Setenv("STALE", "server")
	earlier.Tmux("new-session", "-d", "cat")
	m.Setenv("API_TOKEN", "a secret; $HOME")
	m.Jig("spawn", "api", "--", "sh", "-c", `echo "$API_TOKEN|$STALE|${TMUX_PANE:+pane}" > env; cat`)
	m.AwaitFile(filepath.Join(m.Await("api", "running").Worktree, "env"), "a secret; $HOME||pane\n")
	testkit.Must(t, filepath.Walk(m.State(), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() && strings.Contains(testkit.Read(t, path), "a secret") {
			t.Errorf("%s holds the environment", path)
		}
		if err == nil && (info.IsDir() || info.Mode().IsRegular()) && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %s", path, info.Mode())
		}
		return err
	}))
}

func TestPsJSONKeepsItsFields(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	tree := m.Sleeper("api").Worktree
	var rows []map[string]json.RawMessage
	testkit.Must(t, json.Unmarshal([]byte(m.Jig("ps", "--json")), &rows))
	for field, want := range map[string]string{
		"name": `"api"`, "repo": `"shop"`, "state": `"running"`, "branch": `"api"`, "worktree": `"` + tree + `"`,
		"commits": "0", "pr": "null", "health": `"-"`, "issue": "null",
	} {
		testkit.Equal(t, field, string(rows[0][field]), want)
	}
}

func TestNothingThatAWorkerStartedOutlivesItButAnotherWorker(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		testkit.Skip(t, "only Linux lets a keeper adopt orphans")
	}
	m := rig.Bare(t)
	file := filepath.Join(m.Root, "pid")
	m.Jig("spawn", "api", "--", "sh", "-c", `jig spawn helper -- cat; set -m; (trap '' HUP TERM; sleep 600 & echo $! > `+file+`); cat`)
	m.AwaitFile(file, "\n")
	pid, err := strconv.Atoi(strings.TrimSpace(testkit.Read(t, file)))
	testkit.Must(t, err)
	m.Jig("rm", "api")
	testkit.Equal(t, "the arguments of its background process", len(proc.Arguments(pid)), 0)
	m.Jig("send", "helper", "still here")
}

func TestAnEarlierRemovalUnderTheSameNameCanBeRestored(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	var draft string
	for _, text := range []string{"first", "second"} {
		draft = filepath.Join(m.Sleeper("api").Worktree, "draft.txt")
		testkit.Write(t, draft, text)
		m.Jig("rm", "--force", "api")
	}
	m.Refuses(1, "at most 1", "restore", "--older", "2", "api")
	m.Jig("restore", "--older", "1", "api")
	testkit.Equal(t, "the draft", testkit.Read(t, draft), "first")
}
