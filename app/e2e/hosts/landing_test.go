package hosts

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

// startOn spawns a worker that has ended, with one commit. With no host it is local.
func startOn(m *rig.Machine, host *rig.Host, name, base, file, text string) (dir string) {
	args := []string{"spawn", name, "--base", base}
	if host != nil {
		args = append(args, "--host", host.Name)
	}
	m.Jig(append(args, "--", "sh", "-c", ":")...)
	dir = m.Await(name, "exited").Worktree
	if host != nil {
		dir = host.Worker(name).Dir
	}
	testkit.Commit(m.T, dir, file, text, "Add "+name)
	return dir
}

func TestWorkersOfSeveralMachinesLandInOneBatch(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big, far := m.AddHost("big"), m.AddHost("far")
	testkit.Write(t, filepath.Join(m.Repo, "jig.local.toml"), "land.check = '! grep -r --exclude-dir=.git --exclude=*.toml BROKEN .'\n")
	testkit.Program(t, filepath.Join(m.Repo, ".git/hooks/pre-commit"), "#!/bin/sh\ntest ! -e forbidden\n")
	api := startOn(m, big, "api", "main", "api", "api\n")
	startOn(m, big, "upper", testkit.Git(t, api, "branch", "--show-current"), "upper", "upper\n")
	startOn(m, far, "bad", "main", "bad", "BROKEN\n")
	startOn(m, far, "hooked", "main", "forbidden", "x\n")
	startOn(m, far, "guarded", "main", "jig.toml", "# changed\n")
	startOn(m, nil, "near", "main", "near", "near\n")
	branches := testkit.Git(t, m.Repo, "for-each-ref", "--format=%(refname)")

	big.Jig("daemon", "stop") // or it would clean up
	m.Refuses(1, "has changes that you have not read", "land", "api")
	m.Refuses(1, "builds on api, whose branch is on big", "land", "--yes", "upper")
	res := m.Run("", "land", "--yes", "--push", "api", "bad", "hooked", "guarded", "near", "upper")
	testkit.Contains(t, res.Text()+string(res.Stderr), "Landed api on main", "Landed near on main", "Landed upper on main", "Pushed to origin/main",
		"bad fails the check on main", "hooked is refused by the pre-commit hook", "guarded changes the guarded jig.toml")
	testkit.Equal(t, "the subjects", testkit.Git(t, m.Repo, "log", "-3", "--format=%s", "origin/main"), "Add upper\nAdd near\nAdd api")
	testkit.Equal(t, "the refs", testkit.Git(t, m.Repo, "for-each-ref", "--format=%(refname)"), branches)
	testkit.Equal(t, "main on far", testkit.Git(t, far.Worker("bad").Dir, "rev-parse", "main"), testkit.Git(t, m.Repo, "rev-parse", "main"))
	rows := big.Workers()
	testkit.Equal(t, "the workers on big", len(rows), 2)
	for _, row := range rows {
		testkit.Equal(t, row.Name+"'s state", row.State, "merged")
		m.Jig("rm", row.Name)
	}

	far.Jig("spawn", "native", "--", "sh", "-c", ":")
	m.In(m.Home).Refuses(1, "was not sent to far from here", "land", "--yes", "far:native")
}

func TestALandingOutlastsItsLink(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.AddHost("big")
	api := startOn(m, big, "api", "main", "api", "api\n")
	before := testkit.Git(t, m.Repo, "rev-parse", "main")
	// A lock keeps the host from taking the new base, so the landing is not logged there.
	lock := filepath.Join(testkit.Git(t, api, "rev-parse", "--path-format=absolute", "--git-common-dir"), "refs/heads/main.lock")
	testkit.Write(t, lock, "")
	res := m.Run("", "land", "--yes", "api")
	testkit.Contains(t, res.Text()+string(res.Stderr), "Landed api on main", "big does not know yet")
	m.Refuses(1, "exists nowhere else", "rm", "api")
	testkit.Contains(t, m.Jig("land", "--yes", "api"), "api is on main already")

	big.Cut()
	m.Refuses(1, "api cannot be read", "land", "--yes", "api")
	m.Program("rm", lock)
	rig.Daemon(m)
	big.Mend()
	testkit.Eventually(t, func() error {
		if rows := big.Workers(); len(rows) > 0 && rows[0].State != "merged" {
			return errors.New("the host has not logged the landing")
		}
		return nil
	})
	testkit.Equal(t, "what landed", testkit.Git(t, m.Repo, "log", "--format=%s", before+"..main"), "Add api")
}

func TestTheAppCommitsAndLandsTheFilesOfAWorkerOnAHost(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.AddHost("big")
	api := startOn(m, big, "api", "main", "api", "api\n")
	testkit.Write(t, filepath.Join(api, "loose"), "loose\n")
	app := m.App(120, 35)
	app.Await("api", "+2 -0")
	rig.AwaitRow(t, m, "api", func(row rig.Row) bool { return row.StaleSince == nil })
	app.Press("L")
	app.Await("commit api")
	app.Answer("Enter")
	app.Await("Commit all changes of api")
	app.Answer("Enter")
	app.Await("land unread")
	testkit.Equal(t, "the status there", testkit.Git(t, api, "status", "--porcelain"), "")
	app.Answer("y")
	app.Await("Landed api on main")
	if !fspath.Exists(filepath.Join(m.Repo, "loose")) || strings.TrimSpace(testkit.Git(t, m.Repo, "status", "--porcelain")) != "" {
		t.Error("the checkout does not have just what landed")
	}
}

func TestALandingOnAHostNamesSiblingsAndStartsWhatWasQueued(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.AddHost("big")
	testkit.Program(t, big.Bin("claude"), "#!/bin/sh\n")
	m.Jig("spawn", "try", "--host", "big", "--base", "main", "--agent", "claude,claude")
	m.Await("try-claude", "exited")
	m.Jig("spawn", "next", "--host", "big", "--after", "try-claude", "--", "cat")
	testkit.Commit(t, big.Worker("try-claude").Dir, "answer", "answer\n", "Add an answer")
	res := m.Run("", "land", "--yes", "try-claude")
	testkit.Contains(t, res.Text()+string(res.Stderr), "Landed try-claude", "jig rm --force try-claude-2")
	m.Await("next", "running")
	testkit.Equal(t, "what the next starts with", testkit.Read(t, filepath.Join(big.Worker("next").Dir, "answer")), "answer\n")
}

func TestTheAppRemovesTheSiblingsOfAWorkerOnAHost(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.AddHost("big")
	testkit.Program(t, big.Bin("claude"), "#!/bin/sh\n")
	m.Jig("spawn", "try", "--host", "big", "--base", "main", "--agent", "claude,claude")
	for _, name := range []string{"try-claude", "try-claude-2"} {
		m.Await(name, "exited")
		testkit.Commit(t, big.Worker(name).Dir, "answer", name+"\n", "Add an answer")
	}
	app := m.App(120, 35)
	app.Await("try-claude-2", "+1 -0")
	rig.AwaitRow(t, m, "try-claude", func(row rig.Row) bool { return row.StaleSince == nil })
	app.Press("L")
	app.Await("land unread")
	app.Answer("y")
	app.Await("which had the same task?")
	other := "try-claude"
	if testkit.Read(t, filepath.Join(m.Repo, "answer")) == other+"\n" {
		other += "-2"
	}
	app.Answer("F")
	testkit.Eventually(t, func() error {
		if slices.ContainsFunc(big.Workers(), func(row rig.Row) bool { return row.Name == other }) {
			return errors.New("the sibling is still there:\n" + app.Text())
		}
		return nil
	})
	m.Jig("restore", "big:"+other)
	testkit.Equal(t, "its work", testkit.Read(t, filepath.Join(big.Worker(other).Dir, "answer")), other+"\n")
}
