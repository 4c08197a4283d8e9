package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// A shell that has stood in a worktree may have kept its bin folder in PATH.
func TestJigRunsNoGitThatAnotherWorkerCanWrite(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	bin, ran := filepath.Join(m.Sleeper("api").Worktree, "bin"), filepath.Join(m.Root, "ran")
	testkit.Must(t, store.WriteProgram(filepath.Join(bin, "git"), []byte("#!/bin/sh\ntouch "+ran+"\n")))
	shell := m.In(m.Repo)
	shell.Setenv("PATH", bin+string(os.PathListSeparator)+filepath.Dir(m.Bin("jig")))
	shell.Refuses(1, "take that folder out of PATH", "spawn", "web", "--", "cat")
	if _, err := os.Stat(ran); err == nil {
		t.Error("the worker's git was run")
	}
}
