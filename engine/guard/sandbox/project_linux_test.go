package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

func TestTheCheckoutsSecretsAreHiddenAndNeverCommitted(t *testing.T) {
	w := newWorld(t)
	testkit.Commit(t, w.Checkout, ".gitignore", ".env\n", "Ignore")
	testkit.Write(t, w.file(".env"), planted)
	w.Root = w.Checkout
	for _, path := range []string{w.file(".env"), w.file("web/.env.local"), w.file("tls/my [1].key")} {
		testkit.Write(t, path, planted)
	}
	testkit.Write(t, w.file(".env.example"), "template")
	testkit.Write(t, w.file(".env.test"), "shared")
	testkit.Write(t, w.file("tls/ca.pem"), "-----BEGIN CERTIFICATE-----")
	testkit.Write(t, w.file("web/app.js"), "")
	w.Config.Share = []string{".env.test"}
	testkit.Contains(t, w.sh(`grep -r planted ~; cat .env .env.example .env.test tls/ca.pem`).out, hiddenMark, "template", "shared", "CERTIFICATE")
	w.ok(`git add -A; git commit -qm All; git mv web/app.js app.js; git commit -qm Move`)
	same(t, testkit.Git(t, w.Root, "ls-files"), ".env.example\n.env.test\n.gitignore\nREADME.md\napp.js\ntls/ca.pem")
	w.refused(`mv web node_modules`, `rm .env`, `echo x > .env`)

	w.ok(`git add -f .env; git commit -qm Env`)
	testkit.Write(t, w.file(".env"), planted+" again")
	testkit.Contains(t, w.ok(`cat .env`), hiddenMark)
}

func TestAWorktreesEnvFileIsItsPrograms(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home("src/app/.env"), planted)
	testkit.Write(t, w.file(".env"), "PORT=1\n")
	testkit.Write(t, w.file("web/.env.example"), "A=1\n")
	same(t, w.ok(`echo B=2 >> .env; cat .env ~/src/app/.env; cp web/.env.example web/.env`), "PORT=1\nB=2\n# "+hiddenMark)
	same(t, w.ok(`echo X=1 >> web/.env; cat web/.env; rm web/.env; git add -A; git ls-files`), "A=1\nX=1\nREADME.md\nweb/.env.example")
}

func TestTrackedKeyFilesShowNoChange(t *testing.T) {
	w := newWorld(t)
	testkit.Commit(t, w.Root, "testdata/server.key", "fixture\n", "Key")
	same(t, w.ok(`git status --porcelain; cat testdata/server.key; echo edited > testdata/server.key`), "fixture")
	w.ok(`git commit -qam Edit`)
	same(t, testkit.Git(t, w.Root, "show", "HEAD:testdata/server.key"), "edited")

	// In the user's own checkout, a change to a tracked file is theirs.
	testkit.Commit(t, w.Checkout, ".env", "KEY=\n", "Env")
	testkit.Write(t, w.home("src/app/.env"), "KEY="+planted)
	same(t, w.ok(`cd ~/src/app; git status --porcelain; cat .env`), "KEY=")
}

func TestDeepSecretsAreFoundByTheWholeSearch(t *testing.T) {
	w := newWorld(t)
	w.Root = w.Checkout
	for i := range 60 {
		testkit.Write(t, w.file(fmt.Sprintf("p%d/a/b/main.c", i)), "")
	}
	testkit.Write(t, w.file("p1/a/b/.env"), planted)
	testkit.Contains(t, w.ok(`cat p1/a/b/.env`), hiddenMark)
	testkit.Contains(t, w.ok(`cat p1/a/b/.env`), hiddenMark)

	testkit.Write(t, w.file("p2/a/b/.env"), planted)
	w.remember(t.Context(), w.Root, findings{Version: findingsVersion, Searched: time.Now().Add(-2 * searchEvery)})
	end := w.begin(":", ":")
	testkit.Eventually(t, func() error {
		if files, due := w.quickSearch(t.Context(), w.Root); due || len(files) != 2 {
			return fmt.Errorf("found %v", files)
		}
		return nil
	})
	end()
	w.ok(`cat p1/a/b/.env p2/a/b/.env`)
}

func TestSwitchingPastAGuardedFileIsExplained(t *testing.T) {
	w := newWorld(t)
	testkit.Commit(t, w.Root, ".mcp.json", "{}\n", "One")
	testkit.Commit(t, w.Root, ".mcp.json", "{ }\n", "Two")
	same(t, w.ok(`git status --porcelain`), "")
	note, _ := w.Explain(w.sh(`git checkout -q HEAD~`).out)
	testkit.Contains(t, note, ".mcp.json", "differs between these commits", "not from a script")
}

func (w *world) quarantined(path string) string {
	w.t.Helper()
	found, _ := filepath.Glob(filepath.Join(w.Scratch, quarantineDir, "*", path))
	if len(found) == 0 {
		w.t.Fatalf("%s is not in quarantine", path)
	}
	return testkit.Read(w.t, found[0])
}

func TestNewProtectedFilesAreQuarantined(t *testing.T) {
	w := newWorld(t)
	r := w.sh(`echo a > ~/.zshrc; mkdir -p .agent ~/.config/environment.d elsewhere ~/.s3cfg; echo b > .agent/settings.json
		echo c > ~/.config/environment.d/x.conf; echo d > .envrc; git add .envrc; git commit -qm Own
		echo e > elsewhere/tasks.json; ln -s elsewhere .vscode; echo f > ~/jig.toml`)
	testkit.Contains(t, r.notes(), ".zshrc", w.Scratch)
	for path, text := range map[string]string{
		w.home(".zshrc"): "a\n", w.file(".agent/settings.json"): "b\n", w.home(".config/environment.d/x.conf"): "c\n",
		w.file(".envrc"): "d\n", w.home("jig.toml"): "f\n",
	} {
		if same(t, w.quarantined(path), text); fspath.Exists(path) {
			t.Errorf("%s is still there", path)
		}
	}
	if fspath.Exists(w.file(".vscode")) || !fspath.Exists(w.file("elsewhere/tasks.json")) || !fspath.Exists(w.home(".bashrc")) || !fspath.Exists(w.home(".s3cfg")) {
		t.Error("the sweep took the wrong things")
	}
	testkit.Write(t, w.home(".zshrc"), "the user's\n")
	same(t, w.ok(`cat ~/.zshrc; ls `+filepath.Join(w.Scratch, quarantineDir)), "the user's")
}

func TestWhatGitChecksOutIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	upstream := w.home("upstream")
	testkit.Commit(t, w.Checkout, ".agent/settings.json", "{}\n", "Settings")
	testkit.Git(t, w.Home, "clone", "-q", w.Checkout, upstream)
	testkit.Commit(t, upstream, ".envrc", "use go\n", "Direnv")
	testkit.Git(t, w.Root, "remote", "add", "origin", upstream)
	r := w.sh(`git pull -q --ff-only origin main; echo x > .agent/extra.json`)
	if len(r.Notes) != 1 || !fspath.Exists(w.file(".agent/settings.json")) || !fspath.Exists(w.file(".envrc")) {
		t.Errorf("%+v", r)
	}
	same(t, w.quarantined(w.file(".agent/extra.json")), "x\n")
}

func TestProtectedLinksArePutBack(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home("dotfiles/zshrc"), "mine\n")
	testkit.Write(t, w.home("dotfiles/aws/credentials"), planted)
	testkit.Must(t, os.Symlink("dotfiles/zshrc", w.home(".zshrc")))
	testkit.Must(t, os.Symlink("dotfiles/aws", w.home(".aws")))
	end := w.begin(`rm ~/.aws ~/.zshrc; echo other > ~/.zshrc`, ":")
	testkit.Contains(t, w.sh(`cat ~/dotfiles/aws/*`).notes(), ".aws", "put back")
	end()
	same(t, testkit.Read(t, w.home(".zshrc")), "mine\n")
	same(t, w.quarantined(w.home(".zshrc")), "other\n")
}

func TestNewGitKeysThatRunProgramsAreStripped(t *testing.T) {
	w := newWorld(t)
	testkit.Git(t, w.Root, "config", "core.editor", "vi")
	testkit.Git(t, w.Root, "config", "credential.helper", "cache")
	r := w.sh(`git config core.editor other; git config core.fsmonitor "touch $HOME/ran"; git config --add credential.helper other
		git config url.https://u:hunter2@example.com/.insteadOf x; git config user.name Kept; git config filter.lfs.clean 'git-lfs clean -- %f'
		git config extensions.worktreeConfig true; git config --worktree alias.st '!true'; echo x > .envrc`)
	testkit.Contains(t, r.notes(), "core.editor", "core.fsmonitor", "credential.helper", "url.*.insteadof", "alias.st")
	same(t, testkit.Git(t, w.Root, "config", "--get-regexp", `editor|fsmonitor|helper|url|alias|user|lfs`),
		"core.editor vi\nuser.name Kept\nfilter.lfs.clean git-lfs clean -- %f\ncredential.helper cache")
	if testkit.Contains(t, w.quarantined(filepath.Join(w.GitDir, "config")), "fsmonitor"); fspath.Exists(w.home("ran")) {
		t.Error("the sweep ran the repository's program")
	}
}

func TestABrokenOrRedirectedGitConfigIsPutBack(t *testing.T) {
	w := newWorld(t)
	path := filepath.Join(w.GitDir, "config")
	before := testkit.Read(t, path)
	for _, script := range []string{
		`echo '[broken' >> config`, `ln -sf ~/.netrc config`, `rm config; mkfifo config`,
		`echo "$TMPDIR" > commondir`, `echo "$TMPDIR" > worktrees/api/commondir`,
	} {
		testkit.Contains(t, w.sh("cd "+w.GitDir+"; "+script).notes(), "undone")
		same(t, testkit.Read(t, path), before)
		same(t, testkit.Git(t, w.Root, "rev-parse", "--git-common-dir"), w.GitDir)
	}
}

func TestSettleSeesKeysWhileTheCommandRuns(t *testing.T) {
	w := newWorld(t)
	testkit.Git(t, w.Root, "config", "core.sshCommand", "ssh -4")
	end := w.begin(`git config core.sshCommand other`, `git config core.sshCommand`)
	if first, second := w.SweepRepository(t.Context()), w.SweepRepository(t.Context()); len(first) != 1 || len(second) != 0 {
		t.Errorf("notes are %q, then %q", first, second)
	}
	same(t, end().out, "ssh -4")
}

func TestWhatAnotherProgramMakesMeanwhileStays(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.Temp+"/bin/aws", "")
	w.env = append(w.env, "PATH="+w.Temp+"/bin:"+os.Getenv("PATH"))
	end := w.begin(":", `cat ~/.aws/credentials; echo x > ~/.local/share/applications/own.desktop`)
	w.ok(":") // whose end must not uncover them
	made := []string{w.home(".local/share/applications/agent.desktop"), w.home(".aws/credentials")}
	for _, path := range made {
		testkit.Write(t, path, planted)
	}
	r := end()
	testkit.Contains(t, r.out, "No such file", "Read-only")
	same(t, r.notes(), "")
	for _, path := range made {
		same(t, testkit.Read(t, path), planted)
	}
}

func TestWritingAGuardedFileSucceedsOnlyIfNothingChanges(t *testing.T) {
	w := newWorld(t)
	testkit.Commit(t, w.Root, ".envrc", "use go\n", "Direnv")
	testkit.Commit(t, w.Root, ".agent/settings.json", "{}\n", "Settings")
	hook := filepath.Join(w.GitDir, "hooks", "pre-commit")
	testkit.Write(t, hook, "exit 0\n")
	same(t, w.ok(`for f in $(git ls-files) `+hook+`; do cp $f $TMPDIR/was; cat $TMPDIR/was > $f; done; git status --porcelain`), "")
	for _, name := range []string{".envrc", ".agent/settings.json", ".agent/new"} {
		r := w.sh(`echo planted >> ` + name)
		if testkit.Contains(t, r.notes(), "was not kept"); r.Code == 0 {
			t.Errorf("changing %s succeeded", name)
		}
	}
	testkit.Contains(t, w.sh(`echo planted > `+hook).notes(), "was not kept")
	same(t, w.ok(`git status --porcelain; cat `+hook), "exit 0")
	same(t, testkit.Git(t, w.Root, "status", "--porcelain")+testkit.Read(t, hook), "exit 0\n")
}

func TestACommandThatCannotWriteIsBlamedForNothing(t *testing.T) {
	w := newWorld(t)
	w.ReadOnly = true
	end := w.begin(":", `echo x > ~/.profile.d; echo x > a; git config core.pager x; echo fine > $TMPDIR/a; cat $TMPDIR/a`)
	testkit.Write(t, w.home(".zshrc"), "mine\n")
	testkit.Write(t, w.file(".agent/settings.json"), "mine\n")
	testkit.Git(t, w.Checkout, "config", "alias.st", "!git status")
	r := end()
	if same(t, r.notes(), ""); strings.Count(r.out, "Read-only") != 3 || !strings.HasSuffix(r.out, "fine") {
		t.Errorf("it printed:\n%s", r.out)
	}
	same(t, w.ok(`cat ~/.zshrc .agent/settings.json; git config alias.st`), "mine\nmine\n!git status")
}

func TestAFirstLoginIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.Secret = append(w.Secret, w.home(".npmrc"))
	end := w.begin(blind, ":")
	testkit.Write(t, w.home(".pgpass"), planted)
	testkit.Write(t, w.home(".npmrc"), "//r.test/:_authToken="+planted+"\n")
	same(t, end().notes(), "")
	testkit.Must(t, os.Remove(w.home(".npmrc")))
	testkit.Contains(t, w.sh(`echo script-shell=./mine > ~/.npmrc`).notes(), ".npmrc")
}

func TestOpeningOneFolderOpensNothingBesideIt(t *testing.T) {
	w := newWorld(t)
	end := w.begin(":", "echo planted > .agent/settings.json")
	testkit.Must(t, w.Opening(w.file(".agent/plans")))
	testkit.Write(t, w.file(".agent/plans/a.md"), "a plan")
	end()
	same(t, w.quarantined(w.file(".agent/settings.json")), "planted\n")
	same(t, testkit.Read(t, w.file(".agent/plans/a.md")), "a plan")
}
