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
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

// patient is a machine for the doctor. Its agents, gh and glab are stand-ins.
type patient struct {
	*rig.Machine
	flags []string
	// readOnly is a folder that the doctor sees on a read-only mount.
	readOnly string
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
	argv := append([]string{p.Bin("jig"), "doctor", "--json"}, p.flags...)
	if p.readOnly != "" {
		// bubblewrap will not start with the capability that these tests have for their network.
		argv = append([]string{testkit.Need(p.T, "setpriv", "install util-linux"), "--ambient-caps=-all", p.Bin("bwrap"), "--dev-bind", "/", "/", "--ro-bind", p.readOnly, p.readOnly}, argv...)
	}
	res, _ := proc.Run(p.T.Context(), proc.Cmd{Argv: argv, Dir: p.Dir, Env: p.Env})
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
	for _, a := range slices.Concat(machineAilments(), agentAilments(), copyAilments(), secretAilments(), storeAilments(), pluginAilments()) {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			p := healthy(t)
			a.cause(p)
			d, text := p.diagnose()
			i := slices.IndexFunc(d.Findings, func(f models.Checkup) bool { return string(f.Level)+" "+f.Name() == a.finding })
			if i < 0 || strings.Contains(text, neverShown) {
				t.Fatalf("want %q, and no reference or value, in %s", a.finding, text)
			}
			testkit.Contains(t, d.Findings[i].Detail+"; "+d.Findings[i].Fix, a.says)
			_, command, _ := strings.Cut(d.Findings[i].Fix, "`")
			if command, _, _ = strings.Cut(command, "`"); a.cure != nil {
				a.cure(p, command)
			} else {
				p.Program(p.Bin("sh"), "-c", command)
			}
			testkit.Eventually(t, func() error { // a process that was killed takes a moment to end
				d, _ = p.diagnose()
				if left := append(d.At(models.LevelFail), d.At(models.LevelWarn)...); left != nil {
					return fmt.Errorf("after %q: %+v", command, left)
				}
				return nil
			})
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
	testkit.Contains(t, p.Jig("doctor", "--network"), "kept it from a secret", "workers run in pty", "Claude Code 99.0.0", "not installed", "Nothing is wrong.")
	testkit.Equal(t, "a quiet run", p.Jig("doctor", "--quiet"), "")
	p.Jig("status")
	testkit.Equal(t, "home and the repository", fileTree(t, p.Home)+fileTree(t, p.Repo), before)
	left, _ := os.ReadDir(p.Root + "/tmp")
	testkit.Equal(t, "temporary files left", len(left), 0)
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

	stored := testkit.Read(t, rig.Module()+"/engine/admin/doctor/testdata/first-run-v1.json")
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
	store, _ := rig.WithPass(t, p.Machine)
	store.Insert("linear", "made-up-value")
	p.Configure(fmt.Sprintf("issues.linear_key = 'pass:linear'\nsecrets.pass = { store_dir = '%s', gnupg_home = '%s', unlock_at_start = true }", store.Dir, store.GnupgHome))
	testkit.Contains(t, p.Jig("doctor", "--quiet"), "issues.linear_key  locked", "pass show")
	testkit.Equal(t, "the doctor's prompts", store.Prompts(), 0)

	answer := store.Delay()
	p.App(80, 24) // while the prompt waits
	answer()
	testkit.Eventually(t, func() error {
		if d, text := p.diagnose(); d.At(models.LevelWarn) != nil {
			return errors.New(text)
		}
		return nil
	})
	testkit.Equal(t, "prompts", store.Prompts(), 1)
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
	testkit.Contains(t, p.Jig("status", "--json"), `"from": "plugin acme"`, `"id": "`+id+`"`, `"configFiles"`)
}

func TestTheDoctorAndTheStatusFitANarrowPane(t *testing.T) {
	t.Parallel()
	p := healthy(t)
	p.Open(40, 80, "jig", "doctor").Await("bubblewrap ran a command, and kept", "[exit 0]")
	p.Open(40, 80, "jig", "status").Await("not running: calls that need you are", "[exit 0]")
}
