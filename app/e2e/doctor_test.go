package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/proc"
	"jig/engine/testkit"
	"jig/models"
)

// patient is a machine for the doctor. Its agents, gh and glab are stand-ins.
type patient struct {
	*rig.Machine
	flags []string
	// port is a loopback address at which nothing listens until listen is called.
	port string
}

func (p *patient) must(err error)          { p.T.Helper(); testkit.Must(p.T, err) }
func (p *patient) write(path, text string) { testkit.Write(p.T, path, text) }
func (p *patient) home(name string) string { return filepath.Join(p.Home, name) }

func (p *patient) program(name, script string) {
	_ = os.Remove(p.Bin(name))
	// Written by another process, or a test that forks meanwhile would keep it busy.
	p.Program(p.Bin("sh"), "-c", `printf '%s\n' "$1" >"$2" && "$3" +x "$2"`, "sh", script, p.Bin(name), testkit.Need(p.T, "chmod", "install coreutils"))
}

// agent writes to its home whenever it runs, as real ones do, and logs in when run bare.
func (p *patient) agent(version string) {
	p.program("claude", `#!/bin/sh
mkdir -p "$HOME/.claude"
case $1 in --version) echo "`+version+` (Claude Code)" ;; *) echo '{"made":"up"}' >"$HOME/.claude/.credentials.json" ;; esac`)
}

func (p *patient) restore(name string) {
	_ = os.Remove(p.Bin(name))
	p.Link(testkit.Need(p.T, name, "install it"))
}

// olderJig returns a copy of jig that differs in its version alone.
func (p *patient) olderJig() string {
	path := filepath.Join(p.Root, "it's old", "jig")
	p.write(path+".new", string(bytes.ReplaceAll([]byte(testkit.Read(p.T, p.Bin("jig"))), []byte("mod\tjig\t(devel)"), []byte("mod\tjig\tv0.0.10"))))
	p.Program(testkit.Need(p.T, "install", "install coreutils"), path+".new", path)
	return path
}

func (p *patient) closedPort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.must(err)
	p.must(listener.Close())
	p.port, p.flags = listener.Addr().String(), []string{"--network"}
	return p.port
}

func (p *patient) listen() {
	listener, err := net.Listen("tcp", p.port)
	p.must(err)
	p.T.Cleanup(func() { _ = listener.Close() })
}

func (p *patient) remote(url string) { testkit.Git(p.T, p.Repo, "remote", "set-url", "origin", url) }

// approve runs a command that asks a person about a plugin.
func (p *patient) approve(line string) {
	window := p.Open(100, 50, "sh", "-c", line)
	window.Await("Approve acme?")
	window.Press("y", "Enter")
	window.Await("[exit 0]")
}

func (p *patient) manifest() string { return p.home(".config/jig/plugins/acme/plugin.toml") }

func (p *patient) plugin(manifest string) {
	p.write(p.Root+"/acme/plugin.toml", "name = 'acme'\n"+manifest)
	p.approve("jig plugin add " + p.Root + "/acme")
}

func (p *patient) diagnose() (d models.Diagnosis, text string) {
	p.T.Helper()
	res := p.Run("", append([]string{"doctor", "--json"}, p.flags...)...)
	p.must(json.Unmarshal(res.Stdout, &d))
	if failed := d.At(models.LevelFail) != nil; d.Schema != 1 || d.OK == failed || res.Code != map[bool]int{true: 1}[failed] {
		p.T.Errorf("exit code %d with %s", res.Code, res.Stdout)
	}
	for _, f := range d.Findings {
		if (f.Fix != "") != (f.Level == models.LevelWarn || f.Level == models.LevelFail) {
			p.T.Errorf("only warnings and failures have a fix, and each has one: %+v", f)
		}
	}
	return d, res.Text()
}

// ailment is something to break, what the doctor must say of it, and its cure.
type ailment struct {
	name string
	// finding is the level and the name, and says is text in the detail or the fix.
	finding, says string
	cause         func(*patient)
	// cure gets the command in the fix. If it is nil, that is run as printed.
	cure func(p *patient, command string)
}

const neverShown = "made-up-entry-4711"

func configured(text string) func(*patient) { return func(p *patient) { p.Configure(text) } }

func byHand(do func(*patient)) func(*patient, string) { return func(p *patient, _ string) { do(p) } }

func answering(answers string) func(*patient, string) {
	return func(p *patient, command string) {
		p.Program(p.Bin("sh"), "-c", `printf "$1" | `+command, "sh", answers)
	}
}

func machineAilments() []ailment {
	restoring := func(name string) func(*patient, string) { return byHand(func(p *patient) { p.restore(name) }) }
	removing := func(name string) func(*patient) { return func(p *patient) { p.must(os.Remove(p.Bin(name))) } }
	return []ailment{
		{"no temporary folder", "fail system", "set TMPDIR", func(p *patient) { p.Setenv("TMPDIR", p.Root+"/gone") },
			byHand(func(p *patient) { p.Setenv("TMPDIR", p.Root+"/tmp") })},
		{"no git", "fail git", "install git", removing("git"), restoring("git")},
		{"an old git", "warn git", "2.30.1", func(p *patient) { p.program("git", "#!/bin/sh\necho git version 2.30.1") }, restoring("git")},
		{"the chosen terminal is absent", "fail terminals", "install tmux",
			func(p *patient) { removing("tmux")(p); p.Configure("[spawn]\nmux = 'tmux'") }, restoring("tmux")},
		{"no sandbox", "warn sandbox", "install the package bubblewrap", removing("bwrap"), restoring("bwrap")},
		{"records are read-only", "fail folder records", "chmod", func(p *patient) {
			p.must(os.MkdirAll(p.State(), 0o700))
			p.must(os.Mkdir(p.State("records"), 0o500))
		}, nil},
		{"the state is a file", "fail folder records", "is not a folder", func(p *patient) { p.write(p.State(), "") }, nil},
		{"the state is public", "warn folder records", "other users", func(p *patient) {
			p.must(os.MkdirAll(p.State(), 0o700))
			p.must(os.Chmod(p.State(), 0o755))
		}, nil},
		{"worktrees have nowhere to go", "fail folder worktrees", "is not a folder", func(p *patient) { p.write(p.home(".local"), "") }, nil},
		{"worktrees in a folder that cannot be entered", "fail folder worktrees", "chmod", func(p *patient) { p.must(os.Mkdir(p.home(".local"), 0o600)) }, nil},
		{"a damaged repository", "fail repository", "git status", func(p *patient) { p.write(p.Repo+"/.git/config", "[core") },
			byHand(func(p *patient) { p.write(p.Repo+"/.git/config", "[core]\n") })},
		{"an untrusted command", "warn repository", "worktree.on_create", func(p *patient) { p.write(p.Repo+"/jig.toml", "[worktree]\non_create = 'make'") }, nil},
		{"a misspelt key", "fail config", "did you mean theme?", configured("[ui]\nthem = 'dark'"), byHand(configured("[ui]\ntheme = 'dark'"))},
		{"a config that is not TOML", "fail config", "everything but a local read asks", configured("[ui\n"), byHand(configured("[ui]\n"))},
		{"a key with no effect", "warn config", `set mode = "ask"`, configured("[sandbox.network]\nallow = ['a.example']"),
			byHand(configured("[sandbox.network]\nallow = ['a.example']\nmode = 'ask'"))},
	}
}

func agentAilments() []ailment {
	current := byHand(func(p *patient) { p.agent("99.0.0") })
	forge := func(name, file, content string) func(*patient) {
		return func(p *patient) {
			p.program(name, fmt.Sprintf("#!/bin/sh\n[ \"$1 $2\" = 'auth login' ] && mkdir -p ~/.config/%s && printf '%s' \"$4\" >~/.config/%s", filepath.Dir(file), content, file))
		}
	}
	gh, glab := forge("gh", "gh/hosts.yml", `%s:\n  user: ada\n`), forge("glab", "glab-cli/config.yml", `hosts:\n  %s:\n    user: ada\n`)
	return []ailment{
		{"no agent", "warn agent", "npm install", func(p *patient) { p.must(os.Remove(p.Bin("claude"))) }, current},
		{"the chosen agent is absent", "fail agent gemini", "npm install", configured("[spawn]\nagent = 'gemini'"), byHand(func(p *patient) {
			p.program("gemini", "#!/bin/sh\necho 99.0.0")
			p.Setenv("GEMINI_API_KEY", neverShown)
		})},
		{"the chosen agent is unknown", "fail agent", "one of claude", configured("[spawn]\nagent = 'cloud'"), byHand(configured("[spawn]\nagent = 'claude'"))},
		{"an old agent", "warn agent claude", "1.0.3", func(p *patient) { p.agent("1.0.3") }, current},
		{"an agent that crashes", "warn agent claude", "install Claude Code again", func(p *patient) { p.program("claude", "#!/bin/sh\nexit 3") }, current},
		{"an agent with no interpreter", "fail agent claude", "install node", func(p *patient) { p.program("claude", "#!/usr/bin/env node") },
			byHand(func(p *patient) { p.program("node", "#!/bin/sh\necho 99.0.0") })},
		{"no login to the model", "warn login claude", "ANTHROPIC_API_KEY", func(p *patient) { p.Env = proc.Without(p.Env, "ANTHROPIC_API_KEY") }, nil},
		{"no login to GitHub", "warn login gh", "--hostname github.com", func(p *patient) { gh(p); p.remote("git@github.com:acme/shop.git") }, nil},
		{"issues on GitHub and no gh", "fail login gh", "install gh", func(p *patient) {
			p.remote("https://github.com/acme/shop")
			p.Configure("[issues]\nprovider = 'github'")
		}, func(p *patient, command string) { gh(p); p.Program(p.Bin("sh"), "-c", command) }},
		{"no login to GitLab", "warn login glab", "gitlab.com", func(p *patient) { glab(p); p.remote("git@gitlab.com:acme/shop.git") }, nil},
	}
}

func copyAilments() []ailment {
	host := func(p *patient, jig string) {
		p.Open(80, 24, jig, "daemon", "start")
		testkit.Eventually(p.T, func() error {
			_, err := proc.Run(p.T.Context(), proc.Cmd{Argv: []string{p.Bin("jig"), "daemon", "status"}, Env: p.Env})
			return err
		})
	}
	return []ailment{
		{"another jig in PATH", "warn copies", "v0.0.10", func(p *patient) { p.Setenv("PATH", filepath.Dir(p.olderJig())+":"+p.Bin("")) }, nil},
		{"hooks of another jig", "warn hooks claude", "v0.0.10", func(p *patient) { p.Program(p.olderJig(), "hooks", "install") }, nil},
		{"hooks of a jig that is gone", "fail hooks pi", "every call is blocked", func(p *patient) {
			p.program("pi", "#!/bin/sh\necho 99.0.0")
			old := p.olderJig()
			p.Program(old, "hooks", "install")
			p.must(os.Remove(old))
		}, nil},
		{"hooks that are switched off", "warn hooks claude", "switched off", func(p *patient) {
			p.Jig("hooks", "install")
			file := p.home(".claude/settings.json")
			p.write(file, `{"disableAllHooks":true,`+testkit.Read(p.T, file)[1:])
		}, func(p *patient, command string) {
			file := p.home(".claude/settings.json")
			p.write(file, strings.Replace(testkit.Read(p.T, file), `"disableAllHooks":true,`, "", 1))
			p.Program(p.Bin("sh"), "-c", command)
		}},
		{"an engine of another version", "warn engine", "v0.0.10", func(p *patient) { host(p, p.olderJig()) }, nil},
		{"an engine that hangs", "fail engine", "does not answer", func(p *patient) {
			host(p, "jig")
			p.must(syscall.Kill(hostPid(p.T.(*testing.T), p.Machine), syscall.SIGSTOP))
		}, nil},
		{"workers and no engine", "warn engine", "are denied", func(p *patient) { p.Sleeper("api") }, func(p *patient, command string) {
			p.Open(80, 24, "sh", "-c", command).Await("started")
		}},
	}
}

func secretAilments() []ailment {
	const inFile, service = "[secrets]\nbackends = ['file']\n", "[services.api]\nurl = 'http://%s'\n"
	const key, question = "[issues]\nlinear_key = 'file:~/" + neverShown + "'\n", "[questions.token]\nask = 'Token?'\nsecret = true\n"
	store := func(p *patient) { p.write(p.home(neverShown), "made-up-value\n") }
	listening := byHand((*patient).listen)
	return []ailment{
		{"Linear with no key", "fail secret issues.linear_key", "jig setup", func(p *patient) { store(p); p.Configure("[issues]\nprovider = 'linear'") },
			answering(`file:~/` + neverShown + `\n\nn\ny\n`)},
		{"a missing secret", "fail secret issues.linear_key", "missing: ", configured(inFile + key), byHand(store)},
		{"a locked secret", "warn secret issues.linear_key", "locked: ", func(p *patient) {
			store(p)
			p.must(os.Chmod(p.home(neverShown), 0))
			p.Configure(inFile + key)
		}, byHand(func(p *patient) { p.must(os.Chmod(p.home(neverShown), 0o600)) })},
		{"a backend that is off", "fail secret notify.webhook", `add "file" to secrets.backends`, func(p *patient) {
			store(p)
			p.Configure("[notify]\nwebhook = 'file:~/" + neverShown + "'\n")
		}, byHand(configured(inFile + "[notify]\nwebhook = 'file:~/" + neverShown + "'\n"))},
		{"a changed plugin", "fail plugin acme", "jig plugin add acme", func(p *patient) { p.plugin(""); p.write(p.manifest(), "name = 'acme'\n# more") },
			(*patient).approve},
		{"a broken plugin", "fail plugin acme", "did you mean rules?", func(p *patient) { p.plugin(""); p.write(p.manifest(), "name = 'acme'\nrulez = []") },
			byHand(func(p *patient) { p.write(p.manifest(), "name = 'acme'\n") })},
		{"an open question", "fail plugin acme", "no answer for token", func(p *patient) { p.plugin(question) }, answering(`\n\npass:a\nn\ny\n`)},
		{"a value for an answer", "fail plugin acme", "not a reference", func(p *patient) {
			p.plugin(question)
			p.Configure("[answers.acme]\ntoken = '" + neverShown + "'")
		}, answering(`\n\npass:a\nn\ny\n`)},
		{"a plugin's missing secret", "fail secret acme.services.api.auth.secret", "create it", func(p *patient) {
			p.plugin(inFile + fmt.Sprintf(service, "127.0.0.1:1") + "auth = { type = 'bearer', secret = 'file:~/" + neverShown + "' }")
		}, byHand(store)},
		{"a start check", "fail host VPN", "start the VPN", func(p *patient) {
			p.Configure("[[start_checks]]\nname = 'VPN'\nhint = 'start the VPN'\ntcp = '" + p.closedPort() + "'")
		}, listening},
		{"a plugin's host", "fail host acme.services.api", "refused", func(p *patient) { p.plugin(fmt.Sprintf(service, p.closedPort())) }, listening},
		{"the webhook's host", "fail host notify.webhook", "its host", func(p *patient) {
			p.Configure("[notify]\nwebhook = 'http://" + p.closedPort() + "/" + neverShown + "'")
		}, listening},
		{"Linear's host", "fail host Linear", "refused", func(p *patient) {
			p.Setenv("LINEAR_API_KEY", neverShown)
			p.Configure("[issues]\nprovider = 'linear'\nlinear_url = 'http://" + p.closedPort() + "'")
		}, listening},
		{"the proxy", "fail host Linear", "start the proxy", func(p *patient) {
			p.Setenv("LINEAR_API_KEY", neverShown)
			p.Setenv("HTTPS_PROXY", "http://"+p.closedPort())
			p.Configure("[issues]\nprovider = 'linear'\nlinear_url = 'https://linear.invalid'")
		}, listening},
		{"GitHub's host", "fail host GitHub", "refused", func(p *patient) {
			p.Setenv("GH_TOKEN", neverShown)
			p.remote("https://github.com/acme/shop")
			p.Configure("[github]\napi_url = 'http://" + p.closedPort() + "'")
		}, listening},
	}
}

func healthy(t *testing.T) *patient {
	testkit.Need(t, "bwrap", "install bubblewrap")
	if os.Getuid() == 0 {
		testkit.Skip(t, "root can write anywhere; allow user namespaces, or run the tests as another user")
	}
	p := &patient{Machine: rig.New(t)}
	p.restore("chmod")
	p.restore("mv")
	p.agent("99.0.0")
	p.Setenv("ANTHROPIC_API_KEY", neverShown)
	p.must(os.MkdirAll(p.home(".config/jig"), 0o700))
	return p
}

func TestEachFindingIsCuredByItsFix(t *testing.T) {
	t.Parallel()
	for _, a := range slices.Concat(machineAilments(), agentAilments(), copyAilments(), secretAilments()) {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			p := healthy(t)
			a.cause(p)
			d, text := p.diagnose()
			i := slices.IndexFunc(d.Findings, func(f models.Checkup) bool { return string(f.Level)+" "+f.Name() == a.finding })
			if i < 0 || strings.Contains(text, neverShown) {
				t.Fatalf("want %q, and no reference or value, in %s", a.finding, text)
			}
			contains(t, d.Findings[i].Detail+"; "+d.Findings[i].Fix, a.says)
			_, command, _ := strings.Cut(d.Findings[i].Fix, "`")
			if command, _, _ = strings.Cut(command, "`"); a.cure != nil {
				a.cure(p, command)
			} else {
				p.Program(p.Bin("sh"), "-c", command)
			}
			d, _ = p.diagnose()
			if left := append(d.At(models.LevelFail), d.At(models.LevelWarn)...); left != nil {
				t.Errorf("after %q: %+v", command, left)
			}
		})
	}
}

// fileTree lists all below a folder: each name, mode, time and content.
func fileTree(t *testing.T, root string) string {
	var all strings.Builder
	testkit.Must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&all, path, info.Mode(), info.ModTime())
			if info.Mode().IsRegular() {
				all.WriteString(testkit.Read(t, path))
			}
		}
		return err
	}))
	return all.String()
}

func TestTheDoctorOnlyReads(t *testing.T) {
	t.Parallel()
	p := healthy(t)
	p.must(os.RemoveAll(p.home(".config")))
	p.must(os.Remove(p.Bin("tmux")))
	before := fileTree(t, p.Home) + fileTree(t, p.Repo)
	contains(t, p.Jig("doctor", "--network"), "kept it from a secret", "workers run in pty", "Claude Code 99.0.0", "not installed", "Nothing is wrong.")
	equal(t, "a quiet run", p.Jig("doctor", "--quiet"), "")
	p.Jig("status")
	equal(t, "home and the repository", fileTree(t, p.Home)+fileTree(t, p.Repo), before)
	left, _ := os.ReadDir(p.Root + "/tmp")
	equal(t, "temporary files left", len(left), 0)
	p.Refuses(2, "usage: jig doctor", "doctor", "now")
}

func TestTheAppShowsTheDoctorsFailuresOnceAndStartChecksEachTime(t *testing.T) {
	t.Parallel()
	p := healthy(t)
	p.Configure("[spawn]\nagent = 'gemini'\n[secrets.pass]\nunlock_at_start = true\n[[start_checks]]\nname = 'VPN'\nhint = 'start the VPN'\ntcp = '" + p.closedPort() + "'")
	app := p.App(120, 40)
	app.Await("`jig doctor` finds 1 failure", "agent gemini", "VPN: "+p.port, "start the VPN", "The password store was not unlocked")
	app.Press("q")
	app.Await("[exit 0]")

	stored := testkit.Read(t, rig.Module()+"/engine/doctor/testdata/first-run-v1.json")
	p.AwaitFile(p.State("first-run.json"), `"v": 1`)
	p.write(p.State("first-run.json"), stored)
	app = p.App(120, 40)
	app.Await("start the VPN")
	p.diagnose() // by when a doctor in the app would have spoken too
	if screen := app.Text(); strings.Contains(screen, "agent gemini") || testkit.Read(t, p.State("first-run.json")) != stored {
		t.Errorf("the doctor ran again:\n%s", screen)
	}
}

func TestTheDoctorNeverAsksForAPassphraseAndTheAppCan(t *testing.T) {
	t.Parallel()
	p := healthy(t)
	store, _ := withPass(t, p.Machine)
	store.Insert("linear", "made-up-value")
	p.Configure(fmt.Sprintf("issues.linear_key = 'pass:linear'\nsecrets.pass = { store_dir = '%s', gnupg_home = '%s', unlock_at_start = true }", store.Dir, store.GnupgHome))
	contains(t, p.Jig("doctor", "--quiet"), "issues.linear_key  locked", "pass show")
	equal(t, "the doctor's prompts", store.Prompts(), 0)

	answer := store.Delay()
	p.App(80, 24) // while the prompt waits
	answer()
	testkit.Eventually(t, func() error {
		if d, text := p.diagnose(); d.At(models.LevelWarn) != nil {
			return errors.New(text)
		}
		return nil
	})
	equal(t, "prompts", store.Prompts(), 1)
}

func TestStatusShowsPluginsToolsAndWatchesInEightyColumns(t *testing.T) {
	t.Parallel()
	p := healthy(t)
	p.plugin("[environments.eu]\nkind = 'production'\n[tools.orders]\ndescription = 'Orders'\ncommand = ['cat']\nenvironment = 'eu'\neffect = 'read'")
	p.Configure("[tools]\ndeferred = ['ord*']\n[environments.qa]\nkind = 'test'\n[ui]\nthem = 'dark'")
	id := strings.Fields(p.Jig("watch", "add", "file", p.Root+"/awaited"))[0]
	window := p.Open(80, 50, "jig", "status")
	window.Await("[exit 0]", "plugin acme: orders (deferred)", "eu: production (plugin acme)", "qa: test (~/.config/jig/config.toml:3)",
		"acme: active; 1 tool", "Profile acme: it is the only company", id+" open, for you", "did you mean theme?", "bubblewrap confines")
	for line := range strings.Lines(window.Text()) {
		if len(line) > 14 && (line[12:14] != "  " || line[14] == ' ') {
			t.Errorf("this line has left its column: %s", line)
		}
	}
	contains(t, p.Jig("status", "--json"), `"from": "plugin acme"`, `"id": "`+id+`"`, `"configFiles"`)
}
