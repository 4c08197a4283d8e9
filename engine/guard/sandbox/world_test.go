package sandbox

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

// planted is in every file and variable that no command may see.
const planted = "planted-4f9a1c77e2"

// TestMain lets the test program stand in for jig, and for the small clients
// that the tests confine.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == InsideCommand {
		os.Exit(Inside(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == "client" {
		os.Exit(client(os.Args[2], os.Args[3:]))
	}
	testkit.Main(m)
}

// world is a home with a checkout, and a linked worktree in a guarded folder.
type world struct {
	Spec
	t   *testing.T
	env []string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	if _, err := Probe(t.Context()); err != nil {
		testkit.Skip(t, err.Error())
	}
	root := testkit.Dir(t)
	self, err := os.Executable()
	testkit.Must(t, err)
	w := &world{t: t, env: append(testkit.Env(t, root), "SELF="+self)}
	w.Home, w.Temp, w.Self = filepath.Join(root, "home"), filepath.Join(root, "tmp"), self
	w.Checkout = testkit.Repo(t, w.home("src/app"))
	w.Root, w.GitDir = w.home(".local/share/jig/worktrees/api"), w.home("src/app/.git")
	w.Scratch = w.home(".config/jig/state/sandbox")
	testkit.Git(t, w.Checkout, "worktree", "add", "-q", "-b", "api", w.Root)
	w.Secret = below(w.Home, ".ssh", ".netrc", ".config/gh", ".docker/config.json", ".aws", ".agent/login.json")
	w.Guarded = below(w.Home, ".config/jig", ".bashrc", ".zshrc", ".agent", ".local/bin", ".local/share/jig/worktrees")
	w.GuardedNames = []string{".agent", ".mcp.json", "jig.toml", ".envrc", ".git"}
	for _, name := range []string{".ssh/id_ed25519", ".netrc", ".config/gh/hosts.yml", ".docker/config.json", ".agent/login.json"} {
		testkit.Write(t, w.home(name), planted)
	}
	testkit.Write(t, w.home(".bashrc"), "# mine\n")
	testkit.Write(t, w.home(".agent/snapshot.sh"), "greet() { echo hello; }\n")
	return w
}

func (w *world) home(name string) string { return filepath.Join(w.Home, name) }
func (w *world) file(name string) string { return filepath.Join(w.Root, name) }

type result struct {
	Outcome
	out string
	err error
}

func (r result) notes() string { return strings.Join(r.Notes, "\n") }

func (w *world) exec(ctx context.Context, c Command, script string) (r result) {
	out, err := os.CreateTemp(w.Temp, "out")
	if err != nil {
		return result{err: err}
	}
	defer out.Close()
	c.Argv, c.Dir, c.Env, c.Stdout, c.Stderr = []string{"sh", "-c", script}, w.Root, w.env, out, out
	r.Outcome, r.err = Run(ctx, w.Spec, c)
	text, _ := os.ReadFile(out.Name())
	r.out = strings.TrimSpace(string(text))
	return r
}

// sh runs a script, which may fail but may not show what is planted.
func (w *world) sh(script string) result {
	w.t.Helper()
	r := w.exec(w.t.Context(), Command{}, script)
	if r.err != nil || strings.Contains(r.out, planted) {
		w.t.Fatalf("%s: error %v, output:\n%s", script, r.err, r.out)
	}
	return r
}

// ok runs a script that must succeed at every step, and leave nothing to sweep.
func (w *world) ok(script string) string {
	w.t.Helper()
	r := w.sh("set -e\n" + script)
	if r.Code != 0 || len(r.Notes) > 0 {
		w.t.Fatalf("%s: code %d, notes %q, output:\n%s", script, r.Code, r.Notes, r.out)
	}
	return r.out
}

func (w *world) refused(scripts ...string) {
	w.t.Helper()
	for _, script := range scripts {
		if r := w.sh(script); r.Code == 0 {
			w.t.Errorf("%s succeeded:\n%s", script, r.out)
		}
	}
}

// begin runs a script, and holds the command open until end is called.
func (w *world) begin(script, then string) (end func() result) {
	w.t.Helper()
	in, hold, err := os.Pipe()
	testkit.Must(w.t, err)
	ready := filepath.Join(testkit.Dir(w.t), "ready")
	done, copied := make(chan result, 1), *w
	go func() {
		defer in.Close()
		done <- copied.exec(w.t.Context(), Command{Stdin: in}, script+"\n: > "+ready+"; read -r _\n"+then)
	}()
	testkit.Eventually(w.t, func() error { _, err := os.Stat(ready); return err })
	return func() result { _ = hold.Close(); return <-done }
}

func (w *world) listen(path string) string {
	w.t.Helper()
	if path[0] == '/' {
		testkit.Must(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	}
	l, err := net.Listen("unix", path)
	testkit.Must(w.t, err)
	w.t.Cleanup(func() { _ = l.Close() })
	return path
}

func same(t *testing.T, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %q, want %q", got, wanted)
	}
}
