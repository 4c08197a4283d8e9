package rig

import (
	"fmt"
	"strings"
	"testing"

	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

const madeUpKey = "made-up-key-00000000"

// Driver knows how to set one real agent up, and how its tools are called.
type Driver struct {
	Agent string
	// Install puts the agent in the machine's PATH, past its first-run dialogs,
	// talking to the model at url.
	Install func(t testing.TB, m *Machine, url string)
	// AddServer names an MCP server in the user's own settings, after install.
	AddServer func(t testing.TB, m *Machine, server string, argv ...string)
	// Headless is the command of a session that jig does not start.
	Headless func(prompt string) []string

	Bash  func(command string) scripted.Step
	Read  func(path string) scripted.Step
	Write func(path, content string) scripted.Step
	MCP   func(server, tool string, input any) scripted.Step
}

// Start installs the agent, with a model that follows the script.
func (d Driver) Start(t testing.TB, m *Machine, script ...scripted.Step) *scripted.Model {
	t.Helper()
	if !testkit.Granted(testkit.Offline) {
		testkit.Skip(t, "real agents run only in a network namespace: this needs Linux with unprivileged user namespaces")
	}
	model := scripted.Start(script...)
	t.Cleanup(model.Close)
	m.Setenv("SHELL", m.Bin("bash"))
	d.Install(t, m, model.URL)
	return model
}

// AwaitTold waits until the model's conversation holds text.
func AwaitTold(t testing.TB, model *scripted.Model, text string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if model.Knows(text) {
			return nil
		}
		all := strings.Join(model.Heard(), "\n")
		return fmt.Errorf("the model was not told %q; it last heard …%s", text, all[max(0, len(all)-1500):])
	})
}

// Commit is a step that commits a new file.
func Commit(file, subject string) scripted.Step {
	return scripted.Bash(fmt.Sprintf("echo %s > %[1]s && git add %[1]s && git commit -qm '%s'", file, subject))
}

// Ticket is a call of jig's ticket tool.
func (d Driver) Ticket(input map[string]any) scripted.Step { return d.MCP("jig", "ticket", input) }
