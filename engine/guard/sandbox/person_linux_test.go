package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

func TestThePersonsCheckoutIsReadOnlyAndNeverSwept(t *testing.T) {
	w := newWorld(t)
	end := w.begin(":", "echo x > ~/src/app/notes")
	testkit.Write(t, w.home("src/app/.envrc"), "mine\n")
	r := end()
	if len(r.Notes) > 0 || !fspath.Exists(w.home("src/app/.envrc")) || fspath.Exists(w.home("src/app/notes")) {
		t.Errorf("%+v", r)
	}
	note, _ := w.Explain(r.out)
	testkit.Contains(t, note, "the user's own checkout")
	w.Config.Share = []string{w.Checkout}
	w.ok(`echo x > ~/src/app/notes`)
}

func TestAFileThatGoesAsTheSandboxStartsIsWorthAnotherTry(t *testing.T) {
	w := newWorld(t)
	hidden := w.home("src/app/.env")
	testkit.Write(t, hidden, planted)
	l := w.plan(w.env)
	l.add(project, hidden)
	testkit.Must(t, os.Remove(hidden))
	l.before = &baseline{ReadOnly: true}
	_, err := l.normalize().run(t.Context(), Command{Argv: []string{"true"}, Env: w.env}, nil)
	if later := time.Now().Add(time.Hour); !errors.Is(err, errNotStarted) || !l.movedSince(later) || w.plan(w.env).normalize().movedSince(later) {
		t.Errorf("it is not told from a lasting failure: %v", err)
	}
}

func TestAnApprovedPathOpensAndWhatIsProtectedThereDoesNot(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home("src/app/.env"), planted)
	testkit.Write(t, w.home("src/app/jig.toml"), "")
	testkit.Must(t, os.Symlink(w.Checkout, w.home("link")))
	w.Approved = []string{w.home("link/new")}
	w.refused(`touch ~/src/app/new`)
	w.Approved = []string{w.home("src/app/deep/new"), w.home(".bashrc")}
	w.ok(`cd ~/src/app; mkdir deep; touch deep/new; cat .env`)
	w.refused(`touch ~/src/app/jig.toml`, `touch ~/.bashrc`)
}

func TestAPersonHearsOfASweepAndCanReverseItForGood(t *testing.T) {
	w := newWorld(t)
	var told []string
	w.Tell = func(text string) { told = append(told, text) }
	testkit.Git(t, w.Checkout, "config", "core.editor", "vi")
	server := w.begin(blind, ":")
	w.sh(`mkdir ~/.bashrc.d; echo mine > ~/.bashrc.d/credentials; git config core.editor nano`)
	same(t, strings.Join(told, "\n"), "took back git's core.editor, ~/.bashrc.d; if you want that, run jig sandbox keep")

	testkit.Git(t, w.Checkout, "config", "user.name", "Since")
	_, err := w.Restore(t.Context())
	testkit.Must(t, err)
	w.ok(":")
	same(t, server().notes(), "")
	same(t, testkit.Read(t, w.home(".bashrc.d/credentials")), "mine\n")
	same(t, testkit.Git(t, w.Checkout, "config", "--get-regexp", "editor|user.name"), "core.editor nano\nuser.name Since")
	if _, err := w.Restore(t.Context()); err == nil {
		t.Error("it was reversed twice")
	}

	// The mark is no standing leave to make that path.
	testkit.Must(t, os.RemoveAll(w.home(".bashrc.d")))
	testkit.Contains(t, w.sh(`mkdir ~/.bashrc.d; echo x > ~/.bashrc.d/config`).notes(), ".bashrc.d")
	testkit.Write(t, w.home(".bashrc.d/config"), "newer\n")
	if _, err := w.Restore(t.Context()); err == nil || testkit.Read(t, w.home(".bashrc.d/config")) != "newer\n" {
		t.Errorf("restoring over a newer file gave %v", err)
	}
}

func TestWhatAPersonApprovedSurvivesOtherCommandsSweeps(t *testing.T) {
	w := newWorld(t)
	other := w.begin(blind, ":")
	done := w.AcceptChanges(t.Context(), w.env)
	testkit.Write(t, w.home(".zshrc"), "outside\n")
	testkit.Git(t, w.Root, "config", "core.hooksPath", ".husky/_")
	done()
	testkit.Must(t, w.AcceptSetting("core.sshCommand", "ssh -4"))
	w.ok(`git config core.sshCommand 'ssh -4'`)
	login := *w
	login.Reveal = below(w.Home, ".aws")
	login.exec(t.Context(), Command{Seen: true}, `mkdir ~/.aws; echo x > ~/.aws/config`)
	same(t, other().notes(), "")
	testkit.Contains(t, w.sh(`git config core.sshCommand other`).notes(), "core.sshcommand")
	same(t, testkit.Git(t, w.Root, "config", "core.sshCommand"), "ssh -4")
}

func TestUnlockedFilesFollowOnlyTheProjectsHistory(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{".envrc", ".agent/settings.json", ".agent/old.md"} {
		testkit.Commit(t, w.Checkout, name, "one\n", "Add")
	}
	testkit.Git(t, w.Root, "merge", "-q", "main")
	testkit.Git(t, w.Checkout, "rm", "-q", ".agent/old.md")
	for _, name := range []string{".envrc", ".agent/settings.json", ".agent/new.md"} {
		testkit.Commit(t, w.Checkout, name, "two\n", "Change")
	}
	testkit.Write(t, w.file(".agent/local.json"), "untracked\n")
	w.Switches, w.UnlockGuarded = true, true
	const state = `git status --porcelain; cat .envrc .agent/*`
	const good = "?? .agent/local.json\ntwo\nuntracked\ntwo\ntwo"
	same(t, w.ok(`git rebase -q main; git checkout -q HEAD~3; git checkout -q api; `+state), good)

	w.ok(`git worktree add -q -b own $TMPDIR/own; cd $TMPDIR/own; echo own > .envrc; git commit -qam Own`)
	for _, script := range []string{
		`echo x > .envrc`, `chmod +x .agent/local.json`, `rm .envrc`, `rm .agent/local.json`, `echo x > .agent/extra`,
		`mv .agent $TMPDIR/moved; ln -s $TMPDIR/moved .agent`, `git merge -q own; git reset -q main`,
	} {
		testkit.Contains(t, w.sh(script).notes(), "is protected")
		same(t, w.ok(state), good)
	}
	w.Config.Lock = []string{".envrc"}
	w.refused(`touch .envrc`, `touch .git`, `touch ~/src/app/.envrc`)
}

func TestPruneDropsWhatIsCachedForRemovedWorktreesOnly(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.file(".envrc"), "")
	w.Switches = true
	w.sh(`echo x > ~/.zshrc`)
	end := w.begin(":", ":")
	defer end()
	caches := []string{w.findingsFile(w.Root), filepath.Join(w.Scratch, backupDir, digest(w.Root))}
	later := time.Now().Add(2 * cacheLife)
	testkit.Must(t, Prune(w.Scratch, later))
	if running, _ := os.ReadDir(w.baselines()); !fspath.Exists(caches[0]) || !fspath.Exists(caches[1]) || len(running) != 1 {
		t.Error("it pruned what is in use")
	}
	testkit.Must(t, os.RemoveAll(w.Root))
	testkit.Must(t, Prune(w.Scratch, later))
	if standIns, _ := os.ReadDir(filepath.Join(w.Scratch, standInDir)); fspath.Exists(caches[0]) || fspath.Exists(caches[1]) || len(standIns) > 0 {
		t.Error("caches are left")
	}
	same(t, w.quarantined(w.home(".zshrc")), "x\n")
}
