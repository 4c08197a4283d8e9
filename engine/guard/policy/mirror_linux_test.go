package policy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
)

func TestNoScriptChangesAMirrorOrItsPolicyFromTheSandbox(t *testing.T) {
	if _, err := sandbox.Probe(t.Context()); err != nil {
		testkit.Skip(t, "there is no sandbox; install bubblewrap: "+err.Error())
	}
	person, host := newPerson(t), newHost(t)
	person.set(t, user("sandbox.share = ['~/.local']"))
	send(t, person, host)
	checkout, mirrors := host.worker.Repo.Checkout, host.Dirs.Mirrors()
	other := testkit.Repo(t, filepath.Join(mirrors, "k2", "blog"))
	script := "echo x > own && git add own && git -c user.name=a -c user.email=a@a.test commit -qm own && echo committed\n"
	for _, path := range []string{host.Dirs.Carried(checkout), checkout + "/a.go", other + "/a.go", other + "/.git/config", mirrors + "/k3"} {
		script += "(echo x >> " + path + ") 2>/dev/null && echo wrote " + path + "\n"
	}
	for _, path := range []string{checkout, filepath.Dir(checkout), other, mirrors, host.Dirs.Data} {
		script += "mv " + path + " " + path + "-moved 2>/dev/null && echo moved " + path + "\n"
	}
	testkit.Program(t, filepath.Join(host.worker.Worktree, "try"), "#!/bin/sh\n"+script+"echo done\n")

	out, err := os.Create(filepath.Join(testkit.Dir(t), "out"))
	testkit.Must(t, err)
	defer out.Close()
	t.Setenv(worker.EnvID, host.worker.ID)
	runner, err := enginetest.In(host.Engine, host.worker.Worktree).Calls.Runner(nil, proc.Streams{Out: out, Err: out})
	testkit.Must(t, err)
	runner.Agent = host.Agents[len(host.Agents)-1]
	_, err = runner.Run(t.Context(), "./try")
	testkit.Must(t, err)
	testkit.Equal(t, "what the script did", strings.Fields(testkit.Read(t, out.Name())), []string{"committed", "done"})
}
