package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
	"jig/engine/work/forge/forgetest"
	"jig/engine/work/issues/linear/lineartest"
)

func TestALabelledIssueBecomesAMergedPullRequest(t *testing.T) {
	t.Parallel()
	for name, laterCommit := range map[string]bool{"and is cleaned up": false, "but a later commit keeps its worktree": true} {
		t.Run(name, func(t *testing.T) {
			m := rig.New(t)
			server := m.OnGitHub(everySecond + `
				health.cooldown_seconds = 1
				issues = { provider = "github", auto_spawn_labels = ["agent"] }
				rules = [{ tool = "bash", action = "git push", decision = "allow" }]`)
			hosted := m.Publish(server, m.Repo, m.Remote)
			hosted.AddIssue("Not for an agent", "")
			hosted.AddIssue("Round VAT", "Totals are off by one cent.", "agent")
			push, mended := scripted.Bash("git push -u origin HEAD"), make(chan struct{})
			mend := rig.Commit("vat_test.txt", "test: cover rounding")
			mend.After = mended
			model := rig.WithClaude(t, m, rig.Commit("vat.txt", "fix: round VAT"), push, scripted.Say("opened"), mend, push)
			rig.Daemon(m)

			const worker = "2-round-vat"
			rig.AwaitTold(t, model, "Totals are off by one cent.")
			rig.AwaitTold(t, model, "open a draft pull request")
			rig.AwaitTold(t, model, "[new branch]")
			row := m.Await(worker, "idle")
			testkit.Equal(t, "the issue", row.Issue, "#2")
			pull := hosted.OpenDraft(worker, m.Pushed(worker)).FailCheck("unit tests (linux)")
			rig.AwaitTold(t, model, "unit tests (linux)")
			testkit.Equal(t, "the health", m.Await(worker, "draft").Health, "ci")

			pull.MarkReady()
			m.Await(worker, "review")
			close(mended)
			awaitTurns(t, model, 6)
			head := m.Pushed(worker)
			pull.Push(head, "test: cover rounding").FailCheck("unit tests (linux)")
			ticks(t, m, 3)
			testkit.Equal(t, "the health when ready", m.Await(worker, "review").Health, "ci")
			testkit.Equal(t, "turns once it is ready", len(model.Heard()), 6)

			if laterCommit {
				testkit.Commit(t, row.Worktree, "more.txt", "more\n", "feat: one more thing")
			}
			squashMerge(t, m, worker, pull)
			if laterCommit {
				m.AwaitFile(m.State("events", filepath.Base(row.Worktree), "events.jsonl"), "unsaved work")
				testkit.Contains(t, m.Await(worker, "merged").Note, "feat: one more thing")
				testkit.Equal(t, "the later work", testkit.Read(t, filepath.Join(row.Worktree, "more.txt")), "more\n")
				return
			}
			m.AwaitFile(m.Jig("daemon", "logs", "--path"), "cleaned up worker=")
			ticks(t, m, 2) // the issue is still open, and gets no second worker
			nothingWasMade(t, m)
			testkit.Contains(t, testkit.Read(t, m.State("notifications.jsonl")), "pr_opened", "pr_ready", "pr_merged")
		})
	}
}

func awaitTurns(t *testing.T, model *scripted.Model, n int) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if got := len(model.Heard()); got < n {
			return fmt.Errorf("%d turns of %d", got, n)
		}
		return nil
	})
}

// squashMerge does what GitHub does, with a change on the way so that only the
// pull request's head can show that the branch is in.
func squashMerge(t *testing.T, m *rig.Machine, branch string, pull *forgetest.Pull) {
	clone := filepath.Join(m.Root, "clone")
	testkit.Git(t, m.Root, "clone", "-q", m.Remote, clone)
	testkit.Git(t, clone, "merge", "-q", "--squash", "origin/"+branch)
	testkit.Commit(t, clone, "vat.txt", "edited while merging\n", "Squash")
	testkit.Git(t, clone, "push", "-q", "origin", "main", ":"+branch)
	testkit.Git(t, m.Repo, "update-ref", "-d", "refs/remotes/origin/"+branch)
	pull.Merge()
}

func TestAHeadThatOnlyGitHubHasIsFetchedBeforeCleanup(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	server := m.OnGitHub("")
	tree := m.Sleeper("api").Worktree
	testkit.Commit(t, tree, "a.txt", "a\n", "Mine")
	clone := filepath.Join(m.Root, "clone")
	testkit.Git(t, m.Root, "clone", "-q", "-b", "api", m.Repo, clone)
	head := testkit.Commit(t, clone, "a.txt", "b\n", "A reviewer's suggestion")
	pull := m.Publish(server, m.Repo, m.Remote).OpenDraft("api", head).Merge()
	testkit.Git(t, clone, "push", "-q", m.Remote, fmt.Sprintf("HEAD:refs/pull/%d/head", pull.Number))
	m.Jig("kill", "api")
	m.Jig("daemon", "start", "--once")
	nothingWasMade(t, m)

	m.Jig("restore", "api")
	m.Jig("daemon", "start", "--once")
	m.Await("api", "merged")
}

func TestANudgeWaitsForAPersonsLineAndSkipsTheAgentsOwnReply(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	server := m.OnGitHub(everySecond + "health.cooldown_seconds = 1\n")
	hosted := m.Publish(server, m.Repo, m.Remote)
	model := rig.WithClaude(t, m)
	m.Jig("spawn", "api", "--prompt", "begin")
	m.Await("api", "idle")
	agent := m.Open(100, 30, "jig", "attach", "api")
	agent.Await("? for shortcuts")
	agent.Type("xy")
	agent.Await("xy")

	thread := hosted.OpenDraft("api", m.Pushed("main")).Comment("ann", "a.go", 7, "Why not a map?")
	rig.Daemon(m).Await("nudge waits")
	testkit.Equal(t, "turns while someone types", len(model.Heard()), 1)
	agent.Press("BSpace", "BSpace")
	rig.AwaitTold(t, model, "Why not a map?")

	thread.Reply(forgetest.Viewer, "It has to be ordered.")
	ticks(t, m, 3)
	testkit.Equal(t, "the health after the agent's reply", m.Await("api", "draft").Health, "ok")
	testkit.Equal(t, "turns", len(model.Heard()), 2)
}

func TestALostEnterIsReportedAndTheTextIsNotTypedAgain(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Configure(everySecond + "health.silence_threshold_seconds = 1\n")
	// The real agent cannot be made to lose an Enter. This one draws its input
	// box, reports a finished turn, and takes text but never submits it.
	typed := filepath.Join(m.Root, "typed")
	testkit.Write(t, filepath.Join(m.Root, "prompt"), m.Payload("UserPromptSubmit", "", nil))
	testkit.Write(t, filepath.Join(m.Root, "stop"), m.Payload("Stop", "", nil))
	testkit.Program(t, m.Bin("claude"), `#!/bin/sh
		stty -echo; box() { printf '\033[H\033[J────\n❯ %s\n────\n' "$1"; }; box
		jig hook claude < `+m.Root+`/prompt; jig hook claude < `+m.Root+`/stop
		while read -r line; do echo "$line" >> `+typed+`; box text; done`)
	m.Jig("spawn", "api", "--prompt", "begin")
	rig.Daemon(m).Await("did not take the message", "nudge waits")
	m.AwaitFile(m.State("notifications.jsonl"), "did not arrive")
	testkit.Equal(t, "times typed", strings.Count(testkit.Read(t, typed), "Message:"), 1)
	testkit.Equal(t, "nudges counted", strings.Contains(m.Jig("daemon", "logs"), "nudged"), false)
}

func TestALinearIssueCanBePickedInTheApp(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	server := lineartest.Start(t)
	server.Add(lineartest.Issue{Key: "ENG-7", Title: "Export orders", Body: "As CSV, please."})
	m.Setenv("LINEAR_API_KEY", server.Key)
	m.Configure("issues = { provider = 'linear', team = 'ENG', linear_url = '" + server.URL + "' }\n")
	model := rig.WithClaude(t, m)
	app := m.App(140, 30)
	app.Press("n", "C-o")
	app.Await("ENG-7 Export orders")
	app.Press("Enter", "Keep it small", "Enter")
	rig.AwaitTold(t, model, "As CSV, please.")
	rig.AwaitTold(t, model, "Keep it small")
	testkit.Equal(t, "the issue", m.Await("eng-7-export-orders", "idle").Issue, "ENG-7")
}
