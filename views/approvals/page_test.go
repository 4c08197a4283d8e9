package approvals

import (
	"strings"
	"testing"

	"jig/models"
	"jig/views/ui"
)

func TestThePageHasEveryLineOfAPatchAsText(t *testing.T) {
	const log = "commit 1 Merge\ndiff --cc <x>\n@@@ -1 -1 +1 @@@\n -theirs\n" +
		"commit 2 Move\ndiff --git a/a b/b\nrename from a\nrename to b\n@@ -3 +3 @@ f\n--- old\n+<script>\n"
	got := Page(models.Request{}, ui.Look{Preview: models.Preview{Diff: log}}, "dark")
	for _, want := range []string{
		"<h2>commit 1 Merge", "<h3>&lt;x&gt;", `removed"> -theirs`, "renamed from a", "@@ -3,1 +3,1 @@ f", `removed">--- old`, `added">+&lt;script&gt;`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
