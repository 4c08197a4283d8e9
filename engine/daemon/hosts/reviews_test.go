package hosts

import (
	"fmt"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestOnlyAHunkThatGitCouldMakeReachesTheScreen(t *testing.T) {
	const unended = `\ No newline at end of file`
	for _, h := range []models.Hunk{{}, {Lines: []string{""}}, {Lines: []string{unended}}, {Lines: []string{"é"}}, {NewStart: -1, Lines: []string{"+"}}} {
		testkit.Equal(t, fmt.Sprint(h), malformed(h), true)
	}
	testkit.Equal(t, "a sound one", malformed(models.Hunk{OldStart: 1, NewStart: 1, Lines: []string{" ", "-a", unended, "+b"}}), false)
}
