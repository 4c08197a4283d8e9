package landing

import (
	"flag"
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

var update = flag.Bool("update", false, "rewrite the README's picture")

// With -update, this also draws the README's picture.
func TestTheDemoGoesFromACommentToALanding(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Setenv("COLORTERM", "truecolor")
	m.Configure("ui.theme = 'dark'\n")
	const cols = 124
	app := m.In(m.Home).App(cols, 22, "demo")
	app.Await("coupons")
	if *update { // these are on screen together only for a while
		app.Await("wants to push 2 commits", "conflicts with", "question", "failing 2s")
	}
	list := app.Colours()

	app.Press("/", "coupons", "Enter")
	app.Await("Coupons are in.")
	app.Press("v")
	app.Await("Review · coupons", "coupon.go")
	app.Answer("Space")
	app.Answer("Space")
	app.Press("/", "sum -=", "Enter")
	app.Await("1 line with")
	app.Press("Escape")
	app.AwaitGone("line with")
	app.Press("c")
	app.Type("A large coupon makes this negative.")
	app.Press("Enter")
	app.Await("Draft")
	if *update {
		testkit.Write(t, filepath.Join(rig.Module(), "assets", "demo", "picture.svg"), rig.Picture(cols, list, app.Colours()))
	}

	app.Press("R", "S")
	app.Await("Send 1 comment")
	app.Answer("Enter")
	app.Await("Sent 1 comment")
	app.Press("q")
	app.Await("only that line is unread", "2 new")
	app.Press("v")
	app.Await("1 of 1 file", "max(sum-coupon.Off(sum), 0)")
	app.Answer("R")
	app.Await("All read.")
	app.Press("L")
	app.Await("Land coupons?", "enter land")
	app.Answer("Enter")
	app.Await("Landed coupons on main")
	app.Press("C-c")
	app.Await("[exit 0]")
}
