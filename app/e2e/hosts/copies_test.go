package hosts

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestAMirrorLosesItsCopiedFilesOnceCopyIsOff(t *testing.T) {
	t.Parallel()
	m, pod := rig.New(t), rig.New(t)
	t.Cleanup(func() { pod.Run("", "daemon", "stop") })
	testkit.Write(t, filepath.Join(pod.Home, ".profile"), "PATH="+pod.Bin("")+"\n")
	testkit.Write(t, filepath.Join(m.Repo, ".git/info/exclude"), ".env\n")
	testkit.Write(t, filepath.Join(m.Repo, ".env"), "KEY=1\n")
	settings := "worktree.copy = ['.env']\n[hosts.pod]\ncommand = " + string(store.Marshal(slices.Concat([]string{"env", "-i"}, pod.Env))) + "\n"
	sent := func(name string) (file string) {
		m.Configure(settings + "copy = true\n")
		m.Jig("spawn", name, "--host", "pod", "--", "cat")
		found, _ := filepath.Glob(filepath.Join(pod.Home, ".local/share/jig/mirrors/*/*/.env"))
		testkit.Equal(t, "the copies in the mirror", len(found), 1)
		return found[0]
	}
	file := sent("one")
	m.Configure(settings)
	m.Jig("ps")
	testkit.Equal(t, "the copy, after a command", fspath.Exists(file), false)

	sent("two")
	rig.Daemon(m)
	defer m.Jig("daemon", "stop") // or it would start the host's again
	m.Configure(settings)
	testkit.Eventually(t, func() error {
		if fspath.Exists(file) {
			return errors.New("the daemon has left the copy there")
		}
		return nil
	})
}
