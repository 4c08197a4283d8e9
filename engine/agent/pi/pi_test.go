package pi

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func noEnv(string) string { return "" }

// launch returns the command, and the settings in the bridge that it names.
func launch(t *testing.T, l agent.Launch) ([]string, bridge) {
	t.Helper()
	l.Dir = t.TempDir()
	start, err := Agent{}.Launch(context.Background(), l)
	testkit.Must(t, err)
	var given bridge
	source := strings.TrimPrefix(testkit.Read(t, start.Argv[2]), header+"const settings = ")
	testkit.Must(t, json.NewDecoder(strings.NewReader(source)).Decode(&given))
	return start.Argv[3:], given
}

func TestLaunchKeepsTextAsText(t *testing.T) {
	l := agent.Launch{Jig: `/a "b"/jig`, Home: t.TempDir(), Prompt: "@.env please", Server: []string{"jig", "mcp"}, Env: map[string]string{"X": "!a$HOME"}}
	args, given := launch(t, l)
	testkit.Equal(t, "arguments", args, []string{"--", `\@.env please`})
	testkit.Equal(t, "jig", given.Jig, l.Jig)
	testkit.Equal(t, "the hook's environment", given.Env, l.Env)
	testkit.Equal(t, "the server", given.Server.Config, serverConfig{"jig", []string{"mcp"}, map[string]string{"X": "$!a$$HOME"}, "direct", 86400})
	l.Session = "abc"
	args, _ = launch(t, l)
	testkit.Equal(t, "arguments to resume", args, []string{"--session-id", "abc"})
}

func TestAWorktreeIsTrustedAsItsCheckoutIs(t *testing.T) {
	for saved, want := range map[string]string{
		`{"/src/shop":true}`:                    "yes",
		`{"/src":true,"/src/shop":null}`:        "yes",
		`{"/":true,"/src/shop":false}`:          "no",
		`{"/src/shop":true,"/wt/api":false}`:    "",
		`{"/src/shopping":true,"/src/sh":true}`: "",
		`{"/src/shop":"true"}`:                  "",
	} {
		dir := t.TempDir()
		testkit.Write(t, filepath.Join(dir, "trust.json"), saved)
		_, given := launch(t, agent.Launch{Checkout: "/src/shop", Worktree: "/wt/api", Environ: []string{"PI_CODING_AGENT_DIR=" + dir}})
		if want == "" {
			testkit.Equal(t, saved, given.Trust, nil)
		} else {
			testkit.Equal(t, saved, given.Trust, &trust{"/wt/api", want})
		}
	}
}

func TestInstallTouchesOnlyItsOwnFile(t *testing.T) {
	home, a := t.TempDir(), Agent{}
	for _, step := range []struct {
		jig     string
		changed bool
	}{{"/jig", true}, {"/jig", false}, {"/moved/jig", true}} {
		_, changed, err := a.Install(step.jig, home, noEnv)
		testkit.Must(t, err)
		testkit.Equal(t, "changed by "+step.jig, changed, step.changed)
	}
	testkit.Equal(t, "installed", a.Installed(home, noEnv), true)
	file, changed, err := a.Uninstall(home, noEnv)
	testkit.Equal(t, "removed", changed && err == nil && !a.Installed(home, noEnv), true)

	testkit.Write(t, file, "// mine")
	_, _, err = a.Install("/jig", home, noEnv)
	testkit.Equal(t, "refused", err != nil, true)
	_, changed, err = a.Uninstall(home, noEnv)
	testkit.Equal(t, "nothing to remove", !changed && err == nil, true)
	testkit.Equal(t, "the user's file", testkit.Read(t, file), "// mine")
}

func TestLoginsAreSecretInBothFolders(t *testing.T) {
	paths := Agent{}.Paths("/h", func(string) string { return "~/work" })
	for _, file := range []string{"/h/work/auth.json", "/h/work/mcp-auth.json", "/h/.pi/agent/auth.json"} {
		testkit.Equal(t, file, slices.Contains(paths.Secret, file), true)
	}
	testkit.Equal(t, "guarded", slices.Contains(paths.Guarded, "/h/work"), true)
}

func TestCheckNamesWhatIsTooOld(t *testing.T) {
	for _, c := range []struct{ pi, node, want string }{
		{"0.74.2", "v22.19.0", "pi is version 0.74.2"},
		{"1.10.0", "v22.9.0", "the one in PATH is v22.9.0"},
		{"1.10.0", "v24.0.1", "<nil>"},
	} {
		dir := t.TempDir()
		testkit.Write(t, filepath.Join(dir, "package.json"), fmt.Sprintf(`{"name":%q,"version":%q}`, npmPackage, c.pi))
		testkit.Must(t, store.WriteProgram(filepath.Join(dir, "dist", "cli.js"), nil))
		testkit.Must(t, store.WriteProgram(filepath.Join(dir, "node"), []byte("#!/bin/sh\necho "+c.node)))
		testkit.Must(t, os.Symlink("dist/cli.js", filepath.Join(dir, "pi")))
		t.Setenv("PATH", dir)
		if got := fmt.Sprint(Agent{}.Check()); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestPlainDisarmsTheEndsOfAMessage(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "a /b !c @d e": "a /b !c @d e", " !rm x": `\!rm x`, "/quit": `\/quit`, `C:\`: `C:\ `, "see @a": "see @a ",
	} {
		testkit.Equal(t, text, Agent{}.Plain(text), want)
		testkit.Equal(t, text+", twice", Agent{}.Plain(want), want)
	}
}

func TestReadTellsTheInputLineFromADialog(t *testing.T) {
	dialog, waiting := agent.Reading{Activity: models.InDialog}, agent.Reading{Activity: models.Waiting}
	typed := agent.Reading{Activity: models.Waiting, Typed: true}
	for text, want := range map[string]agent.Reading{
		"starting":                              {},
		"=|\x1b[7m \x1b[0m|=|~/shop":            waiting,
		" ⠹ Working| → Yes|=||=|~/shop":         waiting,
		"=|/mo|=|→ model|~/shop":                typed,
		"=|jig: a|→ b|escape/ctrl+c|=|~/shop":   typed,
		"──── ↑ 2 more ────||> quoted|=|~/shop": typed,
		"── ⠹ Working ────||=|~/shop":           {Activity: models.Busy},
		"── ⠹ Working ────|more|=|~/shop":       {Activity: models.Busy, Typed: true},
		"=|| Trust project folder?| → Trust|=":  dialog,
		"=|> ||→ Auto-compact|=|~/shop":         dialog,
		"=|| Title|=||=|| enter submit||=":      dialog,
		"=||=|~/shop|" + dialogMark:             dialog,
		" → Yes| escape/ctrl+c cancel||=":       dialog,
	} {
		for _, cols := range []int{60, 200} {
			lines := strings.Split(strings.ReplaceAll(text, "=", "\x1b[2m"+strings.Repeat("─", cols)), "|")
			testkit.Equal(t, text, Agent{}.Read(models.Screen{Lines: lines, Cols: cols}), want)
		}
	}
}
