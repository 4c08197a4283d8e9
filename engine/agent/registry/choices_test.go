package registry

import (
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/sys/testkit"
)

func TestFlagsThatWouldTakeAnAgentOutOfJigAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"claude --effort high --verbose":       "",
		"claude --bare":                        "hooks",
		"claude --settings=x.json":             "hooks",
		"claude -dp":                           "terminal",
		"claude --permission-mode acceptEdits": "--plan",
		"claude --verbose --":                  "not a flag",
		"claude mcp":                           "not a flag",
		"codex -c model_reasoning_effort=high": "",
		"codex -cmodel_verbosity=low --search": "",
		"codex --disable hooks":                "hooks",
		"codex --config=features.hooks=false":  "hooks",
		"codex -c features={hooks=false}":      "hooks",
		"codex -chooks.PreToolUse=[]":          "hooks",
		"codex --enable=unified_exec_tty":      "hooks",
		"codex -sread-only":                    "hooks",
		"gemini --screen-reader":               "",
		"gemini -dy":                           "hooks",
		"gemini --approvalMode=yolo":           "hooks",
		"gemini --e=none":                      "hooks",
		"gemini --extensions none":             "hooks",
		"pi -np --thinking high":               "",
		"pi --api-key x":                       "secret",
		"pi -c":                                "jig resume",
	} {
		words := strings.Fields(line)
		a, err := Supported().Find(words[0])
		testkit.Must(t, err)
		err = agent.CheckChoices(t.Context(), a, agent.Choices{Args: words[1:]}, nil)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestOnlyAModelOrModeThatAnAgentCanHavePasses(t *testing.T) {
	check := func(name string, c agent.Choices) error {
		a, _ := Supported().Find(name)
		return agent.CheckChoices(t.Context(), a, c, nil)
	}
	testkit.Must(t, check("claude", agent.Choices{Model: "opus", Plan: true}))
	testkit.Must(t, check("claude", agent.Choices{Model: "claude-opus-9"}))
	testkit.Refused(t, check("claude", agent.Choices{Model: "sonet"}), "sonnet")
	testkit.Refused(t, check("claude", agent.Choices{Model: "--bare"}), "cannot name a model")
	testkit.Refused(t, check("claude", agent.Choices{Model: "opus", Args: []string{"--model=haiku"}}), "twice")
	testkit.Refused(t, check("claude", agent.Choices{Args: []string{"--effort high"}}), "several arguments")
	for _, name := range []string{"codex", "pi"} {
		testkit.Refused(t, check(name, agent.Choices{Plan: true}), "no plan mode")
	}
}
