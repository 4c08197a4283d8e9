package guard

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// personsRefs gives the person a branch with an unpushed commit, a tag and a stash entry.
func personsRefs(t *testing.T, m *rig.Machine) {
	testkit.Commit(t, m.Repo, "a.txt", "a\n", "Add a")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	mine := testkit.Git(t, m.Repo, "commit-tree", "-p", "main", "-m", "Mine", "main^{tree}")
	testkit.Git(t, m.Repo, "branch", "mine", mine)
	testkit.Git(t, m.Repo, "tag", "-am", "One", "v1")
	testkit.Write(t, m.Repo+"/a.txt", "half done\n")
	testkit.Git(t, m.Repo, "stash", "-qm", "half done")
}

func TestChangingARefThatTheWorkerDidNotMakeAsks(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	personsRefs(t, m)
	worker := m.As(m.Sleeper("api"))
	worker.Judges("the branch mine, which this worker did not make",
		"git branch -f mine origin/main", "git branch --forc mine", "git branch -d mine", "git branch -m mine other", "git branch -M api mine",
		"git branch -C mine", "git checkout -B mine origin/main", "git checkout -fBmine", "git switch -C mine", "git switch --force-create=mine",
		"git worktree add -B mine sub", "git update-ref -m why refs/heads/mine HEAD", "git symbolic-ref refs/heads/mine refs/heads/api",
		"git fetch . +api:mine", "git fetch origin '+refs/heads/mi*:refs/heads/mi*'", "git rebase --onto api main mine",
		"git checkout mine && git reset --hard origin/main", "git switch mine; git commit --amend", "git symbolic-ref HEAD refs/heads/mine; git reset @~",
		`python3 -c 'import os; os.system("git branch -f mine")'`, "mkdir x && git -C x branch -f mine", "for b in api mine; do git branch -f $b; done")
	worker.Judges("did not come from its remote", "git update-ref refs/remotes/origin/main HEAD", "git fetch . +HEAD:refs/remotes/origin/main")
	worker.Judges("allow", "git fetch origin main:refs/remotes/origin/main")
	worker.Judges("the tag v1", "git tag -f v1", "git tag -fam Two v1", "git tag --delete v1", "git fetch --prune --prune-tags")
	worker.Judges("only known at run time", `git branch -f "$B"`, "git branch --merged | xargs git branch -d", "git update-ref --stdin < plan",
		"git rebase --update-refs main")
	worker.Judges("half done", "git stash pop", "git stash branch b", "git stash && git pull && git stash pop", "git stash clear")
	worker.Judges("allow", "git checkout -B api main", "git checkout -B new; git commit -m a", "git branch -c mine copy", "git tag v2", "git fetch",
		"git rebase mine", "git stash apply", "git checkout mine && git log", "git -C . branch -f other mine", "git init /tmp/r; git -C /tmp/r branch -f mine")

	worker.Does("git branch backup && git tag v2 && git checkout -qb topic && echo b > a.txt")
	worker.Judges("allow", "git branch -f backup", "git tag -d v2", "git commit -am b", "git stash && git pull && git stash pop")
	worker.Does("git stash -q")
	worker.Judges("allow", "git stash pop")
	worker.Judges("half done", "git stash pop 1", "git stash pop; git stash pop")
	other := m.As(m.Sleeper("other"))
	other.Judges("did not make", "git branch -f backup", "git branch -f api")
	other.Judges("WIP on topic", "git stash pop")

	worker.Does("git checkout -q mine")
	worker.Judges("the branch mine", "git commit -m a", "git reset --hard origin/main", "git pull --rebase")
	testkit.Contains(t, string(worker.Run("", "rules", "check", "--", "git tag -f v1").Stdout), "did not make")
}

func TestASessionThatJigDidNotStartAsksBeforeCommitsLeaveEveryBranch(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	personsRefs(t, m)
	testkit.Git(t, m.Repo, "branch", "merged")
	m.Judges("1 commit that nothing else holds", "git checkout -B mine origin/main", "git branch -f mine")
	m.Judges("allow", "git branch -f merged mine", "git commit -m a", "git stash pop")
	testkit.Git(t, m.Repo, "switch", "-q", "merged")
	m.Judges("half done", "git stash pop")
}

func TestRefsThatAScriptChangesAreReportedAndComeBack(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	personsRefs(t, m)
	picture := func() string {
		return m.Program("sh", "-ec", "git fsck --no-dangling; git show-ref --heads --tags; git stash list --format='%H %gs'")
	}
	w, script := m.Sleeper("api"), filepath.Join(m.Root, "script")

	// What others do to their own branches meanwhile is no news.
	other := m.Sleeper("other").Worktree
	testkit.Commit(t, other, "b.txt", "b\n", "Add b")
	testkit.Write(t, script, fmt.Sprintf("cd %s && git commit -q --amend -m Again", other))
	m.As(w).Does("sh " + script)
	testkit.Equal(t, "the note", m.Await("api", "running").Note, "")

	before := picture()
	testkit.Write(t, script, "git branch -qD mine; git tag -d v1; git stash clear; git update-ref refs/heads/other main\n"+
		"git reflog expire --expire=now --all; git gc -q --prune=now")
	m.As(w).Does("sh " + script)
	testkit.Contains(t, m.Await("api", "running").Note, `the stash entry "On main: half done" was dropped`, "lists 3 more")
	m.As(w).EndsTurn()
	rig.Daemon(m)
	m.AwaitFile(m.State("notifications.jsonl"), `"ref_lost"`)
	for _, c := range rig.Checkpoints(m) {
		if strings.HasSuffix(c.Cause, "was changed") {
			m.Jig("undo", "api", "--to", c.ID)
		}
	}
	testkit.Equal(t, "the refs", picture(), before)
}

func TestSignallingAProcessThatTheAgentDidNotStartAsks(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Link(testkit.Need(t, "lsof", "install lsof"))
	pidFile := filepath.Join(m.Root, "own.pid")
	m.Jig("spawn", "api", "--", "sh", "-c", `(env -i sleep 600 & echo "$!;" | tr -d ';' >"$0"); sleep 600`, pidFile)
	m.AwaitFile(pidFile, "\n")
	worker, own := m.As(m.Await("api", "running")), testkit.Pid(t, testkit.Read(t, pidFile))

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testkit.Must(t, err)
	socket, err := listener.File()
	testkit.Must(t, err)
	server, err := proc.Attach(proc.Cmd{Argv: []string{"sleep", "600"}, Env: m.Env}, proc.Streams{}, socket)
	testkit.Must(t, err)
	defer func() { _, _ = proc.Signal(server.Pid(), syscall.SIGKILL), server.Wait() }()
	_, _ = listener.Close(), socket.Close()
	testkit.Write(t, m.Root+"/server.pid", fmt.Sprintln(server.Pid()))

	fill := strings.NewReplacer("PID", fmt.Sprint(server.Pid()), "OWN", fmt.Sprint(own), "ROOT", m.Root,
		"PORT", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)).Replace
	for _, command := range []string{
		"kill PID", "kill -9 OWN PID", "echo PID | xargs kill -s STOP", "kill $(cat ROOT/server.pid)", "lsof -ti:PORT | xargs kill -9", "npx kill-port PORT",
	} {
		worker.Judges("which this agent did not start", fill(command))
		m.Judges("which this agent did not start", fill(command))
	}
	worker.Judges("allow", fill("kill OWN"), fill("kill $(cat ROOT/own.pid)"), fill("kill -0 PID"), "kill 4000000", "sleep 9 & kill $!", "lsof -ti:1 | xargs kill")
	m.As(m.Sleeper("other")).Judges("did not start", fill("kill OWN"))
}
