package shell

import (
	"strings"
	"testing"
)

func TestWhatALineWouldLoseIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		"rm -rf src":                       "src",
		"git show HEAD:a.go > a.go":        "a.go",
		"echo x >> log":                    "",
		"echo x | tee a":                   "a",
		"echo x | tee -a a":                "",
		"mv a b":                           "b b/a",
		"truncate -s 0 a":                  "a",
		"dd if=a of=b":                     "b",
		"sed -i s/a/b/ c":                  "",
		"find . -name '*.o' -delete":       "*.o",
		"git diff | git apply -R":          "changes",
		"git apply -R --check p":           "",
		"git rebase --abort":               "changes",
		"git reset --hard":                 "changes",
		"git clean -fdx":                   "ignored",
		"git stash drop":                   "",
		"git worktree remove --force ../a": "",
	} {
		var lost []string
		for _, part := range mustParse(t, line) {
			if part.Discards != "" {
				lost = append(lost, string(part.Discards))
			}
			for _, file := range part.Files {
				if file.Lost {
					lost = append(lost, strings.TrimPrefix(file.Path, scope.Cwd+"/"))
				}
			}
		}
		if got := strings.Join(lost, " "); got != want {
			t.Errorf("%s loses %q, want %q", line, got, want)
		}
	}
}
