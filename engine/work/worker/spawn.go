package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"jig/config"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
	"jig/engine/work/mux"
	"jig/models"
)

const (
	maxName      = 64
	setUpTimeout = 30 * time.Minute
)

// Spawn makes a worker and starts its agent. All that can be checked is checked
// first, and a worker that then fails to start is undone.
func (m *Manager) Spawn(ctx context.Context, repo models.Repo, cfg config.Config, s models.Spawn) (*Log, error) {
	if s.Issue != nil {
		s.Name, s.Task = cmp.Or(s.Name, models.SuggestName(s.Issue.Key, s.Issue.Title)), issueTask(*s.Issue, s.Task)
	}
	origin, x, err := m.plan(ctx, repo, cfg, s)
	if err != nil {
		return nil, err
	}
	if err := m.Dirs.Register(repo); err != nil {
		return nil, err
	}
	l, release, err := m.reserve(ctx, ID(repo, s.Name), repo, s.Name)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := cmp.Or(l.Folder.Append(models.Event{Type: models.EventSpawned, Origin: &origin}), l.Refresh()); err != nil {
		return nil, errors.Join(err, os.RemoveAll(string(l.Folder)))
	}
	if err := m.Trees.Create(ctx, treeOf(l), cfg.Worktree.Copy, m.vetCopies(ctx, repo, cfg)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(string(l.Folder)))
	}
	if err = m.copyPolicy(ctx, l.Folder); err == nil {
		err = m.setUp(ctx, l, cfg.Worktree.OnCreate)
	}
	if err == nil {
		// The first checkpoint reads every file, which no hook has the time for.
		// If it fails, the first turn tries again and tells the person.
		_, _ = m.Checkpoints(origin, cfg.Checkpoints).Save(ctx, checkpoint.Spawned, "", true)
		_ = m.Owner(l.Folder.ID(), origin, cfg.Checkpoints).EndAll(ctx)
		err = m.launch(ctx, l, x)
	}
	if err != nil {
		return nil, m.rollBackSpawn(context.WithoutCancel(ctx), l, err)
	}
	if !s.Auto {
		err = m.Dirs.Track(repo)
	}
	return l, cmp.Or(err, l.Refresh())
}

// plan checks a spawn, and changes nothing.
func (m *Manager) plan(ctx context.Context, repo models.Repo, cfg config.Config, s models.Spawn) (models.Origin, mux.Mux, error) {
	origin := models.Origin{Name: s.Name, Repo: repo, Task: strings.TrimSpace(s.Task), Command: s.Command}
	if s.Issue != nil {
		origin.Issue, origin.IssueURL = s.Issue.Key, s.Issue.URL
	}
	if err := cmp.Or(checkName(s.Name), checkTask(s.Task), m.checkNameFree(repo, s.Name)); err != nil {
		return origin, nil, err
	}
	path := filepath.Join(cmp.Or(cfg.Worktree.Dir, m.Dirs.Worktrees()), ID(repo, s.Name))
	tree, err := m.Trees.Plan(ctx, repo, s.Dir, s.Name, path, cmp.Or(s.Base, cfg.Worktree.Base))
	if err != nil {
		return origin, nil, err
	}
	origin.Branch, origin.Worktree, origin.Base = tree.Branch, tree.Path, tree.Base
	if len(s.Command) == 0 {
		if err := m.chooseAgent(ctx, &origin, cfg, s); err != nil {
			return origin, nil, err
		}
	}
	if err := cmp.Or(m.checkProgram(origin), m.checkTrust(ctx, origin, cfg)); err != nil {
		return origin, nil, err
	}
	if _, err := prompt(origin); err != nil {
		return origin, nil, err
	}
	x, err := m.ChooseMux(cfg.Spawn.Mux)
	return origin, x, err
}

// vetCopies refuses a .env or key file that only a committed file asks for, since a copy is open to the sandbox.
func (m *Manager) vetCopies(ctx context.Context, repo models.Repo, cfg config.Config) func(name string) error {
	asked := slices.DeleteFunc(m.Untrusted(ctx, repo, cfg), func(p models.Program) bool { return p.Key != config.CopyKey })
	return func(name string) error {
		if len(asked) > 0 && models.IsSecretFile(filepath.Base(name)) {
			return &models.UntrustedError{Repo: repo, Programs: asked}
		}
		return nil
	}
}

func checkName(name string) error {
	usable := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune("-_./", r)
	}
	switch {
	case name == "":
		return errors.New("a worker needs a name, such as fix-login")
	case utf8.RuneCountInString(name) > maxName:
		return fmt.Errorf("a worker's name can have %d characters; choose a shorter one", maxName)
	case strings.TrimFunc(name, usable) != "" || strings.ContainsAny(name[:1], "-./"):
		return fmt.Errorf("%q cannot name a worker; use letters, digits and - _ . /, and start with a letter or digit", name)
	}
	return nil
}

func checkTask(task string) error {
	if len(task) > MaxText {
		return fmt.Errorf("the task is over %d bytes; put it in a file and give its path", MaxText)
	}
	return nil
}

func (m *Manager) checkProgram(origin models.Origin) error {
	if origin.Agent != "" {
		a, err := m.agent(origin.Agent)
		if err != nil {
			return err
		}
		return a.Check()
	}
	// A relative path is found in the worktree, which may not exist yet.
	program := origin.Command[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return nil
	}
	if _, err := proc.Look(program); err != nil {
		return fmt.Errorf("%w; install it, or give its full path", err)
	}
	return nil
}

func (m *Manager) checkNameFree(repo models.Repo, name string) error {
	if Exists(m.Dirs, repo, name) {
		return fmt.Errorf("%s already has a worker %s; choose another name, or remove it with `jig rm %s`", repo.Name, name, proc.Quote(name))
	}
	return nil
}

// reserve takes a name, so that of two spawns or restores only one goes on.
func (m *Manager) reserve(ctx context.Context, id string, repo models.Repo, name string) (l *Log, release func(), err error) {
	l = &Log{Folder: FolderOf(m.Dirs, id)}
	if err := store.MakeDir(string(l.Folder)); err != nil {
		return nil, nil, err
	}
	if release, err = lockBusy(ctx, l.Folder, name); err != nil {
		return nil, nil, err
	}
	if err = m.checkNameFree(repo, name); err == nil && l.Refresh() == nil && l.Events > 0 {
		err = fmt.Errorf("%s holds events that this jig cannot read; upgrade jig, or choose another name", l.Folder)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return l, release, nil
}

// setUp runs worktree.on_create, a shell line that the user wrote or trusted.
func (m *Manager) setUp(ctx context.Context, l *Log, line string) error {
	if line == "" {
		return nil
	}
	res, err := m.Run(ctx, proc.Cmd{
		// The two streams are joined, since builds report failure on either.
		Argv: []string{"/bin/sh", "-c", "exec 1>&2\n" + line}, Dir: l.Origin.Worktree,
		Env: m.environment(l, nil), Timeout: setUpTimeout, Limit: 2000,
	})
	var exit *proc.ExitError
	if errors.As(err, &exit) {
		return errors.New(strings.TrimSpace(fmt.Sprintf(
			"worktree.on_create failed with exit code %d; mend it and spawn again.\n%s", res.Code, exit.Stderr)))
	}
	return err
}

// rollBackSpawn removes what a failed spawn made. If it cannot, the worker stays listed
// as failed, so that nothing is left unseen.
func (m *Manager) rollBackSpawn(ctx context.Context, l *Log, cause error) error {
	err := l.Refresh()
	if err == nil {
		err = m.stop(ctx, l)
	}
	if err == nil {
		err = m.Trees.Discard(ctx, treeOf(l))
	}
	if err == nil {
		err = os.RemoveAll(string(l.Folder))
	}
	if err == nil {
		return cause
	}
	reason, _, _ := strings.Cut(cause.Error(), "\n")
	_ = l.Folder.Append(models.Event{Type: models.EventFailed, Text: reason})
	return fmt.Errorf("%w\nThe worker could not be undone (%w); remove it with `jig rm %s`", cause, err, proc.Quote(l.Origin.Name))
}
