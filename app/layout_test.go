package app

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// source is a Go file, by its folder in the module.
type source struct {
	dir, file, text string
	imports         []string
}

// forTests reports whether a folder's code is only there to be used by tests.
func forTests(dir string) bool {
	return under(dir, "app/e2e") || under(dir, "app/bench") || dir == "engine/sys/testkit" || strings.HasSuffix(dir, "test")
}

func under(dir, parent string) bool { return dir == parent || strings.HasPrefix(dir, parent+"/") }

// sources returns the files that ship.
func sources(t *testing.T) []source {
	return slices.DeleteFunc(everySource(t), func(s source) bool { return forTests(s.dir) || s.isTest() })
}

func (s source) isTest() bool { return strings.HasSuffix(s.file, "_test.go") }

func everySource(t *testing.T) (all []source) {
	err := fs.WalkDir(os.DirFS(".."), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && file != "." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if path.Ext(file) != ".go" {
			return nil
		}
		text, err := os.ReadFile(filepath.Join("..", file))
		if err != nil {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.ImportsOnly)
		if err != nil {
			return err
		}
		s := source{dir: path.Dir(file), file: file, text: string(text)}
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			s.imports = append(s.imports, imported)
		}
		all = append(all, s)
		return nil
	})
	if err != nil || len(all) < 50 {
		t.Fatalf("found %d files: %v", len(all), err)
	}
	return all
}

// forbidden returns the rule that an import breaks, if any.
func forbidden(dir, imported string) string {
	first, _, _ := strings.Cut(imported, "/")
	if own, ok := strings.CutPrefix(imported, "jig/"); ok {
		return forbiddenOwn(dir, own)
	}
	switch {
	case (dir == "models" || dir == "assets") && strings.Contains(first, "."):
		return "models and assets use the standard library only"
	case first == "charm.land" && !under(dir, "views") && dir != "app":
		return "only the screen uses the UI libraries"
	case strings.HasSuffix(imported, "lipgloss/v2/compat"):
		return "it queries the terminal when the program starts"
	case strings.HasSuffix(imported, "spf13/viper") && dir != "config":
		return "only config imports viper"
	case strings.HasSuffix(imported, "spf13/cobra") && dir != "app/cli":
		return "only app/cli imports cobra"
	case imported == "os/exec" && dir != "engine/sys/proc":
		return "only proc starts programs"
	case strings.HasSuffix(imported, "/fsnotify") && dir != "engine/sys/fswatch":
		return "fswatch is the one file watcher"
	case strings.HasSuffix(imported, "/flock") && dir != "engine/sys/store" && dir != "config":
		return "store has the engine's locks"
	}
	return ""
}

func forbiddenOwn(dir, imported string) string {
	layer := func(dir string) string { first, _, _ := strings.Cut(dir, "/"); return first }
	may := map[string][]string{
		".":      {"app"},
		"app":    {"app", "views", "engine", "config", "models", "assets"},
		"views":  {"views", "models"},
		"engine": {"engine", "config", "models", "assets"},
		"config": {"config", "models"},
		"models": {"models"},
	}
	switch {
	case forTests(imported):
		return "test helpers are not shipped"
	case !slices.Contains(may[layer(dir)], layer(imported)):
		return "imports point down"
	case layer(dir) == "views" && layer(imported) == "views" && imported != "views/ui":
		return "no pane imports another"
	case dir == "app" && layer(imported) == "engine":
		return "the root model knows the engine only through the panes' interfaces"
	case layer(imported) == "engine":
		return forbiddenInEngine(dir, imported)
	}
	return ""
}

// groups are the engine's folders. Each imports only itself and those after it.
var groups = []string{"admin", "daemon", "extend", "guard", "memory", "work", "agent", "sys"}

// rank is a folder's place among the groups, or -1 for one above them all.
func rank(dir string) int {
	return slices.IndexFunc(groups, func(group string) bool { return under(dir, "engine/"+group) })
}

func forbiddenInEngine(dir, imported string) string {
	const gate, shell = "engine/guard/gate", "engine/guard/shell"
	agentAdapter := path.Dir(imported) == "engine/agent" && imported != "engine/agent/settings" && imported != "engine/agent/registry"
	switch {
	case rank(imported) < rank(dir):
		return "a group imports only those below it"
	case (dir == gate || dir == shell) && imported != shell && imported != "engine/sys/chars":
		return "the gate is a pure function of call and policy"
	case agentAdapter && dir != "engine/agent/registry" && dir != "engine/admin/demo":
		return "only the registry chooses agents"
	case path.Dir(imported) == "engine/work/mux" && dir != "engine/work":
		return "only the package work chooses multiplexers"
	}
	return ""
}

func TestEveryEnginePackageIsInAGroup(t *testing.T) {
	for _, s := range everySource(t) {
		if strings.HasPrefix(s.dir, "engine/") && rank(s.dir) < 0 && !forTests(s.dir) {
			t.Errorf("%s is in none of the groups %q", s.file, groups)
		}
	}
}

func TestImportsFollowTheLayout(t *testing.T) {
	for _, s := range sources(t) {
		for _, imported := range s.imports {
			if rule := forbidden(s.dir, imported); rule != "" {
				t.Errorf("%s imports %s, but %s", s.file, imported, rule)
			}
		}
	}
}

func TestTheRulesCatchWhatTheyAreFor(t *testing.T) {
	for _, bad := range [][2]string{
		{"engine/work/worker", "jig/views/ui"}, {"engine", "charm.land/lipgloss/v2"}, {"views/workers", "jig/views/approvals"},
		{"views/workers", "jig/engine"}, {"models", "jig/config"}, {"engine/guard/hook", "jig/engine/agent/claude"},
		{"engine/sys/git", "os/exec"}, {"engine/guard/gate", "jig/engine/sys/store"}, {"engine", "github.com/spf13/viper"},
		{"engine/work/worker", "jig/engine/guard/sandbox"}, {"engine/sys/ipc", "jig/engine/agent"}, {"engine/admin/demo", "jig/engine"},
	} {
		if forbidden(bad[0], bad[1]) == "" {
			t.Errorf("%s may import %s", bad[0], bad[1])
		}
	}
}

func TestOnlyItsAdapterNamesAnAgentOrAMultiplexer(t *testing.T) {
	for _, s := range sources(t) {
		for name, home := range map[string]string{
			"claude": "engine/agent/claude", "codex": "engine/agent/codex", "gemini": "engine/agent/gemini", "pi": "engine/agent/pi",
			"tmux": "engine/work/mux/tmux", "herdr": "engine/work/mux/herdr",
		} {
			if s.dir != home && strings.Contains(s.text, `"`+name+`"`) {
				t.Errorf("%s has the string %q, which belongs in %s", s.file, name, home)
			}
		}
	}
}

// rawSignals matches the ways to send a signal, or to have one sent, that do
// not check the pid. A bare os.Process is one, since it has Kill and Signal.
var rawSignals = regexp.MustCompile(`\b(syscall|unix)\.(Kill|Tgkill|PidfdSendSignal|SYS_\w*(KILL|SIGNAL|SIGQUEUEINFO)|F_SETOWN\w*)\b` +
	`|\bos\.(FindProcess|StartProcess)\(|\bexec\.CommandContext\(|\.Process\.(Kill|Signal)\b|\bPdeathsig\b`)

func TestEverySignalGoesThroughTheFunctionThatChecksItsPid(t *testing.T) {
	allowed := map[string][]string{
		"engine/sys/proc/signal.go":       {"syscall.Kill"},
		"engine/sys/proc/tether_linux.go": {"unix.F_SETOWN"},        // after the same check
		"engine/sys/proc/run.go":          {"exec.CommandContext("}, // with a Cancel of its own
		// These keep the starting thread alive, since the signal comes when it ends.
		"engine/sys/proc/dependent_linux.go":  {"Pdeathsig"},
		"engine/sys/testkit/init_linux.go":    {"Pdeathsig"},
		"engine/sys/testkit/isolate_linux.go": {"Pdeathsig"},
	}
	for _, s := range everySource(t) {
		if s.file == "app/layout_test.go" {
			continue
		}
		found := rawSignals.FindAllString(s.text, -1)
		if !slices.Equal(found, allowed[s.file]) {
			t.Errorf("%s uses %q, and may use only %q; call proc.Signal or proc.SignalGroup", s.file, found, allowed[s.file])
		}
	}
}

func TestEveryPackageThatCanStartAProcessIsolatesItsTests(t *testing.T) {
	all := everySource(t)
	starts := map[string]bool{"os/exec": true}
	canStart := func(s source) bool { return slices.ContainsFunc(s.imports, func(p string) bool { return starts[p] }) }
	for known := 0; known < len(starts); {
		known = len(starts)
		for _, s := range all {
			if !s.isTest() && canStart(s) {
				starts["jig/"+s.dir] = true
			}
		}
	}
	isolates := regexp.MustCompile(`(?s)func TestMain\(.*\b(testkit|rig)\.Main\(m\b`)
	needs, has := map[string]bool{}, map[string]bool{"engine/sys/testkit": true}
	for _, s := range all {
		if s.isTest() {
			needs[s.dir] = needs[s.dir] || starts["jig/"+s.dir] || canStart(s)
			has[s.dir] = has[s.dir] || isolates.MatchString(s.text)
		}
	}
	if !needs["engine/work/worker"] {
		t.Error("the rule misses a package that starts processes")
	}
	for dir, needed := range needs {
		if needed && !has[dir] {
			t.Errorf("the tests of %s can start processes; give them `func TestMain(m *testing.M) { testkit.Main(m) }`", dir)
		}
	}
}
