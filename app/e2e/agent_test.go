package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/testkit"
)

// offline is set when the tests run with no network but loopback.
var offline bool

const madeUpKey = "made-up-key-00000000"

// withClaude installs the real Claude Code, past its first-run dialogs, with a
// model that follows the script.
func withClaude(t *testing.T, m *rig.Machine, script ...scripted.Step) *scripted.Model {
	t.Helper()
	if !offline {
		testkit.Skip(t, "real agents run only in a network namespace: this needs Linux with unprivileged user namespaces")
	}
	m.Link(testkit.Need(t, "claude", "npm install -g @anthropic-ai/claude-code"))
	model := scripted.Start(script...)
	t.Cleanup(model.Close)
	m.Setenv("ANTHROPIC_BASE_URL", model.URL)
	m.Setenv("ANTHROPIC_API_KEY", madeUpKey)
	m.Setenv("SHELL", m.Bin("bash"))
	for _, name := range strings.Fields("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_AUTOUPDATER DISABLE_TELEMETRY") {
		m.Setenv(name, "1")
	}
	trustInClaude(t, m, m.Repo)
	return model
}

func trustInClaude(t *testing.T, m *rig.Machine, repo string) {
	testkit.Write(t, filepath.Join(m.Home, ".claude.json"), fmt.Sprintf(
		`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`, madeUpKey, repo))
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
