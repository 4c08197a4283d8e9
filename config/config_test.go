package config

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"

	"jig/models"
)

// files maps names to content. The repository's go into the checkout.
type files map[string]string

func lay(t testing.TB, all files) Sources {
	t.Helper()
	src := Sources{UserDir: t.TempDir(), Checkout: t.TempDir()}
	for name, content := range all {
		path := filepath.Join(src.UserDir, name)
		if name == RepoFile || name == LocalFile {
			path = filepath.Join(src.Checkout, name)
		}
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return src
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadGood(t *testing.T, all files) Config {
	t.Helper()
	cfg := Load(lay(t, all))
	if len(cfg.Problems) > 0 {
		t.Fatalf("problems: %v", cfg.Problems)
	}
	return cfg
}

func wantProblem(t *testing.T, cfg Config, want string) {
	t.Helper()
	if len(cfg.Problems) == 0 || !strings.Contains(cfg.Problems[0].String(), want) {
		t.Errorf("problems are %v, want the first to have %q", cfg.Problems, want)
	}
}

func TestNoFilesGiveTheDefaults(t *testing.T) {
	want := Config{
		Health: Health{SilenceThresholdSeconds: 300}, Approvals: Approvals{1800, "on-key"}, UI: UI{"system"}, Records: Retention{90},
		Checkpoints: Checkpoints{100, 4096}, Rescue: Room{4096}, Quarantine: Room{256}, Land: Land{CheckTimeoutMinutes: 15, Strategy: "squash"},
		Spawn: Spawn{MaxConcurrentWorkers: 3}, Daemon: Daemon{30}, GitHub: GitHub{AutoCleanupMerged: true},
		Issues: Issues{Provider: "file", Folder: "issues"}, Notify: Notify{Desktop: true},
		Spill: Retention{7}, Memory: Memory{Recall: Recall{Enabled: true, Max: 3, MinScore: 2, MaxNotes: 1}},
		Sandbox: Sandbox{Network: Network{Mode: NetworkOpen}, Background: Background{4, 240, 12}},
	}
	if got := loadGood(t, nil); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFormatsSpellingsAndEncodingsReadAlike(t *testing.T) {
	const toml = "[worktree]\non_create = \"\"\"\nmake é\nls\"\"\"\n[records]\nretention_days = 1_000\n"
	crlf := strings.ReplaceAll(toml, "\n", "\r\n")
	wide := func(order binary.AppendByteOrder, text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	for name, all := range map[string]files{
		"plain":        {UserTOML: toml},
		"BOM and CRLF": {UserTOML: "\ufeff" + crlf},
		"UTF-16 LE":    {UserTOML: wide(binary.LittleEndian, "\ufeff"+crlf)},
		"UTF-16 BE":    {UserTOML: wide(binary.BigEndian, "\ufeff"+crlf)},
		"dotted":       {UserTOML: "worktree.onCreate = \"make é\\nls\"\nrecords = {retentionDays = 1000}"},
		"JSON":         {UserJSON: "\ufeff" + `{"$schema": "x", "worktree": {"onCreate": "make \u00e9\nls"}, "records": {"retentionDays": 1000}}`},
		"both":         {UserJSON: `{"records": {"retention_days": 1000}}`, UserTOML: `worktree.on_create = "make é\nls"`},
	} {
		t.Run(name, func(t *testing.T) {
			if cfg := loadGood(t, all); cfg.Records.RetentionDays != 1000 || cfg.Worktree.OnCreate != "make é\nls" {
				t.Errorf("got %+v and %+v", cfg.Records, cfg.Worktree)
			}
		})
	}
}

func TestABadSettingIsPlacedAndItsSectionFallsBack(t *testing.T) {
	for line, want := range map[string]string{
		`wait_secnds = 5`:      "config.toml:3: approvals.wait_secnds: is not a known key; did you mean wait_seconds?",
		`colour = 5`:           "use one of wait_seconds, open_in_browser",
		`wait_seconds = "5"`:   "is text in quotes; write a whole number from 1 to 82800",
		`wait_seconds = true`:  "is true or false",
		`wait_seconds = 1.9`:   "is a fraction",
		`wait_seconds = 0`:     "is 0;",
		`wait_seconds = 82801`: "is 82801;",
		`openInBrowser = "x"`:  "is set twice",
		`"a\nb\u001b" = 1`:     "approvals.a?b?:",
	} {
		cfg := Load(lay(t, files{UserTOML: "[approvals]\nopen_in_browser = \"always\"\n" + line + "\n[ui]\ntheme = \"dark\""}))
		wantProblem(t, cfg, want)
		if cfg.Approvals != (Approvals{1800, "on-key"}) || cfg.UI.Theme != "dark" || cfg.Policy.Broken != nil {
			t.Errorf("%s: got %+v", line, cfg)
		}
	}
}

func TestASectionInBothUserFilesIsAnError(t *testing.T) {
	cfg := Load(lay(t, files{UserTOML: `ui.theme = "dark"`, UserJSON: "{\n\"ui\": {\"theme\": \"light\"}}"}))
	wantProblem(t, cfg, "jig.json:2: ui: is also set at ")
	if cfg.UI.Theme != "system" {
		t.Errorf("the theme is %s", cfg.UI.Theme)
	}
}

func TestARepositorySetsOnlyItsOwnKeys(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	src := lay(t, files{
		UserTOML:  "[worktree]\ndir = \"~/trees\"\nbase = \"main\"\non_create = \"mine\"",
		RepoFile:  "[worktree]\ndir = \"/etc\"\ncopy = [\".env\"]\non_create = \"shared\"\n[records]\nretention_days = 1",
		LocalFile: "[worktree]\non_create = \"local\"",
	})
	cfg := Load(src)
	if want := (Worktree{Dir: "/home/me/trees", Base: "main", Copy: []string{".env"}, OnCreate: "local"}); !reflect.DeepEqual(cfg.Worktree, want) {
		t.Errorf("got %+v", cfg.Worktree)
	}
	want := []models.Program{
		{File: filepath.Join(src.Checkout, RepoFile), Key: CopyKey, Text: ".env"},
		{File: filepath.Join(src.Checkout, LocalFile), Key: OnCreateKey, Text: "local"},
	}
	if !reflect.DeepEqual(cfg.Programs, want) || cfg.Records.RetentionDays != 90 || len(cfg.Problems) != 2 || len(cfg.Files) != 3 {
		t.Errorf("got %+v", cfg)
	}
}

func TestOnlyARepositorysCommandNeedsTrust(t *testing.T) {
	cfg := loadGood(t, files{UserTOML: `worktree.on_create = "mine"`, RepoFile: `worktree.base = "dev"`})
	if cfg.Worktree.OnCreate != "mine" || cfg.Programs != nil {
		t.Errorf("got %+v", cfg)
	}
}

func TestCopyStaysInsideTheCheckout(t *testing.T) {
	for _, path := range []string{"../x", "/etc/passwd", "~/.ssh", "a/../../b", "link/../b", ".", ".git/config", ""} {
		cfg := Load(lay(t, files{RepoFile: "[worktree]\non_create = \"x\"\ncopy = [\"" + path + "\"]"}))
		wantProblem(t, cfg, "jig.toml:3: worktree.copy")
		if !reflect.DeepEqual(cfg.Worktree, Worktree{}) || cfg.Programs != nil {
			t.Errorf("%q: got %+v", path, cfg)
		}
	}
}

func TestWhatIsNoConfigFileBreaksThePolicy(t *testing.T) {
	write := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o600) }
	}
	for want, create := range map[string]func(string) error{
		"is not a regular file":     func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"move it away":              func(path string) error { return os.Mkdir(path, 0o700) },
		"file that does not exist":  func(path string) error { return os.Symlink("gone", path) },
		"is larger than 512 KiB":    write(strings.Repeat("#\n", MaxFileSize)),
		":2: is not UTF-8":          write("\n# caf\xe9"),
		"is not UTF-8 text":         write("abc\x00"),
		"nested too deeply":         write("a = " + strings.Repeat("[", 400_000)),
		"remove the Markdown fence": write("```toml\n"),
		"retype the spaces":         write("a =\u00a01\n"),
	} {
		dir := t.TempDir()
		must(t, create(filepath.Join(dir, UserTOML)))
		cfg := Load(Sources{UserDir: dir})
		if wantProblem(t, cfg, want); cfg.Policy.Broken == nil {
			t.Errorf("%s: the policy is not broken", want)
		}
	}
}

func FuzzAnyTextDecodesWithoutPanic(f *testing.F) {
	f.Add("[[rules]]\ntool = \"bash\"\ndecision = 'deny'\n[environments.a]\ntargets = [\"x\", {a.b = 1}]\n")
	f.Add(`{"rules": [{"tool": "a\u00e9", "decision": "deny"}], "ui": {"theme": null}, "x": [1.5, -2, true]}`)
	f.Add("[a\n[[a]]\n[a.b]\nx = \"\n{\"a\\")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{UserTOML, UserJSON} {
			cfg, doc := Config{}, parse(name, []byte(text))
			d := decoder{cfg: &cfg, file: name, layer: &cfg.Policy.User}
			d.sections(&doc, map[string]Origin{})
			for _, p := range cfg.Problems {
				if strings.Contains(p.String(), "\n") {
					t.Errorf("%q is not one line", p)
				}
			}
		}
	})
}
