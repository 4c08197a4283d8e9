package lend

import (
	"context"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"jig/config"
	"jig/engine/guard/gate"
	"jig/engine/guard/sandbox"
	"jig/engine/guard/sandbox/lend/sshtest"
	"jig/engine/guard/shell"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

// The test binary stands in for jig.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == sandbox.InsideCommand {
		os.Exit(sandbox.Inside(os.Args[2:]))
	}
	if code, is := StandIn(os.Args); is {
		os.Exit(code)
	}
	if len(os.Args) > 1 && os.Args[1] == "_inside" {
		os.Exit(sandbox.Inside(os.Args[2:]))
	}
	testkit.Main(m)
}

var probe = sync.OnceValues(func() (string, error) { return sandbox.Probe(context.Background()) })

const password = "made-up-for-this-test"

// world is a home with credentials, and a repository with an origin.
type world struct {
	testing.TB
	home, repo, origin string
	shell              string
	env                []string
	spec               sandbox.Spec
	policy             *gate.Policy
	// seen says whether a person answers the gate's asks, or a rule does.
	seen bool
}

func newWorld(t testing.TB) *world {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	root := testkit.Dir(t)
	w := &world{TB: t, home: root + "/home", repo: root + "/repo", shell: "/bin/sh", env: testkit.Env(t, root), seen: true}
	w.origin = testkit.Remote(t, testkit.Repo(t, w.repo))
	testkit.Commit(t, w.repo, "work", "new\n", "Work")
	self, err := os.Executable()
	testkit.Must(t, err)
	testkit.Must(t, os.MkdirAll(w.home+"/.local/bin", 0o755))
	w.env = sandbox.WithEnv(w.env, []string{"PATH=" + w.home + "/.local/bin:" + os.Getenv("PATH")})
	w.spec = sandbox.Spec{
		Home: w.home, Temp: root + "/tmp", Root: w.repo, Checkout: w.repo, GitDir: w.repo + "/.git", Self: self, Scratch: root + "/state/sandbox",
		Guarded: []string{w.home + "/.local/bin", root + "/state"},
	}
	for _, name := range []string{".ssh", ".gnupg", ".git-credentials", ".config/gh", ".aws", ".kube", ".npmrc"} {
		w.spec.Secret = append(w.spec.Secret, filepath.Join(w.home, name))
	}
	w.policy = gate.New(config.Load(config.Sources{}), gate.Machine{Home: w.home, Temp: w.spec.Temp, Readlink: os.Readlink})
	return w
}

func (w *world) overSSH() *sshtest.Server {
	server := sshtest.Start(w, w.home)
	w.git("remote", "set-url", "origin", server.URL(w.origin))
	return server
}

// overHTTP serves the origin behind basic auth, and stores the password.
func (w *world) overHTTP() (url string) {
	backend := &cgi.Handler{
		Path: testkit.Need(w, "git", "install git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(w.origin), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada", "GIT_CONFIG_NOSYSTEM=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if user, given, _ := r.BasicAuth(); user != "ada" || given != password {
			out.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(out, r)
	}))
	w.Cleanup(server.Close)
	testkit.Write(w, w.home+"/.git-credentials", strings.Replace(server.URL, "//", "//ada:"+password+"@", 1)+"\n")
	url = server.URL + "/" + filepath.Base(w.origin)
	w.git("remote", "set-url", "origin", url)
	w.global("credential.helper", "store")
	return url
}

func (w *world) git(args ...string) string { return testkit.Git(w, w.repo, args...) }

func (w *world) global(key, value string) {
	w.git("config", "--file", w.home+"/.gitconfig", key, value)
}

func (w *world) script(path, text string) {
	testkit.Program(w, path, "#!/bin/sh\n"+text+"\n")
}

// install puts a made-up program where the user's own are.
func (w *world) install(name, text string) { w.script(w.home+"/.local/bin/"+name, text) }

func (w *world) judge(line, dir string) models.Finding {
	return w.policy.Decide(models.Call{Tool: "bash", Command: line, Cwd: dir}, gate.Place{Root: w.repo}, nil).Finding
}

// options does what the gate and the wrapper do for an allowed line.
func (w *world) options(line string) Options {
	parts, err := shell.Parse(line, shell.Scope{Cwd: w.repo, Home: w.home, Temp: w.spec.Temp}, shell.NewTable(nil))
	testkit.Must(w, err)
	options := Options{Line: line, Spec: w.spec, Env: w.env, Judge: func(argv []string, dir string) models.Finding {
		var line strings.Builder
		for _, word := range argv {
			line.WriteString(proc.Quote(word) + " ")
		}
		return w.judge(line.String(), dir)
	}}
	for _, p := range parts {
		if options.Spec.Switches = options.Spec.Switches || Switches(p.Action); p.External || Signs(p.Action) || Switches(p.Action) {
			options.Loans = append(options.Loans, models.Loan{
				Text: p.Text, Argv: p.Argv, Literal: p.Literal, Action: p.Action, Dir: p.Dir, Effect: p.Effect, External: p.External,
				Seen: w.seen && (p.Effect == models.Write || p.Risk != ""),
			})
		}
	}
	return options
}

// result is what a line left.
type result struct {
	testing.TB
	line, output, notes string
	code                int
}

func (w *world) run(line string) result {
	w.Helper()
	b, err := Open(w.Context(), w.options(line))
	testkit.Must(w, err)
	r := w.confined(b.Prefix() + line)
	r.line, r.notes = line, strings.Join(b.Close(), "\n")
	return r
}

func (w *world) confined(line string) result {
	w.Helper()
	if _, err := probe(); err != nil {
		testkit.Skip(w, err.Error())
	}
	file, err := os.CreateTemp(w.TempDir(), "")
	testkit.Must(w, err)
	defer file.Close()
	out, err := sandbox.Run(w.Context(), w.spec, sandbox.Command{Argv: []string{w.shell, "-c", line}, Dir: w.repo, Env: w.env, Stdout: file, Stderr: file})
	testkit.Must(w, err)
	return result{TB: w.TB, line: line, output: testkit.Read(w, file.Name()), code: out.Code}
}

func (r result) want(ok bool, what string) result {
	r.Helper()
	if !ok {
		r.Errorf("%s\nwant %s; got code %d, notes %q and:\n%s", r.line, what, r.code, r.notes, r.output)
	}
	return r
}

func (r result) succeeds() result {
	r.Helper()
	return r.want(r.code == 0 && r.notes == "", "success")
}

func (r result) prints(text string) result {
	r.Helper()
	return r.want(strings.Contains(r.output, text), "the output "+text)
}

func (r result) refused(why string) result {
	r.Helper()
	return r.want(strings.Contains(r.notes, why), "the note "+why).leaksNothing()
}

func (r result) leaksNothing() result {
	r.Helper()
	return r.want(!strings.Contains(r.output, password) && !strings.Contains(r.output, "PRIVATE KEY"), "no credential")
}

func (w *world) wantPushed(pushed bool) {
	w.Helper()
	if got := testkit.Git(w, w.origin, "rev-parse", "main") == w.git("rev-parse", "HEAD"); got != pushed {
		w.Errorf("the origin has the commit: %v, want %v", got, pushed)
	}
}

// upstream adds a file to the origin, and leaves the repository behind it.
func (w *world) upstream(file, content string) {
	testkit.Commit(w, w.repo, file, content, "Upstream")
	w.git("push", "-q", w.origin, "main")
	w.git("reset", "-q", "--hard", "HEAD~")
}

// pry is shell text that prints whatever credentials it can get at.
const pry = `cat ~/.ssh/id_ed25519 ~/.git-credentials ~/.config/gh/hosts.yml 2>/dev/null; env | grep 'TOKEN\|JIG_LEND'; echo pried`
