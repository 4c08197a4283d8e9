package hook_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"jig/engine"
	"jig/engine/agent/claude"
	"jig/engine/guard/hook"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

const push = `{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/src","tool_name":"Bash","tool_input":{"command":"git push"}}`

// newHook returns the hook of an agent that jig did not start, in a home of its own.
func newHook(t *testing.T) hook.Hook {
	root := testkit.Dir(t)
	testkit.Program(t, root+"/bin/claude", "#!/bin/sh\necho 9.0.1 '(Claude Code)'\n")
	t.Setenv("PATH", root+"/bin:/usr/bin:/bin")
	dirs := store.Dirs{Home: root, Config: root + "/config", Data: root + "/data", State: root + "/state"}
	h := engine.New(dirs, root, nil).Calls.HookFor(claude.Agent{})
	h.Getenv = func(string) string { return "" }
	return h
}

func denies(t *testing.T, h hook.Hook, in io.Reader, why string) {
	t.Helper()
	var out strings.Builder
	_ = h.Run(t.Context(), in, &out)
	if !strings.Contains(out.String(), `"permissionDecision":"deny"`) || !strings.Contains(out.String(), why) {
		t.Errorf("want a denial that says %q, got %q", why, out.String())
	}
}

func TestAPanicBlocksTheCall(t *testing.T) {
	h := newHook(t)
	h.Getenv = func(string) string { panic("boom") }
	denies(t, h, strings.NewReader(push), "jig could not decide: internal failure: boom")
	if h.Run(t.Context(), strings.NewReader(push), io.Discard) == nil {
		t.Error("the caller was not told to exit with a failure")
	}
}

func TestAHookThatHangsBlocksTheCallInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		never, writer := io.Pipe()
		defer writer.Close()
		denies(t, newHook(t), never, "no decision after 20s")
	})
}

func TestOnlyAnAnswerThatAllowsLetsTheCallRun(t *testing.T) {
	for _, c := range []struct {
		choice models.Choice
		err    error
		why    string
	}{
		{"perhaps", nil, "declined"},
		{models.AllowOnce, errors.New("it snapped"), "could not decide: it snapped"},
	} {
		h := newHook(t)
		h.Ask = func(context.Context, models.Request, models.Call) (models.Answer, error) {
			return models.Answer{Choice: c.choice}, c.err
		}
		denies(t, h, strings.NewReader(push), c.why)
	}
}
