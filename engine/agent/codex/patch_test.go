package codex_test

import (
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/models"
)

func patch(lines ...string) string {
	return "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch"
}

// effect lists the files that a call writes (+) and deletes (-).
func effect(tool, text string) string {
	report, err := parse("PreToolUse", command(tool, text))
	if err != nil {
		return "error"
	}
	words := []string{report.Call.Tool}
	for _, change := range report.Call.Changes {
		words = append(words, map[bool]string{false: "+", true: "-"}[change.Deletes]+change.Path)
	}
	return strings.Join(words, " ")
}

func TestAPatchNamesEveryFileThatCodexWouldChange(t *testing.T) {
	for text, want := range map[string]string{
		patch("*** Add File: a", "+*** Delete File: x", "*** Delete File: /b"): "edit +a -/b",
		patch("*** Update File: a", "*** Move to: ../b", "-x", "+y"):           "edit -a +../b",
		patch("*** Update File: a", "*** End of File", "*** Move to: b", "+y"): "edit -a +b",
		patch("*** Add File: a", "+x", "  *** Delete File: b"):                 "edit +a -b",
		patch("*** Update File: a", "+x", " *** Delete File: b"):               "edit +a",
		patch("*** Add File: .envrc\u00a0\r", "+x"):                            "edit +.envrc",
		patch("*** Environment ID: local", "*** Delete File: a"):               "edit -a",
		"<<'EOF'\n" + patch("*** Delete File: a") + "\nEOF\n":                  "edit -a",

		patch("*** Environment ID: far", "*** Delete File: a"):             "error",
		patch("*** Delete File: a", "*** End Patch", "*** Delete File: b"): "error",
		patch("*** Update File: a", "+x", "*** Move to: b"):                "error",
		patch("*** Update File: a", "@@"):                                  "error",
		patch("*** Add File: a", "x"):                                      "error",
		patch("*** Copy File: a"):                                          "error",
		patch("*** Delete File: link/../a"):                                "error",
		patch("*** Delete File: ~/a"):                                      "error",
		"*** Begin Patch\n*** End Patch":                                   "error",
		"*** Begin Patch\n*** Delete File: a":                              "error",
		"":                                                                 "error",
	} {
		if got := effect("apply_patch", text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAPatchThroughTheShellIsAnEditOrAnError(t *testing.T) {
	body := "\n" + patch("*** Add File: a", "+$(date)") + "\nEOF"
	for line, want := range map[string]string{
		"apply_patch <<'EOF'" + body + "\n":                           "edit +a",
		`cd "my dir" && applypatch <<"EOF"` + body:                    "edit +my dir/a",
		"apply_patch <<EOF\n" + patch("*** Delete File: a") + "\nEOF": "edit -a",
		"grep -r apply_patch .":                                       "bash",
		"cat > notes <<'EOF'\napply_patch" + body:                     "bash",
		"apply_patch <<EOF" + body:                                    "error",
		"apply_patch <<'EOF'" + body + "\ngit push":                   "error",
		"apply_patch <<'EOF' > log" + body:                            "error",
		"apply_patch <<'EOF' && git push" + body:                      "error",
		"PATH=. apply_patch <<'EOF'" + body:                           "error",
		"cd $HOME && apply_patch <<'EOF'" + body:                      "error",
		"cd ~ && apply_patch <<'EOF'" + body:                          "error",
		"cd a; apply_patch <<'EOF'" + body:                            "error",
		"apply_patch < change.patch":                                  "error",
		"apply_patch <<'END'" + body:                                  "error",
	} {
		if got := effect("Bash", line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestAPatchTakenFromAShellCallEndsThatCall(t *testing.T) {
	fields := `"tool_use_id":"inner","parent_tool_use_id":"outer","workspace_cwd":"/src","tool_response":"ok",` + command("apply_patch", patch("*** Delete File: a"))
	if before, err := parse("PreToolUse", fields); err != nil || before.Kind != agent.Other {
		t.Errorf("before: got %+v, %v", before, err)
	}
	if after, err := parse("PostToolUse", fields); err != nil || after.Call.ID != "outer" || after.Call.Tool != models.ToolEdit {
		t.Errorf("after: got %+v, %v", after, err)
	}
}

func TestAPatchIsShownAsADiff(t *testing.T) {
	report, err := parse("PreToolUse", command("apply_patch", patch(
		"*** Add File: a", "+1", "*** Update File: b", "*** Move to: c", "@@ func f", "", "-2", "+3", "*** Delete File: d")))
	const want = "--- /dev/null\n+++ a\n@@ -0,0 +1,1 @@\n+1\n--- b\n+++ c\n@@ func f\n \n-2\n+3\n--- d\n+++ /dev/null\n"
	if err != nil || report.Call.Patch != want {
		t.Errorf("got %q, %v", report.Call.Patch, err)
	}
}

func FuzzAnEditAlwaysNamesItsFiles(f *testing.F) {
	f.Add(patch("*** Update File: a", "*** Move to: b", "@@", "+x", "*** End of File"))
	f.Add("cd a && apply_patch <<'EOF'\n" + patch("*** Add File: a") + "\nEOF")
	f.Fuzz(func(t *testing.T, text string) {
		if effect("apply_patch", text) == "edit" || effect("Bash", text) == "edit" {
			t.Errorf("%q is an edit of nothing", text)
		}
	})
}
