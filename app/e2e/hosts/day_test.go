package hosts

import (
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/mirror"
)

func TestTwoHostsGoFromOneScreenToTwoLandings(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("land.check = 'test -s big.txt || test -s small.txt'\ngithub.auto_cleanup_merged = false\n")
	claude, hosts, models := rig.ClaudeDriver(), map[string]*rig.Host{}, map[string]*scripted.Model{}
	for _, name := range []string{"big", "small"} {
		h := m.NewHost(name)
		models[name] = claude.Start(t, h.Machine, rig.Commit(name+".txt", "Work on "+name), claude.Bash("git push origin HEAD"), scripted.Say("Done on "+name+"."))
		// Claude Code asks once whether a repository is to be trusted, as it does here.
		here, err := git.Locate(m.Repo)
		testkit.Must(t, err)
		rig.TrustInClaude(t, h.Machine, filepath.Join(h.Home, ".local/share/jig/mirrors", mirror.Key(store.Dirs{Home: m.Home}, here.Repo), "shop"))
		h.Login("")
		testkit.Contains(t, m.Jig("hosts", "add", name, name), "ok    agent claude")
		hosts[name] = h
	}
	app := m.App(130, 36)
	spawn := func(name, host string) {
		app.Press("n")
		app.Await("this machine")
		app.Type("Do the work")
		app.Press("Tab", "C-u", name, "Tab", "Tab", host, "Enter")
		app.Await("Started " + name + " from origin/main on " + host)
	}
	spawn("paging", "big")
	m.Await("paging", "asking")
	spawn("search", "small")
	m.Await("search", "asking")

	hosts["big"].Cut()
	app.Await("stale")
	app.Press("2")
	app.Await("◆ small:search", "push 1 commit to origin", "Work on small")
	app.Answer("n")
	app.Await("◆ big:paging", "big has not answered for")
	rig.AwaitTold(t, models["small"], "declined")
	hosts["big"].Mend()
	app.Await("y allow", "push 1 commit to origin", "Work on big")
	testkit.Equal(t, "the push while it waited", m.Pushed("paging"), "")
	app.Answer("y")

	for name, host := range map[string]string{"paging": "big", "search": "small"} {
		said := "Done on " + host + "."
		rig.AwaitRow(t, m, name, func(row rig.Row) bool { return row.Said == said && row.State == "idle" })
		app.Await("n new")
		app.Answer("/", "C-u", name, "Enter")
		app.Await("1 of 1", said)
		app.Press("v")
		app.Await(host + ".txt")
		app.Press("c")
		app.Type("Say more")
		app.Press("Enter")
		app.Await("Draft", "Say more")
		app.Press("S")
		app.Await("Send 1 comment to " + name + "?")
		app.Answer("Enter")
		rig.AwaitTold(t, models[host], "Say more")
		rig.AwaitRow(t, m, name, func(row rig.Row) bool { return row.Said == "done" && row.State == "idle" })
		app.Await("Review · " + name)
		app.Answer("R")
		app.Await("All read.")
		app.Press("L")
		app.Await("Land "+name+"?", "enter land")
		app.Answer("Enter")
		app.Await("Landed " + name + " on main")
		app.Press("Escape")
		testkit.Equal(t, "what landed", testkit.Read(t, filepath.Join(m.Repo, host+".txt")), host+".txt\n")
		m.Await(name, "merged")
	}
	testkit.Equal(t, "the push that was allowed", m.Pushed("paging"), testkit.Git(t, hosts["big"].Worker("paging").Dir, "rev-parse", "HEAD"))
	testkit.Equal(t, "the push that was declined", m.Pushed("search"), "")
	m.Jig("rm", "paging", "search")
}
