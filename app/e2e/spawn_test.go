package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

// awaitRequest waits for a request to the model, after the first few, that holds all the texts.
func awaitRequest(t *testing.T, model *scripted.Model, after int, texts ...string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		for _, body := range model.Requests()[after:] {
			if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(body, text) }) {
				return nil
			}
		}
		return fmt.Errorf("none of %d requests holds %q", len(model.Requests())-after, texts)
	})
}

func TestAnAgentStartsWithTheModelAndFlagsThatWereChosen(t *testing.T) {
	for _, c := range []struct {
		driver
		flags, sent []string
	}{
		{claudeDriver(), []string{"--model=claude-opus-1-chosen", "--plan", "--agent-arg=--append-system-prompt=Be-terse"}, []string{`"claude-opus-1-chosen"`, "Be-terse", "Call ExitPlanMode"}},
		{codexDriver(), []string{"--model=gpt-1-chosen", "--agent-arg=-c", "--agent-arg=developer_instructions=Be-terse"}, []string{`"gpt-1-chosen"`, "Be-terse"}},
		{piDriver(), []string{"--model=scripted/chosen", "--agent-arg=--append-system-prompt=Be-terse"}, []string{`"chosen"`, "Be-terse"}},
		{geminiDriver(), []string{"--model=gemini-1-chosen", "--agent-arg=--include-directories=/usr/sbin"}, []string{"/usr/sbin"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			model := c.start(t, m, scripted.Say("Hello."))
			m.Refuses(1, "has no model", "spawn", "api", "--agent", c.name, "--model", "nonsense")
			m.Jig(append([]string{"spawn", "api", "--agent", c.name, "--prompt", "Say hello"}, c.flags...)...)
			awaitRequest(t, model, 0, c.sent...)
		})
	}
}
