package diff_test

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"jig/models"
	"jig/models/diff"
)

type (
	file  = models.FileDiff
	hunks = []models.Hunk
)

func lines(text string) []string { return strings.Split(text, "|") }

var patches = map[string]struct {
	text string
	want []file
}{
	"lines that look like headers": {
		"diff --git a/x y b/x y\nindex 1a..2b 100644\n--- a/x y\t\n+++ b/x y\t\n@@ -1,3 +1,3 @@ func f()\n--- a\n+++ b\n\n index \r\n" + diff.NoNewline,
		[]file{{Path: "x y", OldMode: "100644", NewMode: "100644", Lines: models.Lines{Added: 1, Removed: 1}, Hunks: hunks{
			{OldStart: 1, NewStart: 1, OldCount: 3, NewCount: 3, Heading: "func f()", Lines: lines("--- a|+++ b| | index \r|" + diff.NoNewline)},
		}}},
	},
	"an odd name, renamed and made executable": {
		"diff --git a/x \"b/\\377\\ty\"\nold mode 100644\nnew mode 100755\nsimilarity index 100%\nrename from x\nrename to \"\\377\\ty\"\n",
		[]file{{Path: "\xff\ty", OldPath: "x", OldMode: "100644", NewMode: "100755"}},
	},
	"a log, with an empty commit and a binary file": {
		"commit 1 Empty\ncommit 2 Add\n\ndiff --git a/p b/p\nnew file mode 100644\nindex 0..1\nBinary files /dev/null and b/p differ\ncommit 3 Last",
		[]file{{Commit: "commit 1 Empty"}, {Commit: "commit 2 Add", Path: "p", NewMode: "100644", Created: true, Binary: true}, {Commit: "commit 3 Last"}},
	},
	"a merge": {
		"diff --cc x\nindex 1,2..3\n--- a/x\n+++ b/x\n@@@ -1,1 -1,1 +1,1 @@@\n- ours\n--- a/x\n++both\n",
		[]file{{Path: "x", Notes: lines("@@@ -1,1 -1,1 +1,1 @@@|- ours|--- a/x|++both")}},
	},
	"no git header": {
		"--- x\n+++ x\n@@ -1 +0,0 @@\n-a\n--- a/y\n+++ b/z\n@@ -0,0 +1 @@\n+b\n",
		[]file{
			{Path: "x", Lines: models.Lines{Removed: 1}, Hunks: hunks{{OldStart: 1, NewStart: 1, OldCount: 1, Lines: lines("-a")}}},
			{Path: "z", OldPath: "y", Lines: models.Lines{Added: 1}, Hunks: hunks{{OldStart: 1, NewStart: 1, NewCount: 1, Lines: lines("+b")}}},
		},
	},
	"an envelope": {
		"*** Begin Patch\n*** Update File: a.sql\n*** Move to: b.sql\n@@ table\n--- old\n+++ new\n*** End of File\n*** Add File: c\n+c\n*** Delete File: d\n*** End Patch\n",
		[]file{
			{Path: "b.sql", OldPath: "a.sql", Lines: models.Lines{Added: 1, Removed: 1}, Hunks: hunks{{Heading: "table", Lines: lines("--- old|+++ new")}}},
			{Notes: lines("*** End of File")},
			{Path: "c", Created: true, Lines: models.Lines{Added: 1}, Hunks: hunks{{Lines: lines("+c")}}},
			{Path: "d", Deleted: true},
		},
	},
	"cut short, and longer than it says": {
		"@@ -1,9 +1,9 @@\n a\n[The rest is cut]\n@@ -0,0 +1 @@\n+b\n+c\n--- d\n\\ e\nindex f\n",
		[]file{
			{Hunks: hunks{{OldStart: 1, NewStart: 1, OldCount: 9, NewCount: 9, Lines: lines(" a")}}},
			{Notes: lines("[The rest is cut]"), Lines: models.Lines{Added: 1}, Hunks: hunks{{OldStart: 1, NewStart: 1, NewCount: 1, Lines: lines("+b")}}},
			{Notes: lines(`+c|--- d|\ e|index f`)},
		},
	},
}

func TestEachKindOfPatchIsRead(t *testing.T) {
	for name, c := range patches {
		if got := diff.Parse(c.text); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

// header matches the lines that become fields.
var header = regexp.MustCompile(`^(diff --|index |--- |\+\+\+ |@@|\*\*\* |(old|new|new file|deleted file) mode |rename |similarity |Binary files |$)`)

// contents counts the lines that files hold, and lists their names.
func contents(t *testing.T, files []file) (map[string]int, string) {
	kept, said := map[string]int{}, ""
	for _, file := range files {
		said += fmt.Sprintln(file.Path, file.OldPath)
		kept[file.Commit]++
		for _, note := range file.Notes {
			kept[note]++
		}
		for _, hunk := range file.Hunks {
			for i, line := range hunk.Lines {
				if kept[line]++; !strings.ContainsAny(line[:1], "+- ") && (line != diff.NoNewline || i == 0) {
					t.Errorf("a hunk has the line %q", line)
				}
			}
		}
	}
	return kept, said
}

func FuzzNoLineIsLost(f *testing.F) {
	for _, c := range patches {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		kept, said := contents(t, diff.Parse(text))
		for line := range strings.SplitSeq(text, "\n") {
			if kept[line]--; kept[line] >= 0 {
				continue
			}
			// A changed line can begin like a file's name, so that must at least be shown as one.
			name := strings.TrimSuffix(line[min(len(line), len("--- a/")):], "\t")
			named := strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")
			if !header.MatchString(line) || named && !strings.Contains(line, `"`) && !strings.Contains(line, "/dev/null") && !strings.Contains(said, name) {
				t.Errorf("%q is lost", line)
			}
		}
	})
}
