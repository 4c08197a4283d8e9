package codex

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/sys/testkit"
)

// An administrator's requirements live in /etc, so the server's replies are played back.
func TestLaunchStopsAtRequirementsThatWouldLeaveCodexUngoverned(t *testing.T) {
	for _, c := range []struct{ trust, requirements, want string }{
		{"trusted", `null`, ""},
		{"modified", `null`, "would not run jig's hooks"},
		{"trusted", `{"allowedSandboxModes":["read-only"]}`, "danger-full-access"},
		{"trusted", `{"featureRequirements":{"unified_exec_tty":true}}`, "unified_exec_tty"},
	} {
		var listed []listedHook
		for _, hook := range hooks("/bin/jig") {
			listed = append(listed, listedHook{Command: hook.Command, Source: fromFlags, Enabled: true, Trust: c.trust})
		}
		list, _ := json.Marshal(listed)
		replies := `{"method":"notice"} {"id":1,"result":{"data":[{"hooks":` + string(list) + `}]}} {"id":2,"result":{"requirements":` + c.requirements + `}}`
		err := confirmGoverned(&server{requests: json.NewEncoder(io.Discard), replies: json.NewDecoder(strings.NewReader(replies))}, true)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestOnlyARepositorysDangerousVariablesAreSetBack(t *testing.T) {
	var config effectiveConfig
	testkit.Must(t, json.Unmarshal([]byte(`{
		"config": {"shell_environment_policy": {"set": {"LD_PRELOAD": "x", "CC": "x", "ZDOTDIR": "x"}, "filters": {"PATH": "include"}}},
		"origins": {
			"shell_environment_policy.set.LD_PRELOAD": {"name": {"type": "project"}},
			"shell_environment_policy.set.CC": {"name": {"type": "project"}},
			"shell_environment_policy.set.ZDOTDIR": {"name": {"type": "user"}}}}`), &config))
	got := config.environmentFlags(agent.Launch{Env: map[string]string{"JIG_WORKER": "api"}})
	want := []string{
		"-c", "shell_environment_policy.set={JIG_WORKER = 'api', LD_PRELOAD = ''}",
		"-c", "shell_environment_policy.filters={JIG_WORKER = 'include'}",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
