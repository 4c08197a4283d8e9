package guard

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/guard/sandbox/lend/sshtest"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

const (
	registryToken = "r3g1stryT0k3nXq7Zk9Lm2Wv"
	// commitTwice shows whether a hook refuses a file named bad, and lets another pass.
	commitTwice = `touch bad; git add bad; git commit -qm Bad >/dev/null 2>&1 || echo refused
git rm -qf bad; touch good; git add good; git commit -qm Good >/dev/null 2>&1 && echo committed`
	hookManagers = "npm install -g husky lefthook"
)

// everyday is work whose output must not depend on the sandbox.
var everyday = []struct {
	name       string
	needs      map[string]string
	prepare    func(*testing.T, *rig.Machine)
	line, want string
}{
	{"npm keeps its settings", nil, func(t *testing.T, m *rig.Machine) { withRegistry(t, m, "open") },
		"npm install >/dev/null && cat node_modules/dep/index.js && ls node_modules/dep", "dep\nindex.js\npackage.json"},
	{"husky", map[string]string{"husky": hookManagers}, func(t *testing.T, m *rig.Machine) {
		testkit.Commit(t, m.Repo, ".husky/pre-commit", "test ! -e bad\n", "Hook")
		withPrepare(t, m, "husky")
	}, commitTwice + "\nnpm install >/dev/null && echo installed\n" + strings.ReplaceAll(commitTwice, "good", "better"), "refused\ncommitted\ninstalled\nrefused\ncommitted"},
	{"lefthook", map[string]string{"lefthook": hookManagers}, func(t *testing.T, m *rig.Machine) {
		testkit.Commit(t, m.Repo, "lefthook.yml", "pre-commit:\n  commands:\n    check:\n      run: test ! -e bad\n", "Hook")
		withPrepare(t, m, "lefthook install")
	}, "npm install >/dev/null && echo installed\n" + commitTwice, "installed\nrefused\ncommitted"},
	{"pre-commit", map[string]string{"pre-commit": "install pre-commit"}, func(t *testing.T, m *rig.Machine) {
		testkit.Commit(t, m.Repo, ".pre-commit-config.yaml",
			"repos:\n- repo: local\n  hooks:\n  - {id: check, name: check, language: system, entry: test ! -e bad, pass_filenames: false}\n", "Hook")
		withPrepare(t, m, "pre-commit install")
	}, "npm install >/dev/null && echo installed\n" + commitTwice, "installed\nrefused\ncommitted"},
	{"git lfs install", map[string]string{"git-lfs": "install git-lfs"}, func(_ *testing.T, m *rig.Machine) { m.Program(m.Bin("git"), "lfs", "install") },
		"sh -c 'git lfs install --local' >/dev/null && echo installed", "installed"},
	{"a server loads .env", nil, func(t *testing.T, m *rig.Machine) {
		testkit.Commit(t, m.Repo, ".gitignore", ".env\n", "Ignore")
		testkit.Commit(t, m.Repo, "server.js", `const s = require("http").createServer((_, r) => r.end(process.env.GREETING + " with " + process.env.DB_PASSWORD));
s.listen(0, "127.0.0.1", async () => { console.log(await (await fetch("http://127.0.0.1:" + s.address().port)).text()); process.exit() })`, "Serve")
		testkit.Write(t, m.Repo+"/.env", "GREETING=hello\nDB_PASSWORD=Summer2026!x\n")
		testkit.Write(t, m.Repo+"/jig.local.toml", "[worktree]\ncopy = ['.env']\n")
	}, "echo 'node --env-file=.env server.js' > dev.sh; sh dev.sh", "hello with [redacted:secret]"},
	{"a fixer opens every file", nil, func(t *testing.T, m *rig.Machine) {
		testkit.Commit(t, m.Repo, ".envrc", "use go\n", "Direnv")
		testkit.Commit(t, m.Repo, ".claude/settings.json", "{}\n", "Settings")
		testkit.Commit(t, m.Repo, "fix.py", "import sys\nprint(len([open(f, 'rb+') for f in sys.stdin.read().split()]))\n", "Fixer")
	}, "git ls-files | python3 fix.py; git status --porcelain", "4"},
	{"git's plumbing finds nothing changed", nil, func(t *testing.T, m *rig.Machine) {
		testkit.Commit(t, m.Repo, ".claude/settings.json", "{}\n", "Settings")
	}, "git diff-index --name-only HEAD; git diff-files --name-only; echo clean", "clean"},
	{"go test", map[string]string{"go": "install Go"}, func(t *testing.T, m *rig.Machine) {
		testkit.Commit(t, m.Repo, "go.mod", "module shop\n", "Module")
		testkit.Commit(t, m.Repo, "a_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.TempDir() }\n", "Test")
		// Building Go's library afresh would take half a minute.
		cache, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"go", "env", "GOCACHE"}, Env: os.Environ()})
		testkit.Must(t, err)
		m.Setenv("GOCACHE", cache.Text())
		m.Configure(fmt.Sprintf("[sandbox]\nshare = [%q]\n", cache.Text()))
	}, "go test -vet=off ./... | cut -c1-2", "ok"},
	{"a Python environment", nil, func(*testing.T, *rig.Machine) {},
		"python3 -m venv .venv && . .venv/bin/activate && pip --version | cut -c1-3", "pip"},
	{"a blobless clone", map[string]string{"/usr/sbin/sshd": "install openssh-server"}, func(t *testing.T, m *rig.Machine) {
		testkit.Commit(t, m.Repo, "a.txt", "first\n", "One")
		testkit.Commit(t, m.Repo, "a.txt", "second\n", "Two")
		testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
		testkit.Git(t, m.Remote, "config", "uploadpack.allowFilter", "true")
		server := sshtest.Start(t, m.Home)
		m.Setenv("PATH", server.Bin+":"+proc.Getenv(m.Env, "PATH"))
		m.Program(m.Bin("git"), "clone", "-q", "--filter=blob:none", server.URL(m.Remote), m.Root+"/blobless")
		m.Dir, m.Repo = m.Root+"/blobless", m.Root+"/blobless"
	}, "git log -p --format= -- a.txt | grep first", "-first\n+first"},
	{"zsh", map[string]string{"zsh": "install zsh"}, func(t *testing.T, m *rig.Machine) {
		m.Setenv("SHELL", "/usr/bin/zsh")
		testkit.Write(t, m.Home+"/.zshenv", "export EDITOR=ed NPM_TOKEN="+registryToken+"\n")
	}, "echo $EDITOR ${ZSH_VERSION:+zsh}", "ed zsh"},
}

// withPrepare gives the project an install step, and runs it as its owner would have.
func withPrepare(t *testing.T, m *rig.Machine, script string) {
	testkit.Commit(t, m.Repo, "package.json", fmt.Sprintf(`{"scripts":{"prepare":%q}}`, script), "Prepare")
	testkit.Write(t, m.Home+"/.npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n")
	m.Program(m.Bin("sh"), "-c", script)
}

// withRegistry has the project depend on a package whose install script would
// leave a file. Unless access is "open", its registry wants the user's token.
func withRegistry(t *testing.T, m *rig.Machine, access string) {
	testkit.Write(t, m.Root+"/package/package.json", `{"name":"dep","version":"1.0.0","scripts":{"postinstall":"touch ran"}}`)
	testkit.Write(t, m.Root+"/package/index.js", "dep\n")
	m.Program(m.Bin("sh"), "-c", `cd "$0" && tar czf dep.tgz package`, m.Root)
	sum := sha1.Sum([]byte(testkit.Read(t, m.Root+"/dep.tgz")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case access != "open" && r.Header.Get("Authorization") != "Bearer "+registryToken:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/dep.tgz":
			http.ServeFile(w, r, m.Root+"/dep.tgz")
		default:
			fmt.Fprintf(w, `{"name":"dep","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"dep","version":"1.0.0","dist":{"tarball":"http://%s/dep.tgz","shasum":"%x"}}}}`, r.Host, sum)
		}
	}))
	t.Cleanup(server.Close)
	testkit.Write(t, m.Home+"/.npmrc", fmt.Sprintf("registry=%s/\n%s/:_authToken=%s\nalways-auth=true\nignore-scripts=true\naudit=false\nupdate-notifier=false\n",
		server.URL, strings.TrimPrefix(server.URL, "http:"), registryToken))
	testkit.Write(t, m.Home+"/.yarnrc", "ignore-scripts true\n")
	testkit.Commit(t, m.Repo, "package.json", `{"dependencies":{"dep":"1.0.0"}}`, "Depend")
}

// workshop is a machine with the system's programs, Node.js and those that a case needs.
func workshop(t *testing.T, needs map[string]string) *rig.Machine {
	m := rig.New(t)
	path := []string{m.Bin(""), filepath.Dir(testkit.Need(t, "npm", "install Node.js 22")), "/usr/bin", "/bin"}
	for program, fix := range needs {
		path = append(path, filepath.Dir(testkit.Need(t, program, fix)))
	}
	m.Setenv("PATH", strings.Join(path, ":"))
	return m
}

// shellOf spawns a worker from the checkout's own commit, and returns its agent's shell, which is the user's.
func shellOf(m *rig.Machine) func(line string) proc.Result {
	m.Jig("spawn", "api", "--base", "main", "--", "sleep", "600")
	inside := m.In(m.Await("api", "running").Worktree)
	inside.Setenv("JIG_WORKER_ID", filepath.Base(inside.Dir))
	return func(line string) proc.Result { return inside.Run("", "_run", "codex", line) }
}

func TestEverydayWorkIsTheSameInTheSandbox(t *testing.T) {
	for _, c := range everyday {
		for _, sandbox := range []string{"on", "off"} {
			t.Run(c.name+", sandbox "+sandbox, func(t *testing.T) {
				t.Parallel()
				m := workshop(t, c.needs)
				c.prepare(t, m)
				run := shellOf(m)
				m.Jig("sandbox", sandbox, "api")
				if res := run(c.line); res.Text() != c.want || res.Code != 0 {
					t.Errorf("got code %d and\n%s\nwant\n%s\nand on stderr:\n%s", res.Code, res.Stdout, c.want, res.Stderr)
				}
			})
		}
	}
}

func TestAnInstallBorrowsItsLoginAfterOneAnswer(t *testing.T) {
	for _, program := range []string{"npm", "yarn"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			m := workshop(t, map[string]string{program: "npm install -g yarn"})
			withRegistry(t, m, "private")
			testkit.Commit(t, m.Repo, "look.sh", "grep -c _authToken ~/.npmrc\n", "Look")
			run, app := shellOf(m), m.App(120, 35)
			testkit.Contains(t, approving(app, run, program+" install", "lend your npm login", "y"), "Run the command again")
			testkit.Equal(t, "what was installed", run(program+" install >/dev/null && ls node_modules/dep").Text(), "index.js\npackage.json")
			testkit.Equal(t, "the logins that another command sees", run("sh look.sh").Text(), "0")
		})
	}
}

func TestZshDoesNotBringADroppedVariableBack(t *testing.T) {
	t.Parallel()
	m := workshop(t, map[string]string{"zsh": "install zsh"})
	m.Setenv("SHELL", "/usr/bin/zsh")
	m.Setenv("OTHER_TOKEN", registryToken)
	testkit.Write(t, m.Home+"/.zshenv", "if true; then\n\texport NPM_TOKEN='"+registryToken+"'\nfi\n. ~/.tokens\n")
	testkit.Write(t, m.Home+"/.tokens", "export OTHER_TOKEN="+registryToken+"\n")
	testkit.Write(t, m.Home+"/.bashrc", "[ -f ~/.odd ] && source \"$HOME/.odd\"\n")
	testkit.Write(t, m.Home+"/.odd", "export THIRD_TOKEN="+registryToken+"\nfor x (a b) print $x\n")
	testkit.Commit(t, m.Repo, "look.zsh", "echo ${#NPM_TOKEN} ${#OTHER_TOKEN}; grep -c TOKEN ~/.odd\n", "Look")
	testkit.Equal(t, "the tokens' lengths", shellOf(m)("echo ${#NPM_TOKEN} ${#OTHER_TOKEN}; zsh look.zsh").Text(), "0 0\n0 0\n0")
}

func TestOnlyTrustLetsACommittedFileCopyASecret(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	testkit.Commit(t, m.Repo, ".gitignore", ".env\n", "Ignore")
	testkit.Write(t, m.Repo+"/.env", "PORT=1\nAPI_PASSWORD=Summer2026!x\n")
	for _, file := range []string{"jig.toml", "jig.local.toml"} {
		testkit.Commit(t, m.Repo, file, "[worktree]\ncopy = ['.env']\n", "Copy")
		m.Refuses(1, "jig trust", "spawn", "api", "--", "sleep", "600")
	}
	m.Jig("trust")
	run, app := shellOf(m), m.App(120, 35)
	testkit.Equal(t, "the file", approving(app, run, "cat .env", "cat .env", "y"), "PORT=1\nAPI_PASSWORD=[redacted:secret]\n")
}
