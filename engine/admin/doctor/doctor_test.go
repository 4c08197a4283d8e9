package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jig/engine/agent"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestChecksRunAtOnceAndOneThatHangsIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		never := make(chan struct{})
		defer close(never)
		slow := func(context.Context) findings { time.Sleep(10 * time.Second); return ok("fine") }
		began := time.Now()
		found := runAll(t.Context(), []check{{"a", "", slow}, {"b", "x", func(context.Context) findings { <-never; return nil }}, {"c", "", slow}})
		var got []string
		for _, f := range found {
			got = append(got, f.Name()+" "+string(f.Level))
		}
		if took := time.Since(began); took != checkLimit+grace || !slices.Equal(got, []string{"a ok", "b x warn", "c ok"}) || found[1].Fix == "" {
			t.Errorf("after %s: %+v", took, found)
		}
	})
}

func TestAMessageIsSplitAtItsFix(t *testing.T) {
	for message, fix := range map[string]string{
		"is empty; give it a value":                             "give it a value",
		"cannot start (bwrap: no; really); allow it":            "allow it",
		`has "a\"; b"; write a name; in TOML, with no brackets`: "write a name; in TOML, with no brackets",
		`is not valid TOML (expected "); mend this line`:        "mend this line",
		"went wrong": "otherwise",
	} {
		if _, got := split(message, "otherwise"); got != fix {
			t.Errorf("%s: got %q", message, got)
		}
	}
}

func TestHooksNameTheirProgram(t *testing.T) {
	const path = `/home/o'neil/my "bin"/jig`
	text := func(s string) string { quoted, _ := json.Marshal(s); return string(quoted) }
	line := agent.HookLine(path, "a", 2)
	for file, want := range map[string][]string{
		`{"hooks":[{"command":` + text(line) + `},{"command":` + text(line) + `}]}`: {path},
		"// it's \"mine\n{\"command\": " + text(`test "${X+set}" || `+line) + "}":   {path},
		"const settings = {\n  \"jig\": " + text(path) + "\n};":                     {path},
		`{"command":` + text(agent.HookLine(path, "other", 2)) + `}`:                nil,
		"// " + text(line): nil,
	} {
		if got := hookPrograms("a", []byte(file)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", file, got)
		}
	}
}

func TestAnEngineThatHasStoppedTickingOrIsNotUnderstoodIsToBeRestarted(t *testing.T) {
	status := models.DaemonStatus{State: models.DaemonStalled, Pid: 7, Version: "v1", App: true}
	d := Doctor{Version: "v1", Engine: func(context.Context) (models.DaemonStatus, int, error) { return status, 0, nil }}
	if f := d.engine(t.Context())[0]; f.Level != models.LevelWarn || f.Fix != "quit the app that runs it, and open this jig" {
		t.Errorf("got %+v", f)
	}
	d.Engine = func(context.Context) (models.DaemonStatus, int, error) {
		return status, 0, errors.New("it makes no sense")
	}
	if f := d.engine(t.Context())[0]; f.Level != models.LevelFail || f.Fix != "quit it, and open jig again" {
		t.Errorf("got %+v", f)
	}
}

func TestASandboxThatFailsItsTrialIsAFailureUntilItIsTheRealOne(t *testing.T) {
	testkit.Need(t, "bwrap", "install bubblewrap")
	for want, standIn := range map[string]func(sandbox.Command) error{
		"cannot run a worker's command": func(sandbox.Command) error { return errors.New("no") },
		"cannot write to its worktree":  func(sandbox.Command) error { return nil },
		"reach a protected file": func(c sandbox.Command) error {
			_, err := proc.Run(t.Context(), proc.Cmd{Argv: c.Argv, Dir: c.Dir})
			return err
		},
	} {
		f := trial(t.Context(), func(_ context.Context, _ sandbox.Spec, c sandbox.Command) (sandbox.Outcome, error) {
			return sandbox.Outcome{}, standIn(c)
		})[0]
		if f.Level != models.LevelFail || !strings.Contains(f.Detail, want) || f.Fix == "" {
			t.Errorf("got %+v, want %s", f, want)
		}
	}
	if f := confinement(t.Context())[0]; f.Level != models.LevelOK {
		t.Errorf("got %+v", f)
	}
}

func TestRemotesGiveTheirHost(t *testing.T) {
	for remote, want := range map[string]string{
		"git@GitHub.com:a/b.git": "github.com", "ssh://git@ssh.github.com:443/a/b": "github.com",
		"https://user:token@gitlab.example/a/b": "gitlab.example", "/srv/a:b.git": "", "../b": "",
	} {
		if got := remoteHost(remote); got != want {
			t.Errorf("%s: got %q", remote, got)
		}
	}
}
