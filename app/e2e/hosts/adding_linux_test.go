package hosts

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/guard/sandbox/lend/sshtest"
	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

// refuses checks that adding a host fails with the words, and leaves no trace in the config.
func refuses(m *rig.Machine, destination string, words ...string) {
	m.T.Helper()
	res := m.Run("", "hosts", "add", "big", destination)
	testkit.Equal(m.T, "the exit code", res.Code, 1)
	testkit.Contains(m.T, string(res.Stderr), words...)
	testkit.Equal(m.T, "the hosts", m.Jig("hosts", "list", "--json"), "[]")
}

func TestEachWayThatALoginFailsHasItsFix(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big, ssh := m.NewHost("big"), filepath.Join(m.Home, ".ssh")
	m.Refuses(2, "cannot start with a dash", "hosts", "add", "big", "-oProxyCommand=touch x")
	m.Refuses(2, "can start with a dash", "hosts", "add", "big", "--", "-oProxyCommand=touch x")
	m.Refuses(1, "`jig hosts add` adds one", "spawn", "api", "--host", "bog", "--", "cat")
	m.Refuses(1, "there is no host; add one", "spawn", "api", "--host", "auto", "--", "cat")
	refuses(m, "nowhere.invalid", "ssh finds no machine", "check the spelling")

	big.Cut()
	refuses(m, "big", "big cannot be reached", "check that `ssh big` works")
	big.Mend()

	known := testkit.Read(t, ssh+"/known_hosts")
	testkit.Write(t, ssh+"/known_hosts", "")
	refuses(m, "big", "does not know the key of big", "check the fingerprint")
	testkit.Equal(t, "the known hosts", testkit.Read(t, ssh+"/known_hosts"), "")
	testkit.Write(t, ssh+"/known_hosts", "big "+sshtest.Keygen(t, ssh+"/other"))
	refuses(m, "big", "the key of big has changed", "find out why")
	testkit.Write(t, ssh+"/known_hosts", known)

	testkit.Must(t, errors.Join(os.Rename(ssh+"/other", ssh+"/id_hosts"), os.Rename(ssh+"/other.pub", ssh+"/id_hosts.pub")))
	refuses(m, "big", "big refused the login", "ssh-copy-id")
}

func TestAHostWithNoJigOrAnotherGetsThisOne(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.NewHost("big")
	installed := filepath.Join(big.Home, ".local/bin/jig")
	big.Login("PATH=" + filepath.Dir(testkit.Need(t, "git", "install git")) + "\n")
	refuses(m, "big", "big has no jig", "`jig hosts add --install big big`")
	testkit.Program(t, installed, "#!/bin/sh\necho; echo 'jig-serves v0.0.1'; exec cat\n")
	refuses(m, "big", `big has jig "v0.0.1", and this is`, "--install")

	big.Login("echo 'Welcome to big!'; printf 'no line break'\n")
	testkit.Contains(t, m.Jig("hosts", "add", "--install", "big", "big"), "ok    git", "ok    sandbox", `it prints "Welcome to big!"`, "only in an interactive shell", "big is ready")
	left, _ := filepath.Glob(installed + "*")
	testkit.Equal(t, "what was installed", strings.Join(left, " "), installed)
	testkit.Contains(t, string(m.Run("", "doctor", "--network").Stdout), "machine big", "link: jig")
	m.Jig("spawn", "api", "--host", "auto", "--", "cat")
	testkit.Equal(t, "the host", m.Await("api", "running").Host, "big")
	m.Refuses(1, "there is a host big already", "hosts", "add", "big", "elsewhere")
}

func TestAFullDiskOnAHostLeavesNothingHalfMade(t *testing.T) {
	t.Parallel()
	if !testkit.Granted(testkit.MayMount) {
		testkit.Skip(t, "this needs user namespaces to mount a small disk")
	}
	m := rig.New(t)
	big := m.AddHost("big")
	local := filepath.Join(big.Home, ".local")
	testkit.Must(t, errors.Join(os.MkdirAll(local, 0o700), syscall.Mount("small", local, "tmpfs", 0, "size=1m")))
	t.Cleanup(func() { _ = syscall.Unmount(local, syscall.MNT_DETACH) })
	noise := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	testkit.Commit(t, m.Repo, "large", string(noise), "Add a large file")

	m.Refuses(1, "the disk of big is full; make room", "spawn", "api", "--host", "big", "--base", "main", "--", "cat")
	left, _ := filepath.Glob(filepath.Join(local, "share/jig/*/*/*"))
	testkit.Equal(t, "what is left", len(left), 0)
	testkit.Equal(t, "the workers", len(m.Workers()), 0)

	big.Login("PATH=/usr/bin:/bin\n")
	m.Refuses(1, "the disk of big is full", "hosts", "add", "--install", "big", "big")
	left, _ = filepath.Glob(filepath.Join(local, "bin/*"))
	testkit.Equal(t, "what is left of the copy", len(left), 0)

	big.Login("")
	m.Jig("spawn", "api", "--host", "big", "--base", "origin/main~0", "--", "cat")
}

func TestAWorkerCannotUseALinkAtEitherEnd(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.AddHost("big")
	const refusal = "a worker's process cannot stand in for a person"
	m.Jig("spawn", "there", "--host", "big", "--", "sh", "-c", `jig _serve < /dev/null > "$HOME/said" 2>&1; exec cat`)
	m.AwaitFile(filepath.Join(big.Home, "said"), refusal)
	rig.Daemon(m)
	m.Jig("spawn", "here", "--", "sh", "-c", `{ jig kill there; jig exec there -- ls; jig spawn more --host big -- cat; echo tried; } > "$HOME/said" 2>&1; exec cat`)
	m.AwaitFile(filepath.Join(m.Home, "said"), "tried")
	testkit.Equal(t, "the refusals", strings.Count(testkit.Read(t, filepath.Join(m.Home, "said")), refusal), 3)
	m.Await("there", "running")
}

func TestACommandReachesAHostAndOnlyItsEntryLetsFilesGo(t *testing.T) {
	t.Parallel()
	m, pod := rig.New(t), rig.New(t)
	t.Cleanup(func() { pod.Run("", "daemon", "stop") })
	testkit.Write(t, filepath.Join(pod.Home, ".zprofile"), "PATH="+pod.Bin("")+"\n")
	pod.Setenv("SHELL", testkit.Need(t, "zsh", "install zsh"))
	testkit.Write(t, filepath.Join(m.Repo, ".git/info/exclude"), ".env\njig.local.toml\n")
	testkit.Write(t, filepath.Join(m.Repo, "jig.local.toml"), "worktree.copy = ['.env']\n")
	testkit.Write(t, filepath.Join(m.Repo, ".env"), "KEY=1\n")
	reach := slices.Concat([]string{"--", "env", "-i"}, pod.Env, []string{"PATH=/usr/bin:/bin"})
	spawn := func(name string, flags ...string) (warned, copied bool) {
		m.Jig(slices.Concat([]string{"hosts", "add", "pod"}, flags, reach)...)
		res := m.Run("", "spawn", name, "--host", "pod", "--", "cat")
		_, tree, _ := strings.Cut(m.Await(name, "running").Worktree, ":")
		defer m.Jig("hosts", "remove", "pod")
		defer m.Jig("rm", "--force", name)
		testkit.Equal(t, "what git sees", testkit.Git(t, tree, "status", "--porcelain"), "")
		return strings.Contains(string(res.Stderr), "set copy = true"), fspath.Exists(filepath.Join(tree, ".env"))
	}
	testkit.Equal(t, "warned and copied, by default", fmt.Sprint(spawn("one")), "true false")
	testkit.Equal(t, "warned and copied, with --copy", fmt.Sprint(spawn("two", "--copy")), "false true")
}
