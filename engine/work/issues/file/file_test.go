package file

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"jig/engine/sys/testkit"
	"jig/engine/work/issues"
	"jig/models"
)

const plannedText, doneText = "**Status:** Planned\n", "**Status:** Done\n"

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(testkit.Isolate(t), "issues")
	for name, text := range files {
		testkit.Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

// listed returns the keys, with a ! after each blocked one.
func listed(t *testing.T, dir string, labels ...string) string {
	t.Helper()
	list, err := New(dir).List(t.Context(), labels)
	testkit.Must(t, err)
	var keys []string
	for _, issue := range list {
		if issue.Blocked {
			issue.Key += "!"
		}
		keys = append(keys, issue.Key)
	}
	return strings.Join(keys, " ")
}

func TestListsUnfinishedIssuesWithAllLabels(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"a.md": plannedText + "Labels: Auto, api", "api/b.MD": "Labels: auto", "c.md": doneText + "Labels: auto",
		"notes.txt": plannedText, "README.md": plannedText, "TEMPLATE.md": plannedText,
		"_templates/bug.md": plannedText, ".a.md": plannedText,
	})
	for labels, want := range map[string]string{"": "a api/b", "AUTO": "a api/b", "auto api": "a", "other": ""} {
		if got := listed(t, dir, strings.Fields(labels)...); got != want {
			t.Errorf("%q: got %q, want %q", labels, got, want)
		}
	}
	if got := listed(t, dir+"-absent"); got != "" {
		t.Errorf("no folder: %q", got)
	}
}

func TestGetTakesAKeyAsPeopleTypeIt(t *testing.T) {
	p := New(folderOf(t, map[string]string{"api/paging.md": "# Page\n\n" + plannedText + "\nDo it.\n", "x/same.md": "", "y/same.md": ""}))
	want := models.Issue{Key: "api/paging", Title: "Page", Body: plannedText + "\nDo it.", Planned: true}
	for _, key := range []string{"api/paging", "api/paging.md", "paging", "Paging.md", "./issues/api/paging.md"} {
		if got, err := p.Get(t.Context(), key); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", key, got, err)
		}
	}
	if _, err := p.Get(t.Context(), "same"); err == nil || !strings.Contains(err.Error(), `"x/same.md" or "y/same.md"`) {
		t.Errorf("an ambiguous name: %v", err)
	}
	if got, err := p.Get(t.Context(), "x/same"); err != nil || got.Title != "same" {
		t.Errorf("no heading: %+v, %v", got, err)
	}
}

func TestNoKeyLeadsOutOfTheFolder(t *testing.T) {
	dir := folderOf(t, map[string]string{"a.md": plannedText, "b.md": "Depends-On: ../out/done", "../out/done.md": doneText})
	outside := filepath.Join(filepath.Dir(dir), "out")
	for link, target := range map[string]string{"file.md": "../out/done.md", "sub": outside, "twin.md": "a.md"} {
		testkit.Must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	testkit.Must(t, syscall.Mkfifo(filepath.Join(dir, "pipe.md"), 0o600))
	for _, key := range []string{"../out/done", outside + "/done.md", "issues/../../out/done", "file", "sub/done", "done", "pipe", "", "."} {
		if _, err := New(dir).Get(t.Context(), key); !errors.Is(err, issues.ErrNotFound) {
			t.Errorf("%q: %v", key, err)
		}
	}
	if got := listed(t, dir); got != "a b!" {
		t.Errorf("got %q", got)
	}
}

func TestADependencyBlocksUnlessItIsKnownToBeFinished(t *testing.T) {
	const on = "**Depends-On:** "
	dir := folderOf(t, map[string]string{
		"old/done.md": doneText, "open.md": plannedText, "x/twin.md": doneText, "y/twin.md": "",
		"loop1.md": doneText + on + "loop2", "loop2.md": doneText + on + "loop1",
		"cafe\u0301.md": doneText, "a.md": on + "done, Café", "b.md": on + "done, open", "c.md": on + "missing", "d.md": on + "d",
		"e.md": on + "loop1", "f.md": on + "twin", "x/g.md": on + "twin, [it](../old/done.md)",
	})
	if got, want := listed(t, dir), "a b! c! d! e! f! open x/g y/twin"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnUnreadableFileBlocksAndHidesNothing(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"a.md": plannedText, "big.md": doneText + strings.Repeat("x", maxSize), "binary.md": plannedText + "\x00",
		"z.md": "Depends-On: big",
	})
	if got := listed(t, dir); got != "a big! binary! z!" {
		t.Errorf("got %q", got)
	}
	if _, err := New(dir).Get(t.Context(), "big"); err == nil || !strings.Contains(err.Error(), "larger than 256 KiB") {
		t.Errorf("got %v", err)
	}
}

func TestMissingPermissionHidesNothingElse(t *testing.T) {
	testkit.ObeyFileModes(t)
	dir := folderOf(t, map[string]string{"a.md": plannedText, "b.md": plannedText, "sub/c.md": plannedText})
	testkit.Must(t, errors.Join(os.Chmod(dir+"/a.md", 0), os.Chmod(dir+"/sub", 0)))
	t.Cleanup(func() { _ = os.Chmod(dir+"/sub", 0o700) })
	if got := listed(t, dir); got != "a! b sub/!" {
		t.Errorf("got %q", got)
	}
}
