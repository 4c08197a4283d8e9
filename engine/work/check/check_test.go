package check_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/enginetest"
	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
	"jig/engine/work/check"
	"jig/models"
)

func TestAResultBelongsToItsTree(t *testing.T) {
	s := open(t, "cat answer; grep -q yes answer")
	bad, good := s.commit("answer", "no\n"), s.commit("answer", "yes\n")
	if res := s.check(bad); res.Passed || res.Cached || res.Why != "exited with 1" || res.Tail != "no\n" {
		t.Errorf("got %+v", res)
	}
	if s.passes(good).Cached || !s.passes(s.commit()).Cached || !s.check(bad).Cached {
		t.Error("each tree should be checked once, whatever its commit")
	}
	s.configure("true", "")
	if s.passes(bad).Cached {
		t.Error("another command's result was reused")
	}
}

func TestGitAndItsHooksWorkInTheScratchFolderAndChangeNothingElse(t *testing.T) {
	s := open(t, "")
	hook := filepath.Join(s.repo.GitDir, "hooks/pre-commit")
	job := s.commit("a", "a\n")
	testkit.Git(t, s.repo.Checkout, "tag", "v1")
	testkit.Write(t, hook, "#!/bin/sh\necho hooked in $(git describe --tags)\n")
	testkit.Must(t, os.Chmod(hook, 0o755))
	before := testkit.Git(t, s.repo.Checkout, "for-each-ref") + testkit.Git(t, s.repo.Checkout, "worktree", "list")
	tail, err := s.Checks.Confined(t.Context(), job, func(run check.Run) error {
		code, err := run([]string{"sh", "-ec", `test -z "$(git status --porcelain)"; git fsck; git switch -qc other; git commit --allow-empty -qm x`})
		if code != 0 {
			t.Errorf("exit code %d", code)
		}
		return err
	})
	testkit.Must(t, err)
	testkit.Contains(t, tail, "hooked in v1-1-g")
	if after := testkit.Git(t, s.repo.Checkout, "for-each-ref") + testkit.Git(t, s.repo.Checkout, "worktree", "list"); after != before {
		t.Errorf("the repository has changed:\n%s", after)
	}
}

func TestAWorkersUncommittedFilesAreCheckedAndLeftAlone(t *testing.T) {
	s := open(t, `git status --short; git log -1 --format=%s HEAD^; cat "$PWD/new"; echo spoilt > new; ls "$PWD/missing"`)
	s.commit()
	file := filepath.Join(s.w.Worktree, "new")
	testkit.Write(t, file, "draft\n")
	report, err := s.Checks.Run(t.Context(), s.w.ID, false, nil)
	testkit.Must(t, err)
	if !strings.HasPrefix(report.Output, "work\ndraft\n") || strings.Contains(report.Output, "_checks") || report.Stale || testkit.Read(t, file) != "draft\n" {
		t.Errorf("got %+v", report)
	}
	if last, err := s.Checks.Last(s.w.ID); err != nil || last != report || last.State != models.CheckFailed {
		t.Errorf("the last check is %+v, %v", last, err)
	}
}

func TestNothingThatACheckLeavesReachesTheNext(t *testing.T) {
	s := open(t, "sh test.sh")
	first := s.passes(s.commit(".gitignore", "out\n", "src/a", "one\n", "src/b", "b\n", "lib/c", "c\n", "test.sh", `set -e; pwd; ls -i src/b
		mkdir out src/.git; touch out/built src/.git/x loose; chmod 500 out
		cp -p src/a time; echo two > src/a; touch -r time src/a; git update-index --assume-unchanged src/a
		git config alias.x y; git tag left; rm -r lib; ln -s src lib; chmod 0 src`))
	if root, _, _ := strings.Cut(first.Tail, "\n"); fspath.Exists(root+"/out") || !fspath.Exists(root+"/src/b") {
		t.Errorf("%s should keep the tree's files, and no others", root)
	}
	second := s.passes(s.commit("test.sh", `set -e; pwd; ls -i src/b; test "$(cat src/a lib/c | xargs)" = "one c"; test ! -L lib
		test -z "$(ls -d out loose time src/.git 2>/dev/null; git config alias.x; git tag; git status --short)"`))
	testkit.Equal(t, "the folder and an unchanged file", second.Tail, first.Tail)
}

func TestAChangeOfAttributesRewritesUnchangedFiles(t *testing.T) {
	s := open(t, "wc -c < a")
	s.passes(s.commit("a", "x\n"))
	testkit.Equal(t, "its size", strings.TrimSpace(s.passes(s.commit(".gitattributes", "a text eol=crlf\n")).Tail), "3")
}

func TestACheckIsConfinedAsAWorkerIs(t *testing.T) {
	s := open(t, "sh test.sh")
	t.Setenv("DEPLOY_TOKEN", "made-up-0123456789")
	testkit.Write(t, filepath.Join(s.Dirs.Home, ".aws/credentials"), "hidden")
	testkit.Write(t, filepath.Join(s.repo.Checkout, ".env"), "A=hidden")
	other := enginetest.AddWorker(t, s.Engine, "other")
	script := `test -z "$DEPLOY_TOKEN$JIG_WORKER_ID" || exit 1; test "$JIG_PORT" -ge 32000 || exit 2
		cat ~/.aws/credentials ` + s.repo.Checkout + "/.env | grep -x '.*hidden' && exit 3\n"
	for _, dir := range []string{s.w.Worktree, other.Worktree, s.repo.Checkout, s.repo.GitDir, s.repo.GitDir + "/refs/heads", s.repo.GitDir + "/objects", s.Dirs.State, "../.."} {
		script += "touch " + dir + "/made && exit 4\n"
	}
	s.passes(s.commit("test.sh", script+"touch made"))
}

func TestItsOutputIsBoundedPlainAndRedacted(t *testing.T) {
	const token = "ghp_" + "Zx81kQp0aLm39Rt7VbN2cY5wHs6DfG4jUe1o"
	s := open(t, `cat; seq 300000; printf '\033]0;title\007\033[31mred\033[0m\r\n\033]open\n\377 50%%\r100%%\n'; cat token`)
	job := s.commit("token", token+"\n")
	var live strings.Builder
	job.Output = &live
	tail := s.passes(job).Tail
	testkit.Contains(t, tail, "\n300000\nred\n\n\uFFFD 50%\n100%\n")
	if len(tail) > 64<<10 || !strings.HasPrefix(live.String(), "1\n2\n") || strings.Contains(tail+live.String(), token) || strings.ContainsAny(live.String(), "\x1b\a\r") {
		t.Errorf("%d bytes were kept, which end in %q", len(tail), tail[len(tail)-100:])
	}
}

func TestAFailureIsReusedUntilSomethingMayHaveMendedIt(t *testing.T) {
	s := open(t, "cat node_modules/left-pad")
	job, other := s.commit(".gitignore", "node_modules\n", "package.json", "{}"), s.commit("other", "")
	if s.check(job).Cached || !s.check(job).Cached {
		t.Error("a failure should be kept")
	}
	other.Again = true
	s.check(other)
	if s.check(other).Cached || s.check(job).Cached {
		t.Error("checking again should put every failure in doubt")
	}
	testkit.Write(t, filepath.Join(s.w.Worktree, "node_modules/left-pad"), "")
	s.passes(job)
}

func TestAResultOfTheFirstVersionIsRead(t *testing.T) {
	results := check.Results("testdata/v1")
	res, found := results.Of("4b825dc642cb6eb9a060e54bf8d69288fbee4904")
	testkit.Equal(t, "the result", res, check.Result{Code: 2, Why: "exited with 2", Tail: "FAIL\n", Took: 1500 * time.Millisecond})
	testkit.Equal(t, "found", found, true)
}

func TestTheCommandComesFromTheMainCheckoutAndNeedsTrust(t *testing.T) {
	s := open(t, "")
	job := s.commit("jig.toml", "land.check = 'true'\n")
	if line, err := s.Checks.Command(s.repo); line != "" || err != nil {
		t.Errorf("a worker's file gave %q, %v", line, err)
	}
	file := filepath.Join(s.repo.Checkout, "jig.toml")
	for _, broken := range []string{"[land\ncheck = 'x'", "land.check = 3", "[land]\ncheck = 'x'\nstrategy = 'y'", "[lnad]\ncheck = 'x'", "land.chek = 'x'", "[worktree]\ncheck = 'x'"} {
		testkit.Write(t, file, broken)
		_, err := s.Checks.Command(s.repo)
		testkit.Refused(t, err, "jig.toml")
	}
	testkit.Write(t, file, "land.check = 'echo ours'\n")
	_, err := s.Checks.Tree(t.Context(), job)
	untrusted, waits := errors.AsType[*models.UntrustedError](err)
	if !waits {
		t.Fatalf("got %v", err)
	}
	testkit.Must(t, s.Repos.Trust(s.repo, untrusted.Programs))
	testkit.Equal(t, "the output", s.passes(job).Tail, "ours\n")
}

func TestASuggestionIsSavedForThePersonAlone(t *testing.T) {
	s := open(t, "")
	testkit.Commit(t, s.repo.Checkout, "go.mod", "module shop\n", "a module")
	testkit.Write(t, filepath.Join(s.repo.Checkout, "jig.local.toml"), "[land] # mine\nstrategy = 'merge'\n")
	_, err := s.Checks.Run(t.Context(), s.w.ID, false, nil)
	testkit.Refused(t, err, "[land]\ncheck = \"go test ./...\"")
	testkit.Must(t, s.Checks.Save(t.Context(), s.repo, "go test ./..."))
	if line, err := s.Checks.Command(s.repo); line != "go test ./..." || err != nil || s.Settings.Of(s.repo.Checkout).Land.Strategy != "merge" {
		t.Errorf("got %q, %v", line, err)
	}
	testkit.Equal(t, "git's status", strings.TrimSpace(testkit.Git(t, s.repo.Checkout, "status", "--short")), "")
}

func TestSuggestions(t *testing.T) {
	const scripts = `{"scripts": {"test": "vitest"}}`
	for want, files := range map[string]map[string]string{
		"":                           {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\""}}`, "Makefile": "test := 1\nlatest:\n"},
		"make test":                  {"Makefile": "all:\nlint test: all\n", "go.mod": ""},
		"npm test":                   {"package.json": scripts},
		"pnpm test":                  {"package.json": scripts, "pnpm-lock.yaml": ""},
		"yarn test":                  {"package.json": `{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}`},
		"bun run test":               {"package.json": scripts, "bun.lock": ""},
		"cargo test --workspace":     {"Cargo.toml": "[workspace]\n"},
		"uv run python -m pytest":    {"pyproject.toml": "", "uv.lock": ""},
		".venv/bin/python -m pytest": {"pyproject.toml": "", ".venv/pyvenv.cfg": ""},
	} {
		dir := t.TempDir()
		for name, text := range files {
			testkit.Write(t, filepath.Join(dir, name), text)
		}
		got, _ := check.Suggest(dir)
		testkit.Equal(t, "the suggestion", got, want)
	}
}

func TestAFailureNamesACharacterThatCannotBeSeen(t *testing.T) {
	s := open(t, "ls\u00a0-a")
	job := s.commit()
	testkit.Contains(t, s.check(job).Tail, `land.check has a no-break space (U+00A0) after "ls"`)
	s.configure("true", "worktree.on_create = '\u200btrue'\n")
	testkit.Contains(t, s.check(job).Tail, "worktree.on_create has an invisible character (U+200B) at its start")
	s.configure("test -n '\u00a0'", "")
	testkit.Equal(t, "the output where one is meant", s.passes(job).Tail, "")
}

func TestARowsResultIsStaleUnderAnotherCheck(t *testing.T) {
	s := open(t, "true")
	state := func() models.CheckState {
		all, err := s.Workers.List(t.Context(), true)
		testkit.Must(t, err)
		s.Reviews.SettleChecks(t.Context(), all)
		return all[0].CheckState()
	}
	for _, line := range []string{"true", "true again"} {
		s.configure(line, "")
		_, err := s.Checks.Run(t.Context(), s.w.ID, false, nil)
		testkit.Must(t, err)
		testkit.Equal(t, "the row", state(), models.CheckPassed)
		s.configure("false", "")
		testkit.Equal(t, "the row under another check", state(), models.CheckStale)
	}
}
