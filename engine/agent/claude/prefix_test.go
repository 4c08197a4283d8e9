package claude_test

import (
	"strings"
	"testing"

	"jig/engine/agent/claude"
)

func TestTheModelsCommandIsFoundWholeInALine(t *testing.T) {
	const before = `source /h/.claude/shell-snapshots/snapshot-zsh-1.sh || true && { eval 'setup' || :; } && eval `
	for _, command := range []string{"ls", "echo 'a' \"b\" $c\r\n# d", "x' && eval 'y' && pwd -P >| /z", "cat <<'E'\né\nE"} {
		for _, after := range []string{" && pwd -P >| /tmp/cwd", " < /dev/null && pwd -P >| /tmp/cwd"} {
			line, err := claude.Agent{}.Split(before + "'" + strings.ReplaceAll(command, "'", `'"'"'`) + "'" + after)
			if err != nil || line.Command != command || line.Before != before || line.After != after || line.Shell != "zsh" {
				t.Errorf("%q: got %+v, %v", command, line, err)
			}
		}
	}
	for _, word := range []string{"make", "./gradlew", "A=b", "./run_all-2.sh"} {
		if line, err := (claude.Agent{}).Split(before + word + " < /dev/null && pwd -P >| /tmp/cwd"); err != nil || line.Command != word {
			t.Errorf("%q: got %+v, %v", word, line, err)
		}
	}
	for _, unknown := range []string{"", "ls && pwd -P >| /tmp/cwd", `eval "$x" && pwd -P >| /tmp/cwd`, "eval 'ls", "eval $x", "eval *"} {
		if line, err := (claude.Agent{}).Split(unknown); err == nil {
			t.Errorf("%q was read as %+v", unknown, line)
		}
	}
}
