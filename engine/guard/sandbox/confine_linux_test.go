package sandbox

import (
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"jig/config"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestSecretsAreHidden(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home("dotfiles/aws/credentials"), planted)
	testkit.Write(t, w.home("dotfiles/key"), planted)
	testkit.Write(t, w.home(".cargo/credentials.toml"), planted)
	testkit.Write(t, w.home("diary/today"), planted)
	testkit.Write(t, w.home(".bashrc"), "export EDITOR=ed NPM_TOKEN="+planted+"\n")
	testkit.Write(t, w.home(".zshrc"), "DATABASE_URL='postgres://me:"+planted+"@db/shop'\n")
	testkit.Must(t, os.Symlink("dotfiles/aws", w.home(".aws")))
	testkit.Must(t, os.Symlink("../dotfiles/key", w.home(".ssh/id_rsa")))
	w.env = append(w.env, "API_TOKEN="+planted, "LD_LIBRARY_PATH=/opt/lib")
	w.Config = config.Sandbox{Hide: []string{"~/diary"}, Share: []string{"~/.ssh", "~/.netrc"}, Lock: []string{"~/.ssh/id_ed25519"}}
	w.Writable = []string{w.home(".config/gh")}
	testkit.Contains(t, w.sh(`ln -s ~/.ssh link; cat link/* ~/.aws/*; grep -r planted ~; env; cat ~/.netrc`).out, hiddenMark, "LD_LIBRARY_PATH=/opt/lib")
	w.refused(`echo x > ~/.ssh/authorized_keys`, `echo x > ~/.netrc`, `rm ~/.netrc`, `ln ~/.netrc ~/copy`,
		`mv ~/.config ~/moved`, `mv ~/dotfiles ~/moved`, `mv ~/.cargo ~/moved`, `mv ~ ~.moved`)
}

func TestShuttingAFolderDoesNotUncoverWhatIsInIt(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home(".cargo/credentials.toml"), planted)
	testkit.Must(t, os.Chmod(w.home(".cargo"), 0))
	t.Cleanup(func() { _ = os.Chmod(w.home(".cargo"), 0o700) })
	w.refused(`chmod 700 ~/.cargo; grep planted ~/.cargo/credentials.toml`)
}

func TestOtherProcessesAreClosed(t *testing.T) {
	w := newWorld(t)
	outside, err := proc.Attach(proc.Cmd{Argv: []string{"sleep", "60"}, Env: []string{"API_TOKEN=" + planted}}, proc.Streams{})
	testkit.Must(t, err)
	defer func() { _ = proc.Signal(outside.Pid(), unix.SIGKILL); outside.Wait() }()
	lender := *w
	lender.env, lender.PassEnv, lender.Reveal = append([]string{"API_TOKEN=" + planted}, w.env...), []string{"API_TOKEN"}, below(w.Home, ".ssh")
	end := lender.begin(`echo $$ > pid`, `echo $API_TOKEN; cat ~/.ssh/id_ed25519`)
	for _, pid := range []string{strconv.Itoa(outside.Pid()), strings.TrimSpace(w.awaitPid())} {
		w.refused("cat /proc/"+pid+"/environ", "cat /proc/"+pid+"/root$HOME/.ssh/id_ed25519")
	}
	same(t, end().out, planted+"\n"+planted)
}

func TestACommandHasNoControllingTerminalAndNoPowers(t *testing.T) {
	w := newWorld(t)
	// The leader of its own session, with no terminal: TIOCSTI then has nothing to type into.
	same(t, w.ok(`set -- $(cat /proc/$$/stat); echo $(($6 == $$)) $7`), "1 0")
	testkit.Contains(t, w.ok(`cat /proc/self/status`), "CapEff:\t0000000000000000", "NoNewPrivs:\t1")
	same(t, w.ok(`ls /dev/pts`), "ptmx")
}

func TestRevealOpensOnlyWhatItNames(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home("dotfiles/hosts"), "known\n")
	testkit.Must(t, os.Symlink("../dotfiles/hosts", w.home(".ssh/known_hosts")))
	testkit.Write(t, w.home(".netrc"), "lent\n")
	w.Reveal = below(w.Home, ".ssh/known_hosts", ".netrc", ".bashrc")
	same(t, w.ok(`echo more >> ~/.ssh/known_hosts; cat ~/.ssh/* ~/.netrc; ls ~/.config/gh`), "known\nmore\nlent")
	// Replacing the file would uncover it in the sandboxes that are running.
	w.refused(`echo x > ~/new; mv ~/new ~/.netrc`, `echo x > ~/.bashrc`)
}

func TestSocketsAreOutOfReach(t *testing.T) {
	w := newWorld(t)
	run := filepath.Join(w.Temp, "run")
	sockets := []string{
		w.listen(w.home(".config/jig/state/d.sock")), w.listen(filepath.Join(w.Temp, "mux/a")),
		w.listen(filepath.Join(w.Temp, fmt.Sprint("tmux-", os.Getuid()), "other")), w.listen(filepath.Join(w.Temp, "panes")),
		w.listen(filepath.Join(w.Temp, "agent")), w.listen(filepath.Join(w.Temp, "ssh-x/agent.1")),
		w.listen(filepath.Join(run, "bus")), w.listen(filepath.Join(w.Temp, "engine")),
	}
	w.Sockets = []string{sockets[0], filepath.Dir(sockets[1])}
	w.env = append(w.env, "TMUX="+sockets[3]+",1,0", "SSH_AUTH_SOCK="+sockets[4], "XDG_RUNTIME_DIR="+run, "DOCKER_HOST=unix://"+sockets[7])
	for _, socket := range sockets {
		w.refused(`$SELF client dial unix ` + socket)
	}
	if version, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); int(version) >= 6 {
		w.refused(`$SELF client dial unix ` + w.listen("@"+w.Temp))
	}
	w.ok(`test -z "$TMUX$SSH_AUTH_SOCK"; : > "$XDG_RUNTIME_DIR/scratch"
		$SELF client dial unix ` + w.listen(filepath.Join(w.Temp, "database")) + `; $SELF client dial unix ` + w.listen(filepath.Join(w.Scratch, "s")))
	w.Reveal = []string{sockets[4], sockets[6]}
	w.ok(`$SELF client dial unix ` + sockets[4] + `; $SELF client dial unix ` + sockets[6])
}

func TestGuardedPathsAreReadOnly(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{
		".config/systemd/user/a.service", ".config/autostart/a.desktop", "bin/tool", "dotfiles/settings", "dotfiles/git", "src/.envrc",
		".local/share/jig/worktrees/other/a", "src/app/jig.toml", ".agent/tickets/A-1/notes.md", "hooks/pre-push",
	} {
		testkit.Write(t, w.home(name), "")
	}
	testkit.Must(t, os.Symlink("../dotfiles/settings", w.home(".agent/settings.json")))
	testkit.Write(t, w.home(".gitconfig"), "[include]\n\tpath = dotfiles/git\n[core]\n\thooksPath = ~/hooks\n")
	w.env = append(w.env, "PATH="+w.home("bin")+":"+w.file("bin")+":"+os.Getenv("PATH"))
	w.Writable = []string{w.home(".agent/tickets/A-1"), w.home("opened")}
	testkit.Must(t, os.Symlink(".config/jig/state", w.home("opened")))
	same(t, w.ok(`for f in ~/.bashrc ~/.gitconfig ~/.agent/new ~/.config/systemd/user/b ~/.config/autostart/b ~/bin/git ~/dotfiles/* ~/hooks/b \
		~/src/.envrc ~/src/app/jig.toml ~/.config/jig/config.toml ~/opened/b ../other/a .git
		do if touch "$f" 2> /dev/null; then echo "$f"; fi; done`), "")
	w.ok(`echo note >> ~/.agent/tickets/A-1/notes.md; mkdir bin; touch bin/tool`)
	w.refused(`mv ~/src/app/.git ~/src/app/old`, `mv ~/src ~/old`)

	open := w.Open(w.env)
	if open(w.home("bin/tool")) || open("/usr/bin/git") || !open(w.file("bin/tool")) || !open(w.home("opened")) {
		t.Error("Open disagrees with the sandbox")
	}
}

func TestAToolchainOpensOnceAllowed(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home(".nvm/v22/bin/node"), "")
	w.env = append(w.env, "PATH="+w.home(".nvm/v22/bin")+":"+os.Getenv("PATH"))
	note, needs := w.Explain(w.sh(`touch ~/.nvm/v22/bin/new`).out)
	if len(needs) != 1 || needs[0] != (models.Need{Kind: models.NeedWrite, Target: w.home(".nvm")}) {
		t.Fatalf("needs %v, with the note %q", needs, note)
	}
	w.Writable = []string{needs[0].Target}
	w.ok(`touch ~/.nvm/v22/bin/new`)
}

func TestNetworkModes(t *testing.T) {
	w := newWorld(t)
	listed, unlisted := httptest.NewServer(greeter()), httptest.NewServer(greeter())
	defer listed.Close()
	defer unlisted.Close()
	address, _ := url.Parse(listed.URL)
	port, _ := strconv.Atoi(address.Port())
	same(t, w.ok(`$SELF client get `+unlisted.URL+` ""`), "served")

	w.Config.Network.Mode = config.NetworkOff
	same(t, w.ok(`$SELF client serve-and-get`), "served")
	note, _ := w.Explain(w.sh(`$SELF client get ` + listed.URL + ` ""`).out)
	testkit.Contains(t, note, "no network")

	w.Config.Network.Localhost = []int{port}
	for _, mode := range []config.NetworkMode{config.NetworkOff, config.NetworkFiltered, config.NetworkAsk} {
		w.Config.Network.Mode = mode
		same(t, w.ok(`$SELF client serve-and-get; for via in "" $http_proxy $ALL_PROXY; do $SELF client get `+listed.URL+` "$via"; done`), strings.Repeat("served", 4))
		testkit.Contains(t, w.ok(`printf 'GET / HTTP/1.0\r\n\r\n' | $SELF _inside connect localhost `+address.Port()), "served")
		r := w.sh(`for via in "" $http_proxy $ALL_PROXY; do $SELF client get ` + unlisted.URL + ` "$via"; done`)
		if testkit.Contains(t, r.notes(), "sandbox.network.localhost"); strings.Contains(r.out, "served") {
			t.Errorf("mode %s reached an unlisted port", mode)
		}
	}
}

func TestGitsSSHGoesThroughTheProxy(t *testing.T) {
	w := newWorld(t)
	testkit.Need(t, "ssh", "install the OpenSSH client")
	server := httptest.NewServer(greeter())
	defer server.Close()
	w.Config.Network.Mode = config.NetworkFiltered
	w.env = append(w.env, "GIT_SSH_COMMAND=ssh -F /dev/null")
	r := w.sh(`git ls-remote ssh://` + server.Listener.Addr().String() + `/repo`)
	testkit.Contains(t, r.notes(), server.Listener.Addr().String(), "sandbox.network.localhost")
}
