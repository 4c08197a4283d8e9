package worker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/models"
)

// A new terminal's size, and the least that a preview may shrink one to.
const (
	startCols, startRows = 100, 32
	leastCols, leastRows = 60, 24
)

// hookEnv returns the variables that a hook's decisions depend on.
func (m *Manager) hookEnv(l *Log) map[string]string {
	env := m.folderEnv()
	env[EnvName], env[EnvID] = l.Origin.Name, l.Folder.ID()
	return env
}

// folderEnv leads another jig to this one's folders.
func (m *Manager) folderEnv() map[string]string {
	return map[string]string{
		"JIG_STATE_DIR": m.Dirs.State, "HOME": m.Dirs.Home, "XDG_CONFIG_HOME": filepath.Dir(m.Dirs.Config), "XDG_DATA_HOME": filepath.Dir(m.Dirs.Data),
	}
}

// environment is the user's own, so that logins and toolchains work, less what
// would point git at another checkout.
func (m *Manager) environment(l *Log, more map[string]string) []string {
	set := m.variables(l)
	maps.Copy(set, m.hookEnv(l))
	maps.Copy(set, more)
	set["PWD"] = l.Origin.Worktree
	return withVariables(proc.Without(os.Environ(), "OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"), set)
}

func withVariables(environ []string, set map[string]string) []string {
	names := slices.Sorted(maps.Keys(set))
	env := proc.Without(environ, names...)
	for _, name := range names {
		env = append(env, name+"="+set[name])
	}
	return env
}

// command finds the program here, since the keeper's PATH is the multiplexer's.
func (m *Manager) command(ctx context.Context, l *Log, jig string, unconfined bool, environ []string) (agent.Start, error) {
	start, err := m.describeStart(ctx, l, jig, unconfined, environ)
	if err != nil {
		return start, err
	}
	if start.Argv[0], err = proc.Look(start.Argv[0]); err != nil {
		return start, fmt.Errorf("%w; install it, or give its full path", err)
	}
	return start, nil
}

func (m *Manager) describeStart(ctx context.Context, l *Log, jig string, unconfined bool, environ []string) (agent.Start, error) {
	o := *l.Origin
	var writable []string
	if m.Prepare != nil {
		writable = m.Prepare(l.Folder, o)
	}
	if o.Agent == "" {
		argv := slices.Clone(o.Command)
		if strings.Contains(argv[0], "/") && !filepath.IsAbs(argv[0]) {
			argv[0] = filepath.Join(o.Worktree, argv[0])
		}
		return agent.Start{Argv: argv}, nil
	}
	a, err := m.agent(o.Agent)
	if err != nil {
		return agent.Start{}, err
	}
	text, err := prompt(o)
	if err != nil {
		return agent.Start{}, err
	}
	if l.Prompts > 0 { // after a cleared conversation there is no session, and the task must not start again
		text = ""
	}
	return a.Launch(ctx, agent.Launch{
		RepoDir: filepath.Join(m.Dirs.Agents(), o.Agent, store.ShortHash(cmp.Or(o.Repo.ID, o.Repo.GitDir), 16)),
		Jig:     jig, Dir: string(l.Folder), Home: m.Dirs.Home, Worktree: o.Worktree, Checkout: o.Repo.Checkout,
		Environ: environ, Env: m.hookEnv(l), Session: l.Session, Prompt: a.Plain(mux.CleanPaste(text)),
		Server: []string{jig, "mcp"}, Writable: writable, Unconfined: unconfined, Choices: l.choices(),
	})
}

// launch opens a terminal with a keeper in it, and returns once the agent runs.
func (m *Manager) launch(ctx context.Context, l *Log, x mux.Mux) error {
	jig, err := m.Jig()
	if err != nil {
		return err
	}
	_, noSandbox := m.Sandbox(ctx)
	// The repository's files may have changed since the spawn.
	if err := m.requireTrust(ctx, l.Origin.Repo, m.Config(l.Origin.Repo.Checkout), isVariable); err != nil {
		return err
	}
	wake := wakeCall{
		Argv: []string{jig, WakeCommand, l.Folder.ID(), strconv.FormatBool(noSandbox != nil)},
		Env:  withVariables(os.Environ(), m.hookEnv(l)), WorkerEnv: m.environment(l, nil),
	}
	start, err := m.command(ctx, l, jig, noSandbox != nil, wake.WorkerEnv)
	if err != nil {
		return err
	}
	if err := l.Folder.confine(noSandbox, start.OwnSandbox); err != nil {
		return err
	}
	listener, err := l.Folder.listen(startSocket)
	if err != nil {
		return err
	}
	defer listener.Close()
	handle, err := x.Start(ctx, mux.Spec{
		ID: l.Folder.ID(), Title: l.Origin.Repo.Name + "/" + l.Origin.Name, Dir: l.Origin.Worktree,
		Argv: []string{jig, KeeperCommand, string(l.Folder), listener.Addr().String()}, Cols: startCols, Rows: startRows,
	})
	if err != nil {
		return err
	}
	opened := models.Event{Type: models.EventTerminal, Terminal: &models.Terminal{Mux: x.Name(), Handle: handle}, Activity: start.Opens}
	if err = l.Folder.Append(opened); err == nil {
		err = handOver(ctx, listener, launchRequest{Argv: start.Argv, Dir: l.Origin.Worktree, Env: m.environment(l, start.Env), Wake: &wake})
	}
	if err != nil {
		_ = x.Close(context.WithoutCancel(ctx), handle)
	}
	return err
}

// Resume starts a worker that has ended or is asleep, in the agent session that it last had.
func (m *Manager) Resume(ctx context.Context, id, muxName string) error {
	l, release, err := m.claim(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	if l.Stage == queued {
		return m.resumeQueued(ctx, l)
	}
	name := proc.Quote(l.Origin.Name)
	if l.Sleep.Asleep && l.alive() {
		return l.wakeByName(ctx)
	}
	if l.Stage == launched && l.alive() {
		return fmt.Errorf("%s is running already; `jig attach %s` shows it", l.Origin.Name, name)
	}
	if l.Stage == settingUp || l.Stage == failed {
		return fmt.Errorf("the set-up of %s did not finish; run `jig rm %s` and spawn it again", l.Origin.Name, name)
	}
	if _, err := l.Worktree(); err != nil {
		return err
	}
	x, err := m.ChooseMux(muxName)
	if err = cmp.Or(err, m.checkProgram(*l.Origin)); err != nil {
		return err
	}
	if err := m.closeTerminal(ctx, l); err != nil { // the last run's
		return err
	}
	return m.launch(ctx, l, x)
}

// Kill ends a worker's agent and closes its terminal. Its worktree stays.
func (m *Manager) Kill(ctx context.Context, id string) error {
	l, release, err := m.claim(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	return m.stop(ctx, l)
}

// Attach puts a worker's terminal in front of the person at in and out.
func (m *Manager) Attach(ctx context.Context, id string, in, out *os.File) error {
	l, x, err := m.running(id)
	if err != nil {
		return err
	}
	// A full disk must not keep a person out.
	if unlock, err := store.LockShared(ctx, l.Folder.attachLock()); err == nil {
		defer unlock()
	}
	if err := l.wakeByName(ctx); err != nil {
		return err
	}
	if err := x.Attach(ctx, l.Terminal.Handle, in, out); err != nil || !l.Turn.Unread {
		return err
	}
	return l.Folder.MarkRead(l.Turn.Turns)
}

// Screen returns what a worker's terminal shows, or showed before its agent fell asleep, or mux.ErrGone.
func (m *Manager) Screen(ctx context.Context, l *Log) (models.Screen, error) {
	if l.Sleep.Asleep {
		if screen, ok := l.Folder.lastScreen(); ok {
			return screen, nil
		}
	}
	if l.Terminal != nil {
		if screen, ok := m.screens(ctx, []*Log{l})[l]; ok {
			return screen, nil
		}
	}
	return models.Screen{}, mux.ErrGone
}

// Fit sizes a worker's terminal to a preview, unless that is too narrow to work in.
func (m *Manager) Fit(ctx context.Context, id string, cols, rows int) error {
	l, x, err := m.running(id)
	if err != nil || cols < leastCols {
		return err
	}
	return x.Resize(ctx, l.Terminal.Handle, cols, max(rows, leastRows))
}
