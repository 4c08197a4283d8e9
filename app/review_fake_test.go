package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"jig/models"
	"jig/models/diff"
	"jig/views/ui"
)

// fakeReviews shows one change in every scope, and remembers its calls.
type fakeReviews struct {
	diff  models.ReviewDiff
	calls []string
	// fail is the error of each method that has one.
	fail map[string]error
	// busy makes sent comments wait.
	busy bool
}

func (f *fakeReviews) call(method string, args ...any) error {
	f.calls = append(f.calls, strings.TrimSpace(fmt.Sprintln(append([]any{method}, args...)...)))
	return f.fail[method]
}

func (f *fakeReviews) Load(_ context.Context, worker string, scope models.ReviewScope) (models.ReviewDiff, error) {
	err := f.call("load", scope)
	f.diff.Worker, f.diff.Scope = worker, scope
	f.diff.Scope.Kind = max(scope.Kind, models.Unread)
	return f.diff, err
}

func (f *fakeReviews) Text(_ context.Context, _ models.ReviewDiff, path string) (lines []string, err error) {
	for n := range 90 {
		lines = append(lines, fmt.Sprint("// line ", n+1))
	}
	return lines, f.call("text", path)
}

func (f *fakeReviews) Mark(_ context.Context, d models.ReviewDiff, spots []models.Spot, read bool) (models.ReviewDiff, error) {
	if err := f.call("mark", spots, read); err != nil {
		return d, err
	}
	d.Files = slices.Clone(d.Files)
	for _, s := range spots {
		file := &d.Files[s.File]
		file.Hunks, file.Read = slices.Clone(file.Hunks), read
		for j := range file.Hunks {
			if s.Hunk == j || s.Hunk == models.WholeFile {
				file.Hunks[j].Read = read
			}
			file.Read = file.Read && file.Hunks[j].Read
		}
	}
	f.diff.Files = d.Files
	return d, nil
}

func (f *fakeReviews) Comment(_ context.Context, d models.ReviewDiff, c models.LineComment) ([]models.LineComment, error) {
	if err := f.call("comment on", d.To); err != nil {
		return d.Comments, err
	}
	all := slices.DeleteFunc(slices.Clone(f.diff.Comments), func(old models.LineComment) bool { return old.ID == c.ID })
	if c.ID == "" {
		c.ID = fmt.Sprint("c", len(f.calls))
	}
	if c.State = models.CommentDraft; c.Body != "" {
		all = append(all, c)
	}
	f.diff.Comments = all
	return all, nil
}

func (f *fakeReviews) Comments(context.Context, models.ReviewDiff) ([]models.LineComment, error) {
	return f.diff.Comments, f.call("comments")
}

func (f *fakeReviews) Send(context.Context, models.ReviewDiff) ([]models.LineComment, error) {
	if f.turn(models.CommentDraft, models.CommentQueued); !f.busy {
		f.turn(models.CommentQueued, models.CommentSent)
	}
	return f.diff.Comments, f.call("send")
}

func (f *fakeReviews) turn(from, to models.CommentState) {
	f.diff.Comments = slices.Clone(f.diff.Comments)
	for i, c := range f.diff.Comments {
		if c.State == from {
			f.diff.Comments[i].State = to
		}
	}
}

const somePatch = `diff --git a/api/orders.go b/api/orders.go
--- a/api/orders.go
+++ b/api/orders.go
@@ -41,4 +41,4 @@ type Server struct {
 func (s *Server) Get(
-	c context.Context,
+	ctx context.Context,
 	id string,
 ) (*Order, error) {
@@ -70,6 +70,5 @@ func (s *Server) List(
 	rows, err := s.db.Query(query)
-	log.Println("listing")
-	defer rows.Close()
 	if err != nil {
-		return nil, err
+		// The caller decides whether to try again, so the cause must survive the wrapping.
+		return nil, fmt.Errorf("list orders: %w", err)
 	}
diff --git a/api/orders_test.go b/api/orders_test.go
new file mode 100644
--- /dev/null
+++ b/api/orders_test.go
@@ -0,0 +1,3 @@
+package api
+
+func TestGet(t *testing.T) {}
diff --git a/go.sum b/go.sum
--- a/go.sum
+++ b/go.sum
@@ -1 +1 @@
-example.com/db v1.0.0 h1:old
+example.com/db v1.1.0 h1:needle
diff --git a/run.sh b/scripts/run.sh
old mode 100644
new mode 100755
similarity index 100%
rename from run.sh
rename to scripts/run.sh
`

func changeOf(patch string) models.ReviewDiff {
	return models.ReviewDiff{
		From: "read", To: "tree1", Files: diff.Parse(patch), Change: models.ChangeSet{Tree: "tree1", Fork: "fork", Files: 4},
		Commits: []models.Commit{{Hash: "a1f3c20bb", Subject: "Wrap the errors"}, {Hash: "9be77d1aa", Subject: "Rename c to ctx"}},
	}
}

func someChange() models.ReviewDiff {
	d := changeOf(somePatch)
	d.Files[1].Uncommitted, d.Files[2].Folded = true, "lock file"
	return d
}

func someComments() []models.LineComment {
	return []models.LineComment{
		{ID: "a", State: models.CommentSent, Changed: true, Path: "api/orders.go", First: 42, Last: 42, Quote: []string{"+\tcx context.Context,"}, Body: "Call it ctx."},
		{ID: "b", State: models.CommentSent, Path: "api/orders.go", First: 71, Last: 71, Quote: []string{"-\tdefer rows.Close()"}, Body: "Who closes them now?"},
		{ID: "c", State: models.CommentOnForge, Author: "maria", Path: "api/orders.go", First: 73, Last: 73, Body: "Is this logged twice?"},
		{ID: "d", State: models.CommentDraft, Path: "api/orders_test.go", Body: "Test the failure too."},
	}
}

// newFile is the patch of a file with some lines.
func newFile(name string, lines ...string) string {
	return fmt.Sprintf("diff --git a/%s b/%[1]s\nnew file mode 100644\n@@ -0,0 +1,%d @@\n+%s\n", name, len(lines), strings.Join(lines, "\n+"))
}

// reviewing opens the review of the first worker, after prepare has had its say.
func reviewing(t *testing.T, width, height int, prepare ...func(*fakeReviews)) (*session, *fakeReviews) {
	s := open(t, width, height)
	for _, change := range prepare {
		change(&s.engine.reviews)
	}
	s.send(busyDay())
	s.send(ui.ShowChange{Worker: "jwt-auth"})
	s.engine.reviews.calls = nil
	return s, &s.engine.reviews
}

// read presses each key after a look at the screen.
func (s *session) read(keys string) {
	for key := range strings.FieldsSeq(keys) {
		s.deliberately(key)
	}
}

// cursorIsOn looks at the last cursor of each line, since the list of files has one too.
func (s *session) cursorIsOn(text string) {
	s.t.Helper()
	for line := range strings.Lines(s.text()) {
		if at := strings.LastIndex(line, "▶"); at >= 0 && !strings.Contains(line[at:], " │") && strings.Contains(strings.Join(strings.Fields(line[at:]), " "), text) {
			return
		}
	}
	s.t.Fatalf("want the cursor on %q in\n%s", text, s.text())
}

func (f *fakeReviews) called(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(f.calls, want) {
		t.Fatalf("got calls %q, want %q", f.calls, want)
	}
	f.calls = nil
}
