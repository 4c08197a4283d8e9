package review_test

import (
	"fmt"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestManyFilesAreEachShownOnce(t *testing.T) {
	for _, folder := range []string{"a new folder", "a.txt"} {
		f := setUp(t, "z.txt", numbered("z", 20))
		f.git("mv", "z.txt", "0.txt")
		f.git("rm", "-q", "a.txt")
		for i := range 100 {
			f.write(fmt.Sprintf("%s/%03d", folder, i), fmt.Sprintln("file", i))
		}
		d := f.load(models.Everything)
		testkit.Equal(t, "the files, and the first one's old name", fmt.Sprintln(len(d.Files), d.Files[0].OldPath), "102 z.txt\n")
		testkit.Equal(t, "the lines", d.Change.Lines, models.Lines{Added: 100, Removed: 40})
	}
}
