package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

// Machine is a home, a repository with a bare remote, and an environment that
// holds nothing of the real machine's but its system programs.
type Machine struct {
	T                        testing.TB
	Root, Home, Repo, Remote string
	// Dir is where commands run: Repo, unless changed with In.
	Dir string
	Env []string
}

// New returns a machine whose PATH has jig, git, tmux and the shell's tools,
// and no agent. Its workers are stopped when the test ends.
func New(t testing.TB) *Machine {
	t.Helper()
	m := Bare(t)
	m.Link(testkit.Need(t, "tmux", "install tmux 3.2 or later"))
	return m
}

// Bare is New without tmux.
func Bare(t testing.TB) *Machine {
	t.Helper()
	root := testkit.Dir(t)
	m := &Machine{T: t, Root: root, Home: filepath.Join(root, "home"), Env: testkit.Env(t, root)}
	m.Repo = testkit.Repo(t, filepath.Join(root, "shop"))
	m.Dir, m.Remote = m.Repo, testkit.Remote(t, m.Repo)
	m.Setenv("PATH", filepath.Join(root, "bin"))
	testkit.Must(t, os.Mkdir(filepath.Join(root, "bin"), 0o755))
	m.Link(Binary(t))
	m.reportRaces()
	for _, tool := range strings.Fields("git sh bash cat env sleep touch mkdir ls rm grep sed head tail tr cut uname stty printf bwrap") {
		if path, err := proc.Look(tool); err == nil {
			m.Link(path)
		}
	}
	t.Cleanup(func() {
		var rows []Row
		_ = json.Unmarshal(m.Run("", "ps", "-g", "--json").Stdout, &rows)
		for _, row := range rows {
			m.Run("", "kill", row.RepoPath+"/"+row.Name)
		}
	})
	return m
}

// Link puts a program in the machine's PATH.
func (m *Machine) Link(program string) {
	testkit.Must(m.T, os.Symlink(program, m.Bin(filepath.Base(program))))
}

// Bin returns the path that a program has in the machine's PATH.
func (m *Machine) Bin(name string) string { return filepath.Join(m.Root, "bin", name) }

// State returns a path in jig's state folder.
func (m *Machine) State(names ...string) string {
	return filepath.Join(append([]string{m.Home, ".config", "jig", "state"}, names...)...)
}

// Setenv sets a variable for all later commands.
func (m *Machine) Setenv(name, value string) {
	m.Env = append(proc.Without(m.Env, name), name+"="+value)
}

// In returns the same machine, with commands run in another folder.
func (m *Machine) In(dir string) *Machine {
	other := *m
	other.Dir, other.Env = dir, slices.Clone(m.Env)
	return &other
}

// Configure writes the user's config.toml.
func (m *Machine) Configure(text string) {
	testkit.Write(m.T, filepath.Join(m.Home, ".config", "jig", "config.toml"), text)
}

// Run runs jig with the given stdin, whatever comes of it.
func (m *Machine) Run(stdin string, args ...string) proc.Result {
	res, err := proc.Run(context.Background(), m.command(stdin, args...))
	if err != nil && !errors.As(err, new(*proc.ExitError)) {
		res.Code, res.Stderr = -1, []byte(err.Error())
	}
	return res
}

func (m *Machine) command(stdin string, args ...string) proc.Cmd {
	return proc.Cmd{Argv: append([]string{m.Bin("jig")}, args...), Dir: m.Dir, Env: m.Env, Stdin: strings.NewReader(stdin)}
}

// Program runs another program, which must succeed, and returns its stdout.
func (m *Machine) Program(argv ...string) string {
	m.T.Helper()
	res, err := proc.Run(context.Background(), proc.Cmd{Argv: argv, Dir: m.Dir, Env: m.Env, Timeout: 3 * time.Minute})
	testkit.Must(m.T, err)
	return res.Text()
}

// Jig runs a command that must succeed, and returns its stdout.
func (m *Machine) Jig(args ...string) string {
	m.T.Helper()
	res := m.Run("", args...)
	if res.Code != 0 {
		m.T.Fatalf("jig %q exited with %d: %s", args, res.Code, res.Stderr)
	}
	return res.Text()
}

// Refuses runs a command that must exit with code, print no result, and say want.
func (m *Machine) Refuses(code int, want string, args ...string) {
	m.T.Helper()
	res := m.Run("", args...)
	if res.Code != code || len(res.Stdout) > 0 || !strings.Contains(string(res.Stderr), want) {
		m.T.Errorf("jig %q: want code %d and %q on stderr, got code %d, stdout %q, stderr %q", args, code, want, res.Code, res.Stdout, res.Stderr)
	}
}

// Row is one worker in `jig ps --json`.
type Row struct {
	Name, Repo, RepoPath, State, Branch, Worktree, Base, Health, Issue, Note, Unconfined string
	Commits, PR                                                                          int
	Host                                                                                 string
	StaleSince                                                                           *time.Time
	Said, Doing, Ending, Model                                                           string
	Usage                                                                                models.Spend
	Dirty, Ungoverned, Unread                                                            bool
}

// Workers lists the workers of all repositories.
func (m *Machine) Workers() (rows []Row) {
	m.T.Helper()
	testkit.Must(m.T, json.Unmarshal([]byte(m.Jig("ps", "-g", "--json")), &rows))
	return rows
}

// Await waits until a worker is in a state, and returns its row.
func (m *Machine) Await(name, state string) (found Row) {
	m.T.Helper()
	testkit.Eventually(m.T, func() error {
		rows := m.Workers()
		for _, found = range rows {
			if (found.Name == name || found.Repo+"/"+found.Name == name) && found.State == state {
				return nil
			}
		}
		return fmt.Errorf("%s is not %s: %+v", name, state, rows)
	})
	return found
}

// Sleeper spawns a worker that only waits, and returns its row.
func (m *Machine) Sleeper(name string) Row {
	m.T.Helper()
	m.Jig("spawn", name, "--", "sleep", "600")
	return m.Await(name, "running")
}

// AwaitFile waits until a file holds text.
func (m *Machine) AwaitFile(path, text string) {
	m.T.Helper()
	testkit.Eventually(m.T, func() error {
		if data, err := os.ReadFile(path); err != nil || !strings.Contains(string(data), text) {
			return fmt.Errorf("%s does not hold %q: %q, %w", path, text, data, err)
		}
		return nil
	})
}

// Pushed returns the commit of a branch on the remote, or nothing.
func (m *Machine) Pushed(branch string) string {
	return testkit.Git(m.T, m.Remote, "for-each-ref", "--format=%(objectname)", "refs/heads/"+branch)
}
