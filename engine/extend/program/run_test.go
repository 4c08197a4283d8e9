package program

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

// call approves the fixture as it is, and calls its first tool.
func (w *fixture) call(args string) (models.ToolResult, error) {
	r := w.resolve(Fingerprint{})
	tool, err := r.Check(r.Fingerprint, w.Tools[0].Name)
	if err != nil {
		return models.ToolResult{}, err
	}
	return tool.Call(w.t.Context(), []byte(args))
}

func TestWhatACallGives(t *testing.T) {
	large := `"` + strings.Repeat("x", 1<<20) + `"`
	for _, c := range []struct{ script, args, json, text, fails string }{
		{script: "cat", args: "{\n\"n\": 12345678901234567890}", json: `{"n":12345678901234567890}`},
		{script: "cat", json: `{}`},
		{script: "cat", args: `[1, "$(x)"]`, json: `{"value":[1,"$(x)"]}`},
		{script: "cat", args: large, json: `{"value":` + large + `}`},
		{script: `echo '{"a":1} {"a":2}'; echo noise >&2`, text: "{\"a\":1} {\"a\":2}\n"},
		{script: "echo deaf", args: large, text: "deaf\n"},
		{script: `echo "$1"`, text: "a b; $HOME\n"},
		{script: "(echo x >/dev/tty) 2>/dev/null || echo none", text: "none\n"},
		{script: "echo '{}'; echo broken >&2; exit 3", fails: "tool x exited with code 3:\nbroken"},
		{script: "yes", fails: "printed more than 10 MiB"},
		{script: "yes | head -c 5000000 >&2; echo last >&2; exit 1", fails: "y\nlast"},
		{script: "yes whole-word | head -n 999 >&2; exit 1", fails: "code 1:\nwhole-word\n"},
		{script: "cat", args: "{n: 1}", fails: "not JSON"},
	} {
		w := newFixture(t, command("x", "./x", "a b; $HOME"))
		w.script("panel/x", c.script)
		result, err := w.call(c.args)
		if said := fmt.Sprint(err); string(result.JSON) != c.json || result.Text != c.text || (err == nil) != (c.fails == "") ||
			!strings.Contains(said, c.fails) || len(said) > 2*stderrKept {
			t.Errorf("%s: got %.80s, %q, %.200v", c.script, result.JSON, result.Text, said)
		}
	}
}

func TestAToolThatCannotStartSaysWhatToDo(t *testing.T) {
	for _, c := range []struct {
		program, content string
		mode             os.FileMode
		says             string
	}{
		{"./y", "", 0o755, "does not exist"}, {"./x", "", 0o644, "chmod +x"}, {"x", "", 0o755, "write ./x"},
		{"./x", "echo hi\n", 0o755, "#!/bin/sh"}, {"./x", "#!/bin/sh\r\necho hi\r\n", 0o755, "CRLF"},
	} {
		w := newFixture(t, command("x", c.program))
		testkit.Must(t, os.WriteFile(w.path("panel/x"), []byte(c.content), c.mode))
		if _, err := w.call(""); !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestNoChildOutlivesACall(t *testing.T) {
	for ending, says := range map[string]string{"exit 0": "<nil>", "exit 1": "code 1", "trap '' TERM; echo stuck >&2; wait": "timed out after 1s"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			w := newFixture(t, Definition{"x", []string{"./x"}, time.Second})
			if !strings.Contains(ending, "wait") {
				w.Tools[0].Timeout = 0
			}
			w.script("panel/x", "(trap '' TERM; exec sleep 600) & echo $! >child; "+ending)
			if _, err := w.call(""); !strings.Contains(fmt.Sprint(err), says) {
				t.Errorf("got %v", err)
			}
			child, _ := strconv.Atoi(strings.TrimSpace(testkit.Read(t, w.path("work/child"))))
			testkit.Eventually(t, func() error {
				if len(proc.Arguments(child)) > 1 {
					return fmt.Errorf("process %d lives", child)
				}
				return nil
			})
		})
	}
}

func TestAChildThatLeavesTheGroupCannotHoldACall(t *testing.T) {
	w := newFixture(t, command("x", testkit.Need(t, "perl", "install perl"), "-MPOSIX", "-e",
		`if (my $child = fork) { 1 until getpgrp($child) == $child; print $child } else { setsid; sleep 600 }`))
	result, err := w.call("")
	var child int
	if _, bad := fmt.Sscanf(string(result.JSON), `{"value":%d}`, &child); err != nil || bad != nil {
		t.Fatalf("got %s, %v", result.JSON, err)
	}
	testkit.Must(t, proc.Signal(child, syscall.SIGKILL))
}
