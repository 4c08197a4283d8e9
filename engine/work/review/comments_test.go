package review_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

func (f *fixture) comment(first, last int, body string, quote ...string) models.LineComment {
	f.t.Helper()
	all, err := f.e.Reviews.Comment(f.t.Context(), f.load(models.Everything), models.LineComment{Path: "a.txt", First: first, Last: last, Body: body, Quote: quote})
	testkit.Must(f.t, err)
	return all[slices.IndexFunc(all, func(c models.LineComment) bool { return c.Body == body })]
}

// places says where each comment stands, and fails unless a hunk has that line.
func (f *fixture) places(kind models.ScopeKind) (all []string) {
	f.t.Helper()
	d := f.load(kind)
	for _, c := range d.Comments {
		all = append(all, fmt.Sprintf("%s %s:%d-%d %t", c.Body, c.Path, c.First, c.Last, c.Changed))
		file := d.Files[slices.IndexFunc(d.Files, func(file models.FileDiff) bool { return file.Path == c.Path })]
		if c.Last > 0 && !slices.ContainsFunc(file.Hunks, func(h models.Hunk) bool { return h.NewStart <= c.Last && c.Last <= h.NewStart+h.NewCount }) {
			f.t.Errorf("no hunk has %+v", c)
		}
	}
	return all
}

// becomeAgent makes the worker one that has reported, and so can be written to.
func (f *fixture) becomeAgent() worker.Folder {
	folder := worker.FolderOf(f.e.Dirs, f.w.ID)
	testkit.Must(f.t, folder.Append(models.Event{Type: models.EventSession}))
	return folder
}

func TestCommentsFollowTheirLines(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 10", "a line that will be moved", "line 20", "twenty", "line 30", "thirty")
	f.comment(10, 10, "moves", "+a line that will be moved")
	f.comment(19, 20, "changes", " line 19", "-line 20", "+twenty")
	f.comment(30, 30, "stays", "+thirty")
	f.readAll()

	f.git("mv", "a.txt", "b.txt")
	f.edit(f.dir, "b.txt", "line 1", "line 1\nnew\nnew too", "a line that will be moved", "", "twenty", "20\n21")
	f.write("c.txt", "top\na line that will be moved\n")
	f.e = enginetest.In(f.e, f.main)
	for _, kind := range []models.ScopeKind{models.Unread, models.Everything} {
		testkit.Equal(t, "the places", f.places(kind), []string{"changes b.txt:20-22 true", "stays b.txt:32-32 false", "moves c.txt:2-2 false"})
	}
	hunks := f.load(models.Unread).Files[0].Hunks
	testkit.Equal(t, "the hunk for a comment", hunks[len(hunks)-1], models.Hunk{
		OldStart: 28, NewStart: 30, OldCount: 5, NewCount: 5, Lines: []string{" line 28", " line 29", " thirty", " line 31", " line 32"}, Read: true,
	})

	f.git("rm", "-qf", "b.txt")
	testkit.Equal(t, "with the file gone", f.places(models.Unread)[:2], []string{"changes a.txt:0-0 true", "stays a.txt:0-0 true"})
}

func TestCommentsWaitAsOneRedactedMessage(t *testing.T) {
	f := setUp(t)
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	f.edit(f.dir, "a.txt", "line 10", "token = "+token, "line 20", "twenty")
	f.comment(10, 10, "No secrets here", "-line 10", "+token = "+token)
	second := f.comment(20, 21, "Why?", "+twenty", " line 21")
	_, err := f.e.Reviews.Send(t.Context(), f.load(models.Unread))
	testkit.Refused(t, err, "a shell would run the comments")

	folder, shown := f.becomeAgent(), f.load(models.Unread)
	f.edit(f.dir, "a.txt", "line 1", "line 1\nnew")
	sent, err := f.e.Reviews.Send(t.Context(), shown)
	testkit.Must(t, err)
	testkit.Equal(t, "the states", []models.CommentState{sent[0].State, sent[1].State}, []models.CommentState{models.CommentQueued, models.CommentQueued})
	letters := folder.Letters()
	testkit.Equal(t, "the messages", len(letters), 1)
	text := testkit.Read(t, filepath.Join(string(folder), letters[0]+".letter"))
	testkit.Contains(t, text, `a.txt:11\n`, `No secrets here\n\na.txt:21-22\n`, `+twenty\n`, "Why?")
	if strings.Contains(text, token) {
		t.Errorf("the secret is in %s", text)
	}

	second.Body = "Why this?"
	edited, err := f.e.Reviews.Comment(t.Context(), shown, second)
	testkit.Must(t, err)
	testkit.Equal(t, "after an edit", fmt.Sprintln(edited[0].State, edited[1].State, edited[1].Body, folder.Letters()), "draft draft Why this? []\n")
}

func TestASentCommentGoesOnceItsAnswerIsRead(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 10", "ten", "line 30", "thirty")
	f.comment(10, 10, "mended", "+ten")
	f.comment(30, 30, "ignored", "+thirty")
	folder := f.becomeAgent()
	_, err := f.e.Reviews.Send(t.Context(), f.load(models.Unread))
	testkit.Must(t, err)
	letter := filepath.Join(string(folder), folder.Letters()[0])
	testkit.Must(t, os.Rename(letter+".letter", letter+".sent"))
	f.readAll()
	f.edit(f.dir, "a.txt", "ten", "TEN")
	testkit.Equal(t, "before", f.places(models.Unread), []string{"mended a.txt:10-10 true", "ignored a.txt:30-30 false"})
	f.readAll()
	testkit.Equal(t, "afterwards", f.places(models.Unread), []string{"ignored a.txt:30-30 false"})
}

func TestAPullRequestsThreadsShowInPlace(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 10", "ten")
	pull := models.PullRequest{State: models.PullReady, Head: f.commit(f.dir, "Ten"), Comments: []models.Comment{
		{ID: "t1", Author: "reviewer", Path: "a.txt", Line: 10, Body: "thread"}, {ID: "r1", Body: "on all of it"}, {ID: "t2", Path: "a.txt", Line: 999, Body: "too far"},
	}}
	testkit.Must(t, worker.FolderOf(f.e.Dirs, f.w.ID).Append(models.Event{Type: models.EventPull, Pull: &pull}))
	f.edit(f.dir, "a.txt", "line 1", "line 1\nnew")
	testkit.Equal(t, "the places", f.places(models.Unread), []string{"thread a.txt:11-11 false", "too far a.txt:41-41 false"})
	_, err := f.e.Reviews.Comment(t.Context(), f.load(models.Unread), models.LineComment{ID: "t1"})
	testkit.Refused(t, err, "not yours")
}

func TestVersion1OfAReviewAndOfALetterOpens(t *testing.T) {
	f := setUp(t)
	folder := worker.FolderOf(f.e.Dirs, f.w.ID)
	testkit.Must(t, os.CopyFS(string(folder), os.DirFS("testdata/v1")))
	f.edit(f.dir, "a.txt", "line 10", "ten")
	f.commit(f.dir, "Ten")
	ids := strings.NewReplacer("FORK", f.git("rev-parse", "main"), "TREE", f.git("rev-parse", "HEAD^{tree}"))
	testkit.Write(t, folder.ReviewFile(), ids.Replace(testkit.Read(t, folder.ReviewFile())))
	f.shows(models.Unread)
	testkit.Equal(t, "the comments", f.load(models.Unread).Comments, []models.LineComment{
		{ID: "k3v7q2ma", State: models.CommentQueued, Body: "Spell it out", Path: "a.txt", First: 10, Last: 10, Quote: []string{"-line 10", "+ten"}},
	})
	testkit.Refused(t, f.e.Workers.Manager.DeliverPost(t.Context(), f.w.ID), "is not running")
}
