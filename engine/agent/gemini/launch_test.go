package gemini_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jig/engine/agent"
	"jig/engine/sys/testkit"
	"jig/models"
)

func newLaunch(t *testing.T) agent.Launch {
	root := testkit.Dir(t)
	return agent.Launch{
		Jig: "/bin/jig", Dir: root + "/state", RepoDir: root + "/shared", Home: root + "/home", Worktree: root + "/trees/api", Checkout: root + "/src/shop",
		Env: map[string]string{"JIG_WORKER": "api"},
	}
}

func launch(t *testing.T, l agent.Launch) agent.Start {
	t.Helper()
	start, err := adapter.Launch(t.Context(), l)
	testkit.Must(t, err)
	return start
}

func TestAWorkersHomeLinksTheUsersFilesAndCopiesNone(t *testing.T) {
	l := newLaunch(t)
	theirs := l.Home + "/elsewhere"
	l.Environ = []string{"GEMINI_CLI_HOME=" + theirs}
	files := []string{".gemini/settings.json", ".gemini/oauth_creds.json", ".gemini/extensions/mine/.env", ".gemini/tmp/chat", ".agents/skill"}
	const secret = `{"key":"private"} // theirs`
	for _, file := range files {
		testkit.Write(t, filepath.Join(theirs, file), secret)
	}
	own := launch(t, l).Env["GEMINI_CLI_HOME"]
	// Gemini saves a refreshed login by renaming it over the link.
	refresh := func() {
		testkit.Write(t, own+"/new", "refreshed")
		testkit.Must(t, os.Rename(own+"/new", own+"/.gemini/oauth_creds.json"))
	}
	refresh()
	start := launch(t, l)
	getenv := func(name string) string { return start.Env[name] }
	testkit.Must(t, filepath.WalkDir(l.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(testkit.Read(t, path), "private") {
			t.Errorf("%s is a copy", path)
		}
		return err
	}))
	intact := func(home string) {
		for _, file := range files {
			if got := testkit.Read(t, filepath.Join(home, file)); got != secret {
				t.Errorf("%s in %s holds %q", file, home, got)
			}
		}
	}
	intact(own)
	refresh()
	adapter.CleanUp(getenv)
	intact(own)
	testkit.Must(t, os.RemoveAll(l.Dir))
	intact(theirs)

	paths := adapter.Paths(l.Home, getenv)
	for _, home := range []string{l.Home, theirs, own} {
		if !slices.Contains(paths.Secret, home+"/.gemini/oauth_creds.json") || !slices.Contains(paths.Guarded, home+"/.gemini") {
			t.Errorf("%s is not protected: %+v", home, paths)
		}
	}
}

func TestAWorktreeIsTrustedAsItsRepositoryIs(t *testing.T) {
	for rules, want := range map[string]string{
		`{}`:                                "",
		`{"ROOT/src/sh":"TRUST_FOLDER"}`:    "",
		`{"ROOT/src/other":"TRUST_PARENT"}`: "TRUST_FOLDER",
		`{"ROOT":"TRUST_FOLDER","ROOT/src/shop":"DO_NOT_TRUST"}`: "DO_NOT_TRUST",
	} {
		l := newLaunch(t)
		testkit.Write(t, l.Home+"/.gemini/trustedFolders.json", strings.ReplaceAll(rules, "ROOT", filepath.Dir(l.Home)))
		var got map[string]string
		testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, launch(t, l).Env["GEMINI_CLI_TRUSTED_FOLDERS_PATH"])), &got))
		if got[l.Worktree] != want {
			t.Errorf("%s: got %v", rules, got)
		}
	}
}

func TestAnAnswerInOneWorkerHoldsForTheNextUntilTheUsersOwnSaysOtherwise(t *testing.T) {
	l := newLaunch(t)
	first := launch(t, l)
	if first.Opens != models.InDialog {
		t.Errorf("with no answer, it opens %q", first.Opens)
	}
	testkit.Write(t, first.Env["GEMINI_CLI_TRUSTED_FOLDERS_PATH"], `{"`+l.Worktree+`":"TRUST_PARENT"}`)
	for _, want := range []string{"TRUST_FOLDER", "DO_NOT_TRUST"} {
		l.Dir, l.Worktree = l.Dir+"2", l.Worktree+"2"
		next := launch(t, l)
		var got map[string]string
		testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, next.Env["GEMINI_CLI_TRUSTED_FOLDERS_PATH"])), &got))
		if len(got) > 2 || got[l.Worktree] != want || next.Opens != "" {
			t.Errorf("want %s, got %v, and it opens %q", want, got, next.Opens)
		}
		testkit.Write(t, l.Home+"/.gemini/trustedFolders.json", `{"`+l.Checkout+`":"DO_NOT_TRUST"}`)
	}
}

func TestLaunchRefusesWhatWouldLeaveAWorkerUngoverned(t *testing.T) {
	const settings = ".gemini/settings.json"
	for _, c := range []struct{ file, text, want string }{
		{settings, `{"hooksConfig":{/* off */"enabled":false,"Enabled":true}}`, "hooksConfig.enabled"},
		{settings, `{"hooksConfig":{"enabled":true},"hooksConfig":{"enabled":"${ON:-false}"}}`, "hooksConfig.enabled"},
		{settings, `{"hooksConfig":0}`, "hooksConfig.enabled"},
		{settings, `{"security":{"allowedExtensions":["x"]}}`, "allowedExtensions"},
		{settings, `{"security":{"environmentVariableRedaction":{"blocked":["jig_worker"]}}}`, "JIG_WORKER"},
		{settings, `{"tools":{"sandbox":"docker"}}`, "GEMINI_SANDBOX=false"},
		{settings, `{"a":`, "mend it"},
		{".env", "A=1\nexport JIG_STATE_DIR = /x", "JIG_STATE_DIR"},
		{".gemini/.env", "SHELLOPTS: noexec", "SHELLOPTS"},
		{".env", "GEMINI_API_KEY=x\n# JIG_STATE_DIR=/x", ""},
		{settings, `{"url":"http://a/*","hooksConfig":{"enabled":true,"disabled":["jig"]},"security":{"allowedExtensions":[ ]}}`, ""},
	} {
		l := newLaunch(t)
		testkit.Write(t, filepath.Join(l.Worktree, c.file), c.text)
		if _, err := adapter.Launch(t.Context(), l); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.text, err)
		}
	}
}

func TestInstallKeepsComments(t *testing.T) {
	noEnv := func(string) string { return "" }
	const theirs = `"hooks": {
    "BeforeTool": [
      {
        "hooks": [
          {
            "command": "mine"
          }
        ]
      }
    ]
  }`
	for _, text := range []string{
		"// { mine\n{\n  /* dark */ \"url\": \"http://a\\\"//\" // why\n}\n",
		"{ // nothing yet\n}\n",
		"{\n  \"a\": 1, // one\n  // hooks\n  " + theirs + " // end\n}\n",
		"{\n  \"a\": 1\n}\n",
	} {
		home := testkit.Dir(t)
		file := home + "/.gemini/settings.json"
		testkit.Write(t, file, text)
		for i, jig := range []string{"/old/jig", "/bin/jig", "/bin/jig"} {
			if _, changed, err := adapter.Install(jig, home, noEnv); err != nil || changed != (i < 2) || !adapter.Installed(home, noEnv) {
				t.Fatalf("install %d into %s: %t, %v", i, text, changed, err)
			}
		}
		_, _, err := adapter.Uninstall(home, noEnv)
		if got := testkit.Read(t, file); err != nil || got != text || adapter.Installed(home, noEnv) {
			t.Errorf("%v; got\n%s\nwant\n%s", err, got, text)
		}
	}
	for text, want := range map[string]string{
		`{"hooks":{/* later */}}`:           "must move above",
		`{"hooksConfig":{"enabled":false}}`: "hooksConfig",
		`// nothing`:                        "no object",
	} {
		home := testkit.Dir(t)
		testkit.Write(t, home+"/.gemini/settings.json", text)
		if file, _, err := adapter.Install("/bin/jig", home, noEnv); err == nil || !strings.Contains(err.Error(), want) || testkit.Read(t, file) != text {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAnEnvFileThatIsAPipeIsRefusedUnread(t *testing.T) {
	l := newLaunch(t)
	testkit.Must(t, os.MkdirAll(l.Worktree, 0o700))
	testkit.Must(t, syscall.Mkfifo(filepath.Join(l.Worktree, ".env"), 0o600))
	if _, err := adapter.Launch(t.Context(), l); err == nil || !strings.Contains(err.Error(), "is a pipe") {
		t.Fatalf("got %v", err)
	}
}
