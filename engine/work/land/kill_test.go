package land_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/engine"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

const victimCommand = "victim"

// landAsVictim lands workers, and makes the file armed once the branch is about to move.
func landAsVictim(armed string, ids []string) int {
	e, err := engine.Open()
	if err != nil {
		return 1
	}
	plan, _ := e.Landings.Plan(context.Background(), ids, "")
	for i := range plan.Candidates {
		plan.Candidates[i].AcceptUnread = true
	}
	_, err = e.Landings.Land(context.Background(), plan, func(_ models.ReportKind, text string) {
		if strings.HasPrefix(text, "moving") {
			_ = os.WriteFile(armed, nil, 0o600)
		}
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// crash is a landing that is killed again and again, beside edits of the person's.
type crash struct {
	*shop
	w          models.Worker
	dir, start string
	before     map[string]string
}

const persons = "M mine\nM  staged\n?? untracked"

func prepareCrash(t *testing.T, files int) *crash {
	c := &crash{shop: open(t, ""), dir: testkit.Dir(t)}
	old, changed := []string{"mine", "1\n", "staged", "1\n", "gone", "1\n", "file", "1\n"}, []string{"gone", "", "file", "", "file/inside", "2\n", "new/file", "2\n"}
	for i := range files {
		old, changed = append(old, fmt.Sprintf("many/%04d", i), "1\n"), append(changed, fmt.Sprintf("many/%04d", i), "2\n")
	}
	c.start = c.commit(c.root, "Grow", old...)
	c.w = c.worker("a", changed...)
	c.write(c.root, "mine", "edited\n", "staged", "staged\n", "untracked", "u\n")
	c.git("add", "staged")
	c.before = c.contents()
	return c
}

// victim starts a landing whose git first runs a script, once the branch is about to move.
func (c *crash) victim(script string) *proc.Process {
	armed := filepath.Join(c.dir, "armed")
	_ = os.Remove(armed)
	testkit.Program(c.t, filepath.Join(c.dir, "git"), fmt.Sprintf("#!/bin/sh\nif [ -e %s ]; then echo >> %[1]s; n=$(wc -l < %[1]s); %s\nfi\nexec %s \"$@\"\n",
		proc.Quote(armed), script, testkit.Need(c.t, "git", "install git")))
	self, err := os.Executable()
	testkit.Must(c.t, err)
	p, err := proc.Detach(proc.Cmd{Argv: []string{self, victimCommand, armed, c.w.ID}, Dir: c.root, Env: append(os.Environ(), "PATH="+c.dir+":"+os.Getenv("PATH"))})
	testkit.Must(c.t, err)
	return p
}

// recovers checks that the next run leaves all as before the landing, or as after it. It then goes back to before.
func (c *crash) recovers() (landed bool) {
	c.t.Helper()
	testkit.Must(c.t, c.Workers.FinishLandings(c.t.Context()))
	c.hasStatus(persons)
	if landed = c.git("rev-parse", "main") != c.start; landed {
		testkit.Equal(c.t, "main's tree", c.git("rev-parse", "main^{tree}"), c.git("rev-parse", "a^{tree}"))
		testkit.Equal(c.t, "the state", c.now(c.w).State, models.Merged)
		c.git("read-tree", "-m", "-u", "HEAD", c.start)
		c.git("reset", "-q", "--soft", c.start)
		c.log(c.w, models.Event{Type: models.EventPrompt})
	}
	testkit.Equal(c.t, "landed", c.now(c.w).Landed, false)
	testkit.Equal(c.t, "the checkout", c.contents(), c.before)
	return landed
}

// The git that is starting when jig dies goes on by itself, as a real one would.
func TestAKillBeforeAnyStepOfTheMoveLosesNothing(t *testing.T) {
	c := prepareCrash(t, 3)
	var landed []bool
	for n := 1; ; n++ {
		code := c.victim(fmt.Sprintf(`[ $n = %d ] && { kill -9 $PPID; case "$*" in *update-ref*) sleep 0.5; esac; }`, n)).Wait()
		if landed = append(landed, c.recovers()); code == 0 {
			break
		}
		testkit.Equal(t, "the exit code", code, 128+int(syscall.SIGKILL))
	}
	if first := slices.Index(landed, true); first < 10 || first > len(landed)-3 {
		t.Errorf("the kills should fall on both sides of the move: %v", landed)
	}
}

func TestAKillAmongTheFilesLosesNothing(t *testing.T) {
	c := prepareCrash(t, 600)
	halfway := 0
	for _, file := range []string{"many/0000", "many/0100", "many/0300"} {
		p, path := c.victim(":"), filepath.Join(c.root, file)
		for old, _ := fspath.StampOf(path); proc.Alive(p.Pid()) && t.Context().Err() == nil; {
			if now, _ := fspath.StampOf(path); now != old {
				break
			}
		}
		testkit.Must(t, proc.Signal(p.Pid(), syscall.SIGKILL))
		p.Wait()
		if !fspath.Exists(filepath.Join(c.root, "new/file")) {
			halfway++
		}
		c.recovers()
	}
	t.Logf("%d of 3 kills left some files old and some new", halfway)
}

func TestAnEditAfterAKillIsKeptAndTheLockOfAKilledGitIsNot(t *testing.T) {
	c := prepareCrash(t, 3)
	c.victim(`case "$*" in *update-ref*) touch .git/refs/heads/main.lock .git/HEAD.lock; kill -9 $PPID $$; esac`).Wait()
	c.write(c.root, "many/0001", "mine\n")
	c.stops(c.plan("", c.w), "many/0001")
	testkit.Equal(t, "files", testkit.Read(t, filepath.Join(c.root, "many/0000"))+testkit.Read(t, filepath.Join(c.root, "many/0001")), "1\nmine\n")
	c.git("restore", "many/0001")
	c.lands(c.w)
	c.hasStatus(persons)
}

func TestAJournalOfTheFirstVersionIsFinished(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "a\n")
	old, head := s.git("rev-parse", "main"), s.git("rev-parse", "a")
	s.git("merge", "-q", "a")
	testkit.Write(t, filepath.Join(s.Dirs.State, "landings/0123456789abcdef.json"), strings.NewReplacer(
		"$ROOT", s.root, "$OLD", old, "$NEW", head, "$ID", a.ID, "$CREATED", s.now(a).Created.Format(time.RFC3339Nano),
	).Replace(testkit.Read(t, "testdata/journal-v1.json")))
	testkit.Must(t, s.Workers.FinishLandings(t.Context()))
	testkit.Equal(t, "the state", s.now(a).State, models.Merged)
}
