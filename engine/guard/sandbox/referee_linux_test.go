package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// blind is a script after which nobody can tell what its command has written.
const blind = `$SELF client ring`

// busy writes files without a pause until its command ends, as a build does.
const busy = `(while :; do echo x > out.tmp; mv out.tmp out; echo x > ~/.tool; done) & trap 'kill $!' EXIT`

// newWitnessedWorld skips where the kernel has no witness to give.
func newWitnessedWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	status, err := os.ReadFile("/proc/self/status")
	testkit.Must(t, err)
	filters := func(status string) string {
		_, rest, _ := strings.Cut(status, "Seccomp_filters:")
		count, _, _ := strings.Cut(rest, "\n")
		return count
	}
	if filters(w.ok(`cat /proc/self/status`)) == filters(string(status)) {
		testkit.Skip(t, "it needs Linux 5.19, and no seccomp listener above it")
	}
	return w
}

func TestTheSweepTakesOnlyWhatTheCommandMade(t *testing.T) {
	w := newWitnessedWorld(t)
	testkit.Write(t, w.home("dotfiles/vimrc"), "linked\n")
	testkit.Must(t, os.Symlink("dotfiles/vimrc", w.home(".vimrc")))
	testkit.Must(t, os.Symlink("dotfiles/vimrc", w.home(".xinitrc")))
	testkit.Git(t, w.Checkout, "config", "core.editor", "vi")
	end := w.begin(busy+`; git config user.name Agent; git config core.pager planted`,
		`git config core.editor planted; git branch -q --track topic main; echo planted | tee ~/.bazelrc ~/.bashrc.d/own .agent/own`)

	theirs := slices.Concat(below(w.Home, ".zshrc", ".gitconfig", ".tmux.conf", ".bashrc.d/a", ".cargo/config.toml", ".m2/settings.xml", ".vimrc"),
		below(w.Root, ".envrc", ".agent/settings.json", ".idea/workspace.xml"))
	testkit.Must(t, errors.Join(os.Remove(w.home(".vimrc")), os.Remove(w.home(".xinitrc"))))
	for _, path := range theirs {
		testkit.Write(t, path, "# mine\n")
	}
	testkit.Git(t, w.Checkout, "config", "alias.st", "!git status")
	testkit.Git(t, w.Checkout, "config", "core.editor", "nano")
	testkit.Contains(t, w.sh(":").notes(), "core.pager")
	r := end()

	for _, path := range theirs {
		same(t, testkit.Read(t, path), "# mine\n")
	}
	for _, path := range []string{w.home(".bazelrc"), w.home(".bashrc.d/own"), w.file(".agent/own")} {
		same(t, w.quarantined(path), "planted\n")
	}
	same(t, testkit.Git(t, w.Checkout, "config", "--local", "--get-regexp", "editor|pager|alias|user.name"), "core.editor nano\nuser.name Agent\nalias.st !git status")
	if len(r.Notes) != 4 || fspath.Exists(w.home(".xinitrc")) {
		t.Errorf("it did more than undo the command's four changes: %q", r.Notes)
	}
}

func TestWhatAnotherMakesMeanwhileIsReadOnly(t *testing.T) {
	w := newWitnessedWorld(t)
	testkit.Commit(t, w.Checkout, ".mcp.json", "{}\n", "Servers")
	end := w.begin(":", `echo x >> ~/.zshrc; echo x > new; mv new .envrc; mv .envrc old; ln .envrc other; echo {} > .mcp.json`)
	testkit.Git(t, w.Root, "merge", "-q", "main")
	testkit.Write(t, w.home(".zshrc"), "mine\n")
	testkit.Write(t, w.file(".envrc"), "mine\n")
	r := end()
	if same(t, r.notes(), ""); strings.Count(r.out, "Read-only") != 3 || !strings.Contains(r.out, "cross-device") {
		t.Errorf("it printed:\n%s", r.out)
	}
	same(t, w.ok(`cat ~/.zshrc .envrc .mcp.json`), "mine\nmine\n{}")
}

func TestAFileThatThePersonReplacesStaysReadOnly(t *testing.T) {
	w := newWitnessedWorld(t)
	testkit.Commit(t, w.Root, ".envrc", "one\n", "Direnv")
	end := w.begin(":", `echo x >> ~/.bashrc; echo x > .envrc; echo x > ~/new; mv ~/new ~/.bashrc`)
	for _, path := range []string{w.home(".bashrc"), w.file(".envrc")} {
		testkit.Must(t, store.WriteFile(path, []byte("saved\n")))
	}
	if r := end(); strings.Count(r.out, "Read-only") != 3 {
		t.Errorf("it printed:\n%s", r.out)
	}
	same(t, w.ok(`cat ~/.bashrc .envrc`), "saved\nsaved")
}

func TestACommandWithMountsOfItsOwnIsStillSwept(t *testing.T) {
	w := newWitnessedWorld(t)
	const nested = `unshare --user --mount --keep-caps sh -c `
	if r := w.sh(nested + `:`); r.Code != 0 {
		testkit.Skip(t, "namespaces do not nest here: "+r.out)
	}
	end := w.begin(nested+`'echo x > /dev/null; echo x > a; echo x > ~/.vimrc'`, ":")
	testkit.Write(t, w.home(".zshrc"), "mine\n")
	same(t, end().out+w.quarantined(w.home(".vimrc"))+testkit.Read(t, w.home(".zshrc")), "x\nmine\n")
	w.sh(`mkdir $TMPDIR/home; ` + nested + `'mount --rbind ~ $TMPDIR/home; printf bound > $TMPDIR/home/.bazelrc'`)
	same(t, w.quarantined(w.home(".bazelrc")), "bound")
}

func TestAPersonsEditDuringASwitchStays(t *testing.T) {
	w := newWitnessedWorld(t)
	for _, name := range []string{".agent/a", ".agent/b", ".agent/c"} {
		testkit.Commit(t, w.Root, name, "one\n", "Add")
	}
	w.Switches, w.UnlockGuarded = true, true
	end := w.begin(":", `echo planted > .agent/c`)
	testkit.Write(t, w.file(".agent/a"), "mine\n")
	testkit.Must(t, os.Remove(w.file(".agent/b")))
	testkit.Contains(t, end().notes(), ".agent/c")
	same(t, w.ok(`cat .agent/*`), "mine\none")
}

func TestEveryWayToMakeAFileIsSeen(t *testing.T) {
	w := newWitnessedWorld(t)
	testkit.Must(t, os.MkdirAll(w.home(".cache/deep"), 0o700))
	testkit.Must(t, os.Symlink(w.home(".zshrc"), w.file("dangling")))
	testkit.Must(t, os.Symlink(w.home(".cache"), w.file("cache")))
	w.env = append(w.env, "XDG_RUNTIME_DIR="+filepath.Join(testkit.Dir(t), "run"))
	testkit.Must(t, os.Mkdir(proc.Getenv(w.env, "XDG_RUNTIME_DIR"), 0o700))
	for _, script := range []string{
		`cd ~/.cache/deep; echo x > ../.././/.zshrc`, `echo x > dangling`, `echo x > cache/../.zshrc`,
		`echo x > ~/new; mv ~/new ~/.zshrc`, `echo x > ~/new; ln ~/new ~/.zshrc`, `ln -s /etc/passwd ~/.zshrc`, `mkfifo ~/.zshrc`,
		`echo x > .zshrc; tar c .zshrc | tar x -C ~`, `cp .zshrc ~`, `install -D .zshrc ~/.zshrc/a`,
		`exec 5< ~; echo x > /dev/fd/5/.zshrc`, `cd; echo x > /proc/self/cwd/.zshrc`,
		`ln -s ~ $XDG_RUNTIME_DIR/home; echo x > $XDG_RUNTIME_DIR/home/.zshrc`,
		`mkdir ~/.zshrc; cd ~/.zshrc; touch a; chmod 0 .`, `mkdir ~/d; touch ~/d/a; mv ~/d ~/.zshrc`,
	} {
		if r := w.sh(script); !strings.Contains(r.notes(), ".zshrc") || fspath.Exists(w.home(".zshrc")) {
			t.Fatalf("%s: %+v", script, r)
		}
	}
	for _, script := range []string{
		`printf '[core]\npager = planted\n' >> config`, `exec 5< config; printf '[core]\npager = planted\n' >> /dev/fd/5`,
		`sed -i 's/^.core.$/&\npager = planted/' config`, `ln config other; printf '[core]\npager = planted\n' >> other`,
	} {
		w.sh("cd " + w.GitDir + "; " + script)
		if strings.Contains(testkit.Read(t, filepath.Join(w.GitDir, "config")), "planted") {
			t.Fatalf("%s was not undone", script)
		}
	}
}

// server goes on after its command, and does its work once the file "go" exists.
const server = `setsid sh -c 'echo $$ > pid; until [ -e go ]; do sleep 0.02; done
	echo x > ~/.zshrc; echo x > .envrc; git config core.pager planted
	git config user.name Server; mkdir -p ~/.cache; echo x > a; mv a ~/.cache; cd ~/.cache; mv a ~; cd - > /dev/null; : > done' > log 2>&1 &`

// finishServer checks that the server can do ordinary work and no more, and that nothing outlives it.
func (w *world) finishServer() {
	testkit.Write(w.t, w.file("go"), "")
	testkit.Eventually(w.t, func() error { _, err := os.Stat(w.file("done")); return err })
	if log := testkit.Read(w.t, w.file("log")); strings.Count(log, "Read-only") != 3 || strings.Count(log, "\n") != 3 {
		w.t.Errorf("the server printed:\n%s", log)
	}
	same(w.t, testkit.Git(w.t, w.Root, "config", "--local", "--get-regexp", "pager|user.name")+testkit.Read(w.t, w.home("a")), "user.name Serverx\n")
	testkit.Eventually(w.t, func() error {
		if len(w.heirs()) > 0 {
			return errors.New("the witness outlives the server")
		}
		return nil
	})
}

func (w *world) heirs() (pids []int) {
	for _, children := range proc.Children() {
		for _, pid := range children {
			if arguments := proc.Arguments(pid); slices.Contains(arguments, "witness") && slices.Contains(arguments, w.Scratch) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func TestWhatACommandLeavesRunningWorksOnAndCannotPlantAnything(t *testing.T) {
	w := newWitnessedWorld(t)
	w.ok(server)
	w.awaitPid()
	for _, pid := range w.heirs() {
		testkit.Must(t, proc.Signal(pid, syscall.SIGTERM))
	}
	w.finishServer()
}

func TestAServerWorksOnAfterJigAndItsChildrenAreKilled(t *testing.T) {
	w := newWitnessedWorld(t)
	jig, err := proc.Attach(proc.Cmd{Argv: w.apart("(" + server + "); sleep 60"), Dir: w.Root, Env: w.env}, proc.Streams{})
	testkit.Must(t, err)
	var tree []int
	testkit.Eventually(t, func() error {
		heirs, children := w.heirs(), proc.Children()
		tree = slices.Concat(children[jig.Pid()], []int{jig.Pid()})
		if len(heirs) == 0 || slices.ContainsFunc(heirs, func(pid int) bool { return slices.Contains(tree, pid) }) {
			return errors.New("no heir stands by")
		}
		return nil
	})
	w.awaitPid()
	for _, pid := range slices.Backward(tree) {
		_ = proc.Signal(pid, syscall.SIGKILL) // one may have ended with its parent
	}
	jig.Wait()
	w.finishServer()
}

func TestAProgramThatNeedsAListenerGetsOneWhenItIsRunAgain(t *testing.T) {
	w := newWitnessedWorld(t)
	// jig is such a program.
	inner := *w
	inner.Scratch = filepath.Join(w.Temp, "inner")
	count := `grep Seccomp_filters /proc/self/status`
	witnessed, nested := w.ok(count), proc.Line(inner.apart(count))
	testkit.Contains(t, w.sh(nested).notes(), "run it again")
	if w.ok(count) == witnessed {
		t.Error("the sandbox still holds the listener")
	}
	testkit.Contains(t, w.sh(`echo x > ~/.zshrc`).notes(), ".zshrc")
}
