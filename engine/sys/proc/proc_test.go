package proc_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestATimeoutEndsTheWholeProcessGroup(t *testing.T) {
	res, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"sh", "-c", "sleep 600 & echo $!; wait"}, Timeout: 500 * time.Millisecond})
	child, _ := strconv.Atoi(res.Text())
	if res.Code != proc.CodeTimeout || !errors.As(err, new(*proc.ExitError)) || child == 0 {
		t.Fatalf("got %+v, %v", res, err)
	}
	testkit.Eventually(t, func() error {
		for argv := range proc.Lineage(child) { // one that waits to be collected has none
			if argv == nil {
				return nil
			}
			return fmt.Errorf("%q still runs", argv)
		}
		return nil
	})
}

func TestOutputIsCappedAndTheEndOfAnErrorIsKept(t *testing.T) {
	res, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"sh", "-c", "seq 100000; seq 100000 >&2; exit 3"}, Limit: 7})
	if string(res.Stdout) != "1\n2\n3\n4" || !res.Truncated || res.Code != 3 || err.Error() != "sh: 100000" {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestAProgramGetsOnlyTheNamedVariables(t *testing.T) {
	t.Setenv("SOME_TOKEN", "secret")
	res, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"env"}})
	if err != nil || strings.Contains(res.Text(), "secret") || !strings.Contains(res.Text(), "PATH=") {
		t.Errorf("got %q, %v", res.Text(), err)
	}
}

func TestAProgramThatAnAgentCanWriteIsRefused(t *testing.T) {
	tree, bin := t.TempDir(), t.TempDir()
	testkit.Program(t, filepath.Join(tree, "tool"), "#!/bin/sh\n")
	testkit.Must(t, os.Symlink(filepath.Join(tree, "tool"), filepath.Join(bin, "tool")))
	t.Setenv("PATH", bin)
	if _, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"tool"}, Distrust: []string{tree}}); err == nil || !strings.Contains(err.Error(), "an agent can change it") {
		t.Errorf("got %v", err)
	}
}

func TestAQuotedWordComesThroughAShellUnchanged(t *testing.T) {
	for _, word := range []string{"", "plain", "it's", "a b", "$(id)", "~", "x=1", "a\nb", `\`, "*", "日本"} {
		res, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"sh", "-c", "printf '[%s]' " + proc.Quote(word)}})
		if err != nil || res.Text() != "["+word+"]" {
			t.Errorf("%q became %q, %v", word, res.Text(), err)
		}
	}
}
