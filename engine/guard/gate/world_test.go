package gate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/config"
	"jig/engine/sys/testkit"
	"jig/models"
)

const (
	allow = models.Allow
	ask   = models.Ask
	deny  = models.Deny
)

// world is a throw-away machine under /tmp: a home with a main checkout and one
// worktree in it, and a second repository beside that.
type world struct {
	t       testing.TB
	home    string
	at      Place
	env     map[string]string
	machine Machine
	policy  *Policy
}

func newWorld(t testing.TB) *world {
	home := filepath.Join(testkit.Dir(t), "home")
	w := &world{t: t, home: home, env: map[string]string{}}
	w.at = Place{Root: home + "/trees/api", Checkout: home + "/code/app"}
	w.machine = Machine{
		Home: home, Temp: filepath.Dir(home) + "/tmp", Readlink: os.Readlink,
		Getenv:    func(name string) string { return w.env[name] },
		ConfigDir: home + "/.config/jig", StateDir: home + "/state", RuntimeDir: home + "/run/jig",
		Secret: []string{home + "/.agent/login.json"}, Guarded: []string{home + "/.agent"},
		GuardedInProject: []string{".agent/settings.json", ".mcp.json"},
	}
	testkit.Write(t, w.at.Root+"/.git", "")
	testkit.Write(t, w.at.Checkout+"/.git/HEAD", "")
	return w.load()
}

// with writes a config file, of the user's or the repository's by its name.
func (w *world) with(name, content string) *world {
	dir := w.machine.ConfigDir
	if name == config.RepoFile || name == config.LocalFile {
		dir = w.at.Checkout
	}
	testkit.Write(w.t, filepath.Join(dir, name), content)
	return w.load()
}

func (w *world) load(gates ...Gate) *world {
	w.policy = New(w.config(), w.machine, gates...)
	return w
}

func (w *world) config() config.Config {
	return config.Load(config.Sources{UserDir: w.machine.ConfigDir, Checkout: w.at.Checkout})
}

func (w *world) link(name, target string) {
	testkit.Must(w.t, os.MkdirAll(filepath.Dir(name), 0o755))
	testkit.Must(w.t, os.Symlink(target, name))
}

// call reads "@tool path" and "@tool {input}" as such, and the rest as shell.
func (w *world) call(text string) models.Call {
	call := models.Call{Tool: models.ToolBash, Command: text, Cwd: w.at.Root}
	if rest, ok := strings.CutPrefix(text, "@"); ok {
		call.Command = ""
		call.Tool, rest, _ = strings.Cut(rest, " ")
		switch {
		case strings.HasPrefix(rest, "{"):
			call.Input = json.RawMessage(rest)
		case call.Tool == models.ToolFetch:
			call.URL = rest
		default:
			call.Path = rest
		}
	}
	return call
}

func (w *world) decide(text string, granted ...models.Grant) models.Verdict {
	return w.policy.Decide(w.call(text), w.at, granted)
}

func (w *world) expect(want models.Decision, calls ...string) {
	w.t.Helper()
	for _, text := range calls {
		if v := w.decide(text); v.Decision != want {
			w.t.Errorf("%s: got %s, want %s: %s", text, v.Decision, want, v.Reason)
		}
	}
}

const production = `
[environments.production]
targets = ["prod-*"]
[environments.staging]
kind = "test"
targets = ["staging-*"]
`
