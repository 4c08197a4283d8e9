package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// lander is a person who lands two workers again and again, in a checkout that has an edit of their own.
type lander struct {
	*soak
	at    *rig.Machine
	dice  *rand.Rand
	trees []string
	round int
	// landed holds the files of the landings that said they had succeeded.
	landed []string
}

func (s *soak) newLander() *lander {
	repo := filepath.Join(s.m.Home, "landing")
	s.m.Program("git", "clone", s.m.Remote, repo)
	l := &lander{soak: s, at: s.m.In(repo), dice: dice(50)}
	testkit.Commit(s.t, repo, "mine", "committed", "Add mine")
	testkit.Write(s.t, filepath.Join(repo, "mine"), "edited")
	testkit.Write(s.t, filepath.Join(repo, "jig.local.toml"), "land.check = 'test ! -e broken'\ngithub.auto_cleanup_merged = false\n")
	l.at.Jig("trust")
	for _, name := range []string{"left", "right"} {
		l.at.Jig("spawn", name, "--", "sh", "-c", ":")
		l.trees = append(l.trees, l.at.Await(name, "exited").Worktree)
	}
	return l
}

func (l *lander) work(ctx context.Context) {
	for pause(ctx, l.dice, time.Second) {
		l.landAndDie(ctx)
		l.land(l.dice.IntN(2) == 0)
	}
}

// commit gives each worker a new file, as far as the disk lets it, and returns those that were committed.
func (l *lander) commit(broken bool) (files []string) {
	l.round++
	for i, tree := range l.trees {
		file, script := fmt.Sprintf("work-%d-%d", l.round, i), `rm -f broken; printf %s "$0" > "$0" && git add -A && git commit -qm "$0"`
		if broken && i == 0 {
			script = strings.Replace(script, "rm -f", "touch", 1)
		}
		if _, err := proc.Run(context.Background(), proc.Cmd{Argv: []string{"sh", "-c", script, file}, Dir: tree, Env: l.m.Env}); err != nil {
			file = ""
		}
		files = append(files, file)
	}
	return files
}

func (l *lander) land(broken bool) proc.Result {
	files := l.commit(broken)
	res := l.at.Run("", "land", "--yes", "left", "right")
	for i, name := range []string{"left", "right"} {
		if files[i] != "" && strings.Contains(string(res.Stdout), "Landed "+name) {
			l.landed = append(l.landed, files[i])
			l.account.count("workers landed")
		}
	}
	return res
}

func (l *lander) landAndDie(ctx context.Context) {
	l.commit(l.dice.IntN(2) == 0)
	jig, err := proc.Detach(proc.Cmd{Argv: []string{l.binary, "land", "--yes", "left", "right"}, Dir: l.at.Dir, Env: l.m.Env})
	if err != nil {
		return
	}
	pause(ctx, l.dice, 2*time.Second)
	_ = proc.Signal(jig.Pid(), syscall.SIGKILL)
	if jig.Wait() == 128+int(syscall.SIGKILL) {
		l.account.count("landings killed")
	}
}

// audit lands once more, in calm. Then main must have all that landed, and never have held what fails.
func (l *lander) audit() {
	if res := l.land(false); res.Code != 0 {
		l.t.Errorf("after the faults, work does not land: %s", res.Stderr)
	}
	git := func(args ...string) string { return strings.TrimSpace(testkit.Git(l.t, l.at.Dir, args...)) }
	for commit := range strings.FieldsSeq(git("log", "--walk-reflogs", "--format=%H", "main")) {
		if git("ls-tree", commit, "broken") != "" {
			l.t.Errorf("main has held %s, which fails the check", commit)
		}
	}
	for _, name := range l.landed {
		if text, err := os.ReadFile(filepath.Join(l.at.Dir, name)); string(text) != name {
			l.t.Errorf("landed work is lost: %s holds %q: %v", name, text, err)
		}
	}
	testkit.Equal(l.t, "the checkout", git("status", "--porcelain", "--", ".", ":!jig.local.toml"), "M mine")
	testkit.Equal(l.t, "the person's edit", testkit.Read(l.t, filepath.Join(l.at.Dir, "mine")), "edited")
	l.at.Jig("rm", "left", "right")
}
