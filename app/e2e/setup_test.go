package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestSetupShowsItsPlanBacksUpAndWrites(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Setenv("LINEAR", "made-up-value")
	const mine = "# mine\n[issues]\nteam = 'ENG' # ours\n"
	m.Configure(mine)
	window := m.Open(80, 60, "jig", "setup")
	for _, step := range [][2]string{{"where is its API key?", "made-up-value"}, {"is not a reference", "env:LINEAR"}, {"Found.", ""}, {"Govern those too?", "y"}} {
		window.Await(step[0])
		window.Type(step[1] + "\r")
	}
	window.Await(`issues.linear_key = "env:LINEAR"`, `secrets.backends = ["pass", "env"]`, "~/.claude/settings.json", "Write this?")
	file := filepath.Join(m.Home, ".config", "jig", "config.toml")
	testkit.Equal(t, "the config before the yes", testkit.Read(t, file), mine)
	window.Type("y\r")
	window.Await("[exit 0]")

	testkit.Equal(t, "the config", testkit.Read(t, file), mine+"linear_key = \"env:LINEAR\"\n\n[secrets]\nbackends = [\"pass\", \"env\"]\n")
	backups, _ := filepath.Glob(file + ".*.bak")
	testkit.Equal(t, "the backup", testkit.Read(t, strings.Join(backups, " ")), mine)
	testkit.Contains(t, testkit.Read(t, filepath.Join(m.Home, ".claude", "settings.json")), "hook claude")

	again := m.Run("\n\n", "setup")
	testkit.Contains(t, again.Text(), "[env:LINEAR]", "There is nothing to change")
	testkit.Equal(t, "the exit code", again.Code, 0)
}

func TestACancelledSetupChangesNothing(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	before := fileTree(t, m.Home)
	for _, answers := range []string{"", "pass:a\n", "pass:a\n\ny\n", "pass:a\n\ny\nn\n", strings.Repeat("x", 1<<20)} {
		res := m.Run(answers, "setup")
		testkit.Equal(t, "the exit code", res.Code, 130)
		testkit.Contains(t, string(res.Stderr), "nothing was changed")
	}
	for _, key := range []string{"C-c", "C-d"} {
		// The trap keeps the shell that reports the exit code.
		window := m.Open(80, 40, "sh", "-c", `exec bash -c 'set -m; trap : INT; jig setup; echo "[code $?]"'`)
		window.Await("where is its API key?")
		window.Type("pass:a\r")
		window.Await("where is its address?")
		window.Press(key)
		window.Await("nothing was changed", "[code 130]")
	}
	testkit.Equal(t, "home", fileTree(t, m.Home), before)
}

func TestAWorkerCannotRunSetup(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	out := filepath.Join(m.Root, "out")
	m.Jig("spawn", "api", "--", "sh", "-c", `printf 'pass:a\n\nn\ny\n' | jig setup >"$0" 2>&1`, out)
	m.AwaitFile(out, "cannot stand in for a person")
	if _, err := os.Stat(filepath.Join(m.Home, ".config", "jig", "config.toml")); err == nil {
		t.Error("a worker wrote the config")
	}
}

func TestAConfigCanNameThePrintedSchema(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	var schema struct{ Properties map[string]json.RawMessage }
	testkit.Must(t, json.Unmarshal([]byte(m.Jig("schema")), &schema))
	testkit.Contains(t, string(schema.Properties["records"]), "retention_days", "retentionDays", "3650")
	testkit.Write(t, filepath.Join(m.Home, ".config", "jig", "jig.json"), `{"$schema": "schema.json"}`)
	testkit.Contains(t, m.Jig("doctor"), "every section is valid")
}
