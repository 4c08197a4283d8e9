package app

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"jig/models"
	"jig/views/ui"
)

func TestACommentNamesItsLinesAndStandsUnderThem(t *testing.T) {
	const listing, closing, check = "-\tlog.Println(\"listing\")", "-\tdefer rows.Close()", " \tif err != nil {"
	for name, c := range map[string]struct {
		width       int
		keys, under string
		first, last int
		quote       []string
	}{
		"an added line":      {99, "j", "ctx context.Context,", 42, 42, []string{"+\tctx context.Context,"}},
		"a removed line":     {99, "n", `log.Println("listing")`, 71, 71, []string{listing}},
		"removed lines":      {99, "n j V k", "defer rows.Close()", 71, 71, []string{listing, closing}},
		"a mixed range":      {99, "n j V j j", "return nil, err", 71, 71, []string{closing, check, "-\t\treturn nil, err"}},
		"past a hunk's end":  {99, "j j V j j j j", ") (*Order, error) {", 43, 44, []string{" \tid string,", " ) (*Order, error) {"}},
		"a file":             {99, "g", "api/orders.go +3 -4", 0, 0, nil},
		"two sides of a row": {170, "", "c context.Context, │42 + ctx context.Context,", 42, 42, []string{"-\tc context.Context,", "+\tctx context.Context,"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, f := reviewing(t, c.width, 35)
			s.read(c.keys + " c a ctrl+j q enter")
			want := []models.LineComment{{ID: "c1", State: models.CommentDraft, Body: "a\nq", Path: "api/orders.go", First: c.first, Last: c.last, Quote: c.quote}}
			if !reflect.DeepEqual(f.diff.Comments, want) {
				t.Errorf("got %+v, want %+v", f.diff.Comments, want)
			}
			above, _, _ := strings.Cut(s.text(), "┃ Draft")
			lines := strings.Split(above, "\n")
			if got := strings.Join(strings.Fields(lines[len(lines)-2]), " "); !strings.Contains(got, c.under) {
				t.Errorf("it stands under %q on\n%s", got, s.text())
			}
			s.cursorIsOn("Draft")
		})
	}
}

func TestACommentOnTheLastLinesOfAFileStandsUnderThem(t *testing.T) {
	s, f := reviewing(t, 80, 24, func(f *fakeReviews) { f.diff = changeOf("--- a/x\n+++ b/x\n@@ -1,3 +1 @@\n one\n-two\n-three\n") })
	s.read("c a enter")
	if c := f.diff.Comments[0]; c.First != 2 || c.Last != 2 {
		t.Errorf("got %+v", c)
	}
	s.shows("- two ▶ ┃ Draft · 1 removed line ┃ a 3 - three")
}

func TestTypedTextOutlastsEscapeARequestAndTheReview(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	s.read("j c W h y esc")
	s.shows("Not saved: c goes on with it · line 42", "┃ Why")
	s.read("2 esc esc")
	s.shows("WORKER")
	s.read("v j c ? enter")
	if got := f.diff.Comments; len(got) != 1 || got[0].Body != "Why?" {
		t.Errorf("got %+v", got)
	}
	s.lacks("Not saved")
}

func TestTextBegunOnAnEarlierVersionIsSavedOnThatVersion(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	s.read("j c a esc")
	f.diff.To = "tree2"
	s.read("ctrl+r")
	s.shows("line 42 of api/orders.go", "┃ + ctx context.Context,")
	s.read("c enter")
	f.called(t, "load {1 }", "comment on tree1", "comments")
}

func TestACommentThatCannotBeSavedKeepsItsText(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	f.fail = map[string]error{"comment on": errors.New("the disk is full")}
	s.read("c W h y enter")
	s.shows("The comment was not saved: the disk is full", "Not saved", "┃ Why")
	f.fail = nil
	s.read("c enter")
	s.shows("Draft", "┃ Why")
}

func TestACommentIsEditedInPlaceAndDeletedOnlyWhenAsked(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	s.read("c a enter c b enter")
	if got := f.diff.Comments; len(got) != 1 || got[0].Body != "ab" {
		t.Fatalf("got %+v", got)
	}
	s.read("x x enter n")
	s.shows("┃ ab")
	s.read("c c esc x y")
	s.shows("Draft", "┃ ab ")
	s.read("x y")
	if s.lacks("┃"); len(f.diff.Comments) != 0 {
		t.Errorf("got %+v", f.diff.Comments)
	}
}

func TestAThreadOfThePullRequestIsAnsweredAndNotChanged(t *testing.T) {
	s, f := reviewing(t, 120, 35, func(f *fakeReviews) { f.diff.Comments = someComments()[2:3] })
	s.read("] k k")
	s.cursorIsOn("maria on the pull request")
	s.read("x")
	s.shows("The cursor is on no comment of yours.")
	s.read("c a enter")
	if got := f.diff.Comments; len(got) != 2 || got[1].Last != 73 || got[0].Body != "Is this logged twice?" {
		t.Errorf("got %+v", got)
	}
}

func TestTheBatchIsShownAndSentAndTheReviewStaysOpen(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	s.read("j c a enter n c z esc ]")
	s.slow = true
	s.read("c b enter S")
	s.shows("Send 2 comments to jwt-auth?", "Left out: 1 comment", "api/orders.go:42 + ctx context.Context, ┃ a", "api/orders_test.go ┃ b")
	s.read("enter")
	s.catchUp()
	f.called(t, "comment on tree1", "comment on tree1", "send")
	s.shows("Sent 2 comments to jwt-auth.", "Review ·", "Sent; the code has not changed")
}

func TestQueuedCommentsAreFollowedOnlyWhileTheWorkerDoesSomething(t *testing.T) {
	s, f := reviewing(t, 120, 35, func(f *fakeReviews) { f.busy = true })
	s.read("c a enter S enter")
	s.shows("1 comment will go to jwt-auth when it is free.", "Waits for the agent to be free")
	f.calls = nil
	s.wait(time.Second)
	s.send(busyDay())
	f.called(t)
	s.send(dayWith(func(w *models.Worker) { w.Events++ }))
	f.turn(models.CommentQueued, models.CommentSent)
	s.send(ui.Tick{})
	s.shows("Sent 1 comment to jwt-auth.", "Sent; the code has not changed")
	s.send(dayWith(func(w *models.Worker) { w.Events += 2 }))
	s.send(ui.Tick{})
	f.called(t, "comments", "comments")
}
