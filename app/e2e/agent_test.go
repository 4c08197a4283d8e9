package e2e

import (
	"fmt"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

const madeUpKey = "made-up-key-00000000"

// driver knows how to set one real agent up, and how its tools are called.
type driver struct {
	name string
	// install puts the agent in the machine's PATH, past its first-run dialogs,
	// talking to the model at url.
	install func(t *testing.T, m *rig.Machine, url string)
	// addServer names an MCP server in the user's own settings, after install.
	addServer func(t *testing.T, m *rig.Machine, server string, argv ...string)
	// headless is the command of a session that jig does not start.
	headless func(prompt string) []string

	bash  func(command string) scripted.Step
	read  func(path string) scripted.Step
	write func(path, content string) scripted.Step
	mcp   func(server, tool string, input any) scripted.Step
}

// start installs the agent, with a model that follows the script.
func (d driver) start(t *testing.T, m *rig.Machine, script ...scripted.Step) *scripted.Model {
	t.Helper()
	if !testkit.Granted(testkit.Offline) {
		testkit.Skip(t, "real agents run only in a network namespace: this needs Linux with unprivileged user namespaces")
	}
	model := scripted.Start(script...)
	t.Cleanup(model.Close)
	m.Setenv("SHELL", m.Bin("bash"))
	d.install(t, m, model.URL)
	return model
}

// awaitTold waits until the model's conversation holds text.
func awaitTold(t *testing.T, model *scripted.Model, text string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if model.Knows(text) {
			return nil
		}
		all := strings.Join(model.Heard(), "\n")
		return fmt.Errorf("the model was not told %q; it last heard …%s", text, all[max(0, len(all)-1500):])
	})
}

func commit(file, subject string) scripted.Step {
	return scripted.Bash(fmt.Sprintf("echo %s > %[1]s && git add %[1]s && git commit -qm '%s'", file, subject))
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
}
