package hosts

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestEveryCommandReachesAWorkerOnAHost(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Setenv("MY_SECRET", "stays-at-home")
	big := m.AddHost("big")
	big.Setenv("WHERE", "on-big")
	big.Login("")
	testkit.Commit(t, m.Repo, "unpushed", "only here\n", "Add a file")
	testkit.Git(t, m.Repo, "remote", "set-url", "origin", "https://me:a-password@127.0.0.1:1/shop.git")

	testkit.Contains(t, m.Jig("spawn", "api", "--host", "big", "--base", "main", "--", "sh", "-c", "env > ../env; exec cat"), "Started api from main in big:/")
	row := m.Await("api", "running")
	testkit.Equal(t, "the host", row.Host, "big")
	testkit.Equal(t, "the repository", row.RepoPath, m.Repo)
	testkit.Contains(t, m.Jig("ps"), "HOST", "big")
	api := big.Worker("api")
	testkit.Equal(t, "the path", m.Jig("path", "api"), "big:"+api.Dir)
	testkit.Equal(t, "the base's file", testkit.Read(t, filepath.Join(api.Dir, "unpushed")), "only here\n")
	testkit.Equal(t, "the remote", testkit.Git(t, api.Dir, "remote", "get-url", "origin"), "https://127.0.0.1:1/shop.git")
	m.AwaitFile(filepath.Join(api.Dir, "../env"), "WHERE=on-big")
	if env := testkit.Read(t, filepath.Join(api.Dir, "../env")); strings.Contains(env, "stays-at-home") || strings.Contains(env, "SSH_AUTH_SOCK") {
		t.Errorf("the worker's environment is\n%s", env)
	}
	m.Refuses(1, "already has a worker api, on big", "spawn", "api", "--", "cat")

	res := m.Run("from stdin\n", "exec", "api", "--", "sh", "-c", `cat > "$0"; echo out; echo err >&2; exit 3`, "it's $new")
	testkit.Equal(t, "what exec gave", fmt.Sprint(res.Code, " ", res.Text(), " ", string(res.Stderr)), "3 out err\n")
	testkit.Contains(t, m.Jig("diff", "big:api"), "+from stdin", "it's $new")
	testkit.Contains(t, m.Jig("sandbox", "show", "api"), "it runs a command of yours")

	m.Refuses(1, "has no check", "check", "api")
	testkit.Write(t, filepath.Join(m.Repo, "jig.local.toml"), "land.check = 'echo checked in $HOME'\n")
	testkit.Contains(t, m.Jig("check", "api"), "checked in "+big.Home)

	terminal := m.Open(100, 30, "jig", "attach", "api")
	terminal.Await("api")
	m.Jig("send", "api", "typed from afar")
	terminal.Await("typed from afar")
	terminal.Type("typed by hand")
	terminal.Await("typed by hand")
	terminal.Close()

	m.Jig("kill", "api")
	m.Await("api", "exited")
	saved := rig.Checkpoints(m)
	testkit.Contains(t, m.Jig("undo", "api", "--to", saved[len(saved)-1].ID, "--dry-run"), "remove", "it's $new")
	m.Refuses(1, "big has the workers api", "hosts", "remove", "big", "--force")
	m.Refuses(1, "exists nowhere else", "rm", "api")
	testkit.Contains(t, string(m.Run("", "rm", "--force", "api").Stderr), "`jig restore big:api`")
	testkit.Equal(t, "the workers", len(m.Workers()), 0)
	m.Jig("restore", "big:api")
	testkit.Equal(t, "the restored file", testkit.Read(t, filepath.Join(api.Dir, "it's $new")), "from stdin\n")
	m.Jig("rm", "--force", "api")
	m.Jig("hosts", "remove", "big")
	testkit.Equal(t, "the hosts", m.Jig("hosts", "list", "--json"), "[]")
}
