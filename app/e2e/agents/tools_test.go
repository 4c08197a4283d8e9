package agents

import (
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestOneAnswerCoversAServer(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	app := m.App(120, 35)
	call := func(tool string) string { return m.Payload("PreToolUse", "mcp__tracker__"+tool, struct{}{}) }
	answer := func(tool string, keys ...string) {
		wait := m.Ask(t.Context(), call(tool))
		app.Press("2")
		app.Await("cover this tool")
		for i := 0; i < len(keys); i += 2 {
			app.Answer(keys[i])
			app.Await(keys[i+1])
		}
		testkit.Equal(t, tool, wait().Decision, "allow")
	}
	answer("get_issue", "w", "cover tracker's reads", "s", "Allowed for this session")
	testkit.Equal(t, "another read", m.Hook(call("listProjects")).Decision, "")
	answer("close_issue", "w", "cover all of tracker's tools", "A", "every worker and repository", "r", "every worker in shop", "y", "Allowed always")
	testkit.Equal(t, "another write", m.Hook(call("add_comment")).Decision, "")

	app.Close()
	other := m.In(testkit.Repo(t, m.Root+"/other"))
	testkit.Equal(t, "in another repository", other.Hook(other.Payload("PreToolUse", "mcp__tracker__add_comment", struct{}{})).Decision, "deny")
}
