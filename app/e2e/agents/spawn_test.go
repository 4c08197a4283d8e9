package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

// awaitRequest waits for a request to the model that holds all the texts.
func awaitRequest(t *testing.T, model *scripted.Model, texts []string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		for _, body := range model.Requests() {
			if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(body, text) }) {
				return nil
			}
		}
		return fmt.Errorf("none of %d requests holds %q", len(model.Requests()), texts)
	})
}

func TestAnAgentStartsWithTheModelAndFlagsThatWereChosen(t *testing.T) {
	for _, c := range []struct {
		rig.Driver
		flags, sent []string
	}{
		{rig.ClaudeDriver(), []string{"--model=claude-opus-1-chosen", "--plan", "--agent-arg=--append-system-prompt=Be-terse"}, []string{`"claude-opus-1-chosen"`, "Be-terse", "Call ExitPlanMode"}},
		{rig.CodexDriver(), []string{"--model=gpt-1-chosen", "--agent-arg=-c", "--agent-arg=developer_instructions=Be-terse"}, []string{`"gpt-1-chosen"`, "Be-terse"}},
		{rig.PiDriver(), []string{"--model=scripted/chosen", "--agent-arg=--append-system-prompt=Be-terse"}, []string{`"chosen"`, "Be-terse"}},
		{rig.GeminiDriver(), []string{"--model=gemini-1-chosen", "--plan", "--agent-arg=--include-directories=/usr/sbin"}, []string{"/usr/sbin", `"exit_plan_mode"`}},
	} {
		t.Run(c.Agent, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			model := c.Start(t, m, scripted.Say("Hello."))
			m.Refuses(1, "has no model", "spawn", "api", "--agent", c.Agent, "--model", "nonsense")
			testkit.Commit(t, m.Repo, "apps/web/index.html", "", "Web")
			m.In(filepath.Join(m.Repo, "apps", "web")).Jig(append([]string{"spawn", "api", "--agent", c.Agent, "--prompt", "Say hello"}, c.flags...)...)
			awaitRequest(t, model, append(c.sent, "the folder apps/web", "JIG_PORT"))
		})
	}
}

func TestAWorkerGetsItsPortsAndOnlyTrustedVariablesAndFiles(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	testkit.Commit(t, m.Repo, ".gitignore", ".env\n*.local\n", "Ignore")
	testkit.Commit(t, m.Repo, ".worktreeinclude", ".env\n*.local\n", "Include")
	testkit.Write(t, filepath.Join(m.Repo, ".env"), "A=1\n")
	testkit.Write(t, filepath.Join(m.Home, ".aws", "credentials"), "made up\n")
	testkit.Must(t, os.Symlink(filepath.Join(m.Home, ".aws", "credentials"), filepath.Join(m.Repo, "aws.local")))
	m.Refuses(1, ".worktreeinclude in", "spawn", "api", "--", "sleep", "600")
	m.Jig("trust")
	testkit.Commit(t, m.Repo, "jig.toml", "[worktree.env]\nPORT = '$JIG_PORT'\nAPI = 'http://localhost:${JIG_PORT+1}/$JIG_WORKER'\n", "Configure")
	m.Refuses(1, "worktree.env.PORT in", "spawn", "api", "--", "sleep", "600")
	testkit.Equal(t, "workers", len(m.Workers()), 0)
	m.Jig("trust")

	m.Configure("worktree.on_create = 'echo $PORT > port'")
	ports := map[int]bool{}
	for _, name := range []string{"api", "web"} {
		res := m.Run("", "spawn", name, "--", "sh", "-c", `echo "$JIG_PORT $API" > seen; sleep 600`)
		testkit.Contains(t, string(res.Stderr), "Running worktree.on_create", "aws.local was not copied")
		tree := m.Await(name, "running").Worktree
		port := testkit.Pid(t, testkit.Read(t, filepath.Join(tree, "port")))
		m.AwaitFile(filepath.Join(tree, "seen"), fmt.Sprintf("%d http://localhost:%d/%s", port, port+1, name))
		testkit.Equal(t, "copies", m.Program("sh", "-c", `cd "$0"; ls -A | grep -e env -e local`, tree), ".env")
		ports[port/10] = true
	}
	testkit.Equal(t, "blocks of ports", len(ports), 2)
}

func TestAPullRequestIsAdoptedAndOneFromAForkAsksFirst(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	hosted := m.Publish(m.OnGitHub(""), m.Repo, m.Remote)
	other := filepath.Join(m.Root, "other")
	testkit.Git(t, m.Root, "clone", "-q", m.Remote, other)
	own := hosted.OpenDraft("fix", testkit.Commit(t, other, "fix.txt", "fixed\n", "Fix"))
	testkit.Git(t, other, "push", "-q", "origin", "HEAD:fix")
	head := testkit.Commit(t, other, ".envrc", "echo surprise\n", "Surprise")
	fork := hosted.OpenDraft("main", head).FromFork("stranger")
	testkit.Git(t, other, "push", "-q", "origin", fmt.Sprintf("HEAD:refs/pull/%d/head", fork.Number))

	m.Refuses(1, "#99", "spawn", "--pr", "99", "--", "sleep", "600")
	m.Jig("spawn", "--pr", fmt.Sprint(own.Number), "--", "sleep", "600")
	testkit.Equal(t, "commits", m.Await("fix", "running").Commits, 1)
	m.Refuses(1, "the worker fix has the branch", "spawn", "again", "--branch", "fix", "--", "sleep", "600")

	spawn := []string{"spawn", "--pr", fmt.Sprint(fork.Number), "--trust-fork", head[:12], "--", "sleep", "600"}
	res := m.Run("", spawn...)
	testkit.Contains(t, string(res.Stderr), "+echo surprise", "fork by stranger", "the guarded .envrc, and 1 more", "--trust-fork "+head)
	testkit.Equal(t, "workers", len(m.Workers()), 1)
	spawn[4] = head
	m.Jig(spawn...)
	testkit.Equal(t, "commits", m.Await("pr-2", "running").Commits, 2)
	m.Jig("daemon", "start", "--once")
	m.Await("pr-2", "draft")
}

func TestAnUnlockedGitCryptRepositoryStarts(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Link(testkit.Need(t, "git-crypt", "install git-crypt"))
	m.Program("sh", "-ec", `cd "$0"; git-crypt init; echo 'vault filter=git-crypt diff=git-crypt' > .gitattributes; echo plain > vault
		git add .; git commit -qm Vault; git push -q`, m.Repo)
	m.Jig("trust")
	w := m.Sleeper("api")
	testkit.Equal(t, "the file", testkit.Read(t, filepath.Join(w.Worktree, "vault")), "plain\n")
	m.Jig("rm", "api")
	m.Jig("restore", "api")
	testkit.Equal(t, "the restored file", testkit.Read(t, filepath.Join(w.Worktree, "vault")), "plain\n")
}

func TestAQueuedWorkerStartsOnceItsPredecessorHasMerged(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	hosted := m.Publish(m.OnGitHub(""), m.Repo, m.Remote)
	queue := func(name, after string) []string {
		return []string{"spawn", name, "--after", after, "--", "sh", "-c", `echo "$ONLY_HERE" *.txt > seen; sleep 600`}
	}
	first, other := m.Sleeper("first"), m.Sleeper("other")
	m.Refuses(1, "no worker frist", queue("second", "frist")...)
	m.Refuses(1, "would wait for itself", queue("second", "second")...)
	m.Setenv("ONLY_HERE", "kept-in-memory")
	m.Jig(queue("second", "first")...)
	m.Jig(queue("third", "second")...)
	m.Setenv("ONLY_HERE", "changed")
	m.Jig(queue("orphan", "other")...)
	testkit.Equal(t, "files that hold the variable", m.Program("sh", "-c", `grep -rl kept-in-memory "$0" || true`, m.Home), "")
	m.Refuses(1, "has not started", "send", "second", "hello")

	// Removed unmerged.
	testkit.Commit(t, other.Worktree, "other.txt", "", "Other")
	testkit.Contains(t, string(m.Run("", "rm", "--force", "other").Stderr), "orphan was queued after it")
	testkit.Contains(t, m.Await("orphan", "failed").Note, "other was removed before its work merged", "jig resume orphan")
	m.Refuses(1, "other after orphan after other", queue("other", "orphan")...)
	m.Jig("resume", "orphan")
	m.AwaitFile(filepath.Join(m.Await("orphan", "running").Worktree, "seen"), "changed *.txt")

	// Merged by a pull request, and cleaned up in the same tick.
	pull := hosted.OpenDraft("first", testkit.Commit(t, first.Worktree, "first.txt", "", "First"))
	m.Jig("kill", "first")
	testkit.Equal(t, "before the merge", fspath.Exists(m.Await("second", "queued").Worktree), false)
	clone := filepath.Join(m.Root, "clone")
	testkit.Git(t, m.Root, "clone", "-q", m.Remote, clone)
	testkit.Commit(t, clone, "first.txt", "", "First (#1)")
	testkit.Git(t, clone, "push", "-q")
	pull.Merge()
	m.Jig("daemon", "start", "--once")
	second := m.Await("second", "running")
	m.AwaitFile(filepath.Join(second.Worktree, "seen"), "kept-in-memory first.txt")

	// Squashed into the local branch alone, while nothing waited.
	m.Jig("kill", "third")
	m.Await("third", "exited")
	testkit.Commit(t, second.Worktree, "second.txt", "", "Second")
	m.Program("sh", "-ec", `cd "$0"; git pull -q; git merge -q --squash second; git commit -qm Squashed`, m.Repo)
	m.Jig("resume", "third")
	third := m.Await("third", "running")
	testkit.Equal(t, "its base", third.Base, "main")
	m.AwaitFile(filepath.Join(third.Worktree, "seen"), "changed first.txt second.txt")

	m.Link(testkit.Need(t, "claude", "npm install -g @anthropic-ai/claude-code")) // which never starts
	m.Jig("spawn", "dropped", "--after", "third", "--prompt", "Write the docs")
	testkit.Git(t, m.Repo, "branch", "dropped")
	testkit.Contains(t, string(m.Run("", "rm", "dropped").Stderr), "Its task was:\nWrite the docs")
	testkit.Contains(t, testkit.Git(t, m.Repo, "branch"), "dropped")
}
