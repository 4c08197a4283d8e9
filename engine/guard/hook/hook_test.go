package hook_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"jig/config"
	"jig/engine/agent/claude"
	"jig/engine/guard/gate"
	"jig/engine/guard/hook"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

const push = `{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/src","tool_name":"Bash","tool_input":{"command":"git push"}}`

func newHook(t *testing.T) hook.Hook {
	dir := t.TempDir()
	return hook.Hook{
		Agent: claude.Agent{}, Dirs: store.Dirs{State: t.TempDir()}, Getenv: none, Git: git.New(proc.Run, nil),
		Policy: func(hook.Place) (config.Config, *gate.Policy) { return policyIn(dir) },
	}
}

func none(string) string { return "" }

func policyIn(dir string) (config.Config, *gate.Policy) {
	cfg := config.Load(config.Sources{UserDir: dir})
	notLink := func(string) (string, error) { return "", errors.New("no link") }
	return cfg, gate.New(cfg, gate.Machine{Home: "/home/dev", Temp: "/tmp", Getenv: none, Readlink: notLink})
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
	h.Policy = func(hook.Place) (config.Config, *gate.Policy) { panic("boom") }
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
