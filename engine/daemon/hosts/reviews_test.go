package hosts

import (
	"fmt"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestOnlyAHunkThatGitCouldMakeReachesTheScreen(t *testing.T) {
	const unended = `\ No newline at end of file`
	for _, lines := range [][]string{nil, {""}, {unended}, {"é"}} {
		testkit.Equal(t, fmt.Sprint(lines), malformed(models.Hunk{OldStart: 1, NewStart: 1, Lines: lines}), true)
	}
	testkit.Equal(t, "one before the first line", malformed(models.Hunk{Lines: []string{"+"}}), true)
	testkit.Equal(t, "a sound one", malformed(models.Hunk{OldStart: 1, NewStart: 1, Lines: []string{" ", "-a", unended, "+b"}}), false)
}
