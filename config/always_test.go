package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"jig/models"
)

func allow(command string) models.Rule {
	return models.Rule{Tool: "bash", Environment: "external", Effect: models.Write, Command: command, Decision: models.Allow}
}

func readAlways(t *testing.T, dir string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, AlwaysFile))
	must(t, err)
	return string(data)
}

func TestAnAlwaysRuleIsWrittenOnceAsShown(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	rule := allow("echo \"a\\b\"\n\x1b\u202e日本")
	must(t, AddAlways(dir, rule, rule))
	must(t, AddAlways(dir, rule))
	cfg := Load(Sources{UserDir: dir})
	if len(cfg.Problems) > 0 || len(cfg.Policy.Always) != 1 || cfg.Policy.Always[0].Rule != rule {
		t.Errorf("got %+v and %v", cfg.Policy.Always, cfg.Problems)
	}
	if text := readAlways(t, dir); !strings.HasSuffix(text, FormatRule(rule)) || !strings.Contains(text, "version = 1\n") {
		t.Errorf("the file is %q", text)
	}
}

func TestAddingKeepsCommentsAndLinks(t *testing.T) {
	dir := lay(t, files{"dotfiles/mine.toml": "version = 1 # mine"}).UserDir
	must(t, os.Symlink("dotfiles/mine.toml", filepath.Join(dir, AlwaysFile)))
	must(t, AddAlways(dir, allow("a")))
	_, err := os.Readlink(filepath.Join(dir, AlwaysFile))
	if text := readAlways(t, dir); err != nil || text != "version = 1 # mine\n\n"+FormatRule(allow("a")) {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestAFileThatCannotTakeTheRuleIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		"[[rules]\n":           "is not valid TOML",
		"version = 2\nnew = 1": "upgrade jig",
		"rules = []":           "would break the file",
		"[[rules]]\ntool = 'a'\ndecision = 'deny'": "does not allow",
	} {
		dir := lay(t, files{AlwaysFile: content}).UserDir
		err := AddAlways(dir, allow("a"))
		if err == nil || !strings.Contains(err.Error(), want) || readAlways(t, dir) != content {
			t.Errorf("%q: got %v and %q", content, err, readAlways(t, dir))
		}
	}
}

func TestAnswersAtOnceAreAllKept(t *testing.T) {
	dir := t.TempDir()
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if err := AddAlways(dir, allow(fmt.Sprint(i))); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if got := Load(Sources{UserDir: dir}).Policy.Always; len(got) != 8 {
		t.Errorf("%d rules are left", len(got))
	}
}

func TestVersion1RulesOpenWhole(t *testing.T) {
	want := models.Rule{Tool: "bash", Action: "git push", Environment: "external", Effect: models.Write, Command: "git push -u origin <value>", Decision: models.Allow}
	if cfg := Load(Sources{UserDir: "testdata/v1"}); len(cfg.Policy.Always) != 1 || cfg.Policy.Always[0].Rule != want || cfg.Problems != nil {
		t.Errorf("got %+v", cfg)
	}
}
