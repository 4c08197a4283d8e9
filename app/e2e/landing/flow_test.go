package landing

import (
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

// day is a person at the app, with real agents.
type day struct {
	*testing.T
	m   *rig.Machine
	app *rig.Terminal
}

func (d day) spawn(agent, name, task string) {
	d.app.Press("n")
	d.app.Type(task)
	d.app.Press("Tab", "C-u", name, "Tab", "Tab", "C-u", agent, "Enter")
	d.app.Await("Started " + name)
}

func (d day) awaitSaid(name, said string) {
	rig.AwaitRow(d.T, d.m, name, func(row rig.Row) bool { return row.Said == said && row.State == "idle" })
}

// choose lists one worker alone, once it has said something.
func (d day) choose(name, said string) {
	d.awaitSaid(name, said)
	d.app.Press("/", "C-u", name, "Enter")
	d.app.Await("1 of 1", said)
}

// readAll opens the review, and marks it as read once it shows the texts.
func (d day) readAll(shown ...string) {
	d.app.Press("v")
	d.app.Await(shown...)
	d.app.Answer("R")
	d.app.Await("All read.")
}

func (d day) land(name string) {
	d.app.Press("L")
	d.app.Await("Land "+name+"?", "enter land")
	d.app.Answer("Enter")
}

func (d day) closeDialog(shown ...string) {
	d.app.Await(shown...)
	d.app.Press("Escape")
	d.app.Await("n new")
}

func TestThreeTasksGoByKeysToThreeLandings(t *testing.T) {
	m := rig.New(t)
	testkit.Commit(t, m.Repo, "limits.txt", "pages = 1\n", "Add the limits")
	testkit.Git(t, m.Repo, "push", "-q")
	m.Configure("land.check = '! grep -n BROKEN *.txt'\ngithub.auto_cleanup_merged = false\n")
	claude, codex, pi := rig.ClaudeDriver(), rig.CodexDriver(), rig.PiDriver()
	const commit = " && git add -A && git commit -qm "
	paging := claude.Start(t, m, claude.Bash("echo 'pages = 20' > limits.txt && printf 'first page\\nlast paeg\\n' > paging.txt"+commit+"'Add paging'"), scripted.Say("Paged."))
	search := codex.Start(t, m, codex.Bash("echo 'pages = 50' > limits.txt && echo search > search.txt"+commit+"'Add search'"), scripted.Say("Searched."))
	export := pi.Start(t, m, pi.Bash("echo 'export BROKEN' > export.txt"+commit+"'Add an export'"), scripted.Say("Exported."))
	d := day{t, m, m.App(130, 36)}
	d.spawn("claude", "paging", "Page the orders")
	d.awaitSaid("paging", "Paged.")
	d.spawn("codex", "search", "Search the orders")
	d.spawn("pi", "export", "Export the orders")

	d.choose("search", "Searched.")
	d.app.Await("conflicts with paging")
	d.app.Press("c")
	d.closeDialog("pages = 20", "pages = 50")

	d.choose("paging", "Paged.")
	d.readAll("limits.txt", "first page", "last paeg")
	d.app.Press("/", "paeg", "Enter")
	d.app.Await("1 line with paeg")
	d.app.Press("Escape")
	d.app.AwaitGone("1 line with paeg")
	d.app.Press("c")
	d.app.Type("Spell it right")
	d.app.Press("Enter")
	d.app.Await("Draft", "Spell it right")
	paging.Then(claude.Bash("sed -i s/paeg/page/ paging.txt"+commit+"'Add paging' --amend"), scripted.Say("Spelled."))
	d.app.Press("S")
	d.app.Await("Send 1 comment to paging?")
	d.app.Answer("Enter")
	for _, text := range []string{"paging.txt:2", "+last paeg", "Spell it right"} {
		rig.AwaitTold(t, paging, text)
	}
	d.awaitSaid("paging", "Spelled.")
	d.app.Await("Review · paging")
	d.app.Press("q")
	d.app.Await("+3 -1 2 new")
	_, unread, _ := strings.Cut(m.Jig("diff", "paging", "--unread"), "@@")
	testkit.Equal(t, "what is unread", unread, " -1,2 +1,2 @@\n first page\n-last paeg\n+last page")
	d.app.Press("v")
	d.app.Await("since your last look", "1 of 1 file", "Sent; the code has changed", "last page")
	d.app.Answer("Space")
	d.app.Await("All read.")
	d.land("paging")
	d.closeDialog("Landed paging on main")

	d.choose("export", "Exported.")
	d.app.Press("C")
	d.app.Await("failed", "1:export BROKEN")
	export.Then(pi.Bash("echo export > export.txt"+commit+"'Mend the export'"), scripted.Say("Mended."))
	d.app.Press("m")
	rig.AwaitTold(t, export, "1:export BROKEN")
	d.awaitSaid("export", "Mended.")
	d.app.Await("stale")
	d.readAll("export.txt")
	d.land("export")
	d.closeDialog("Landed export on main")

	d.choose("search", "Searched.")
	d.readAll("search.txt", "pages = 50")
	search.Then(codex.Bash("git rebase main; echo 'pages = 35' > limits.txt && git add -A && GIT_EDITOR=: git rebase --continue"), scripted.Say("Rebased."))
	d.land("search")
	d.closeDialog("conflicts with main in limits.txt")
	d.awaitSaid("search", "Rebased.")
	testkit.Equal(t, "it heard of the other's lines", search.Knows("pages = 20"), true)
	d.readAll("1 of 1 file", "pages = 20", "pages = 35")
	d.land("search")
	d.closeDialog("Landed search on main")

	testkit.Equal(t, "main", testkit.Git(t, m.Repo, "rev-list", "--count", "origin/main..main"), "3")
	for file, want := range map[string]string{"limits.txt": "pages = 35\n", "paging.txt": "first page\nlast page\n", "search.txt": "search\n", "export.txt": "export\n"} {
		testkit.Equal(t, file, testkit.Read(t, filepath.Join(m.Repo, file)), want)
	}
	for _, row := range m.Workers() {
		testkit.Equal(t, row.Name, row.State, "merged")
	}
}
