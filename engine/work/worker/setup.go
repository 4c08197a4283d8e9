package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/worktree"
	"jig/models"
)

const (
	// SetUpTimeout bounds worktree.on_create.
	SetUpTimeout = 30 * time.Minute
	mendSetUp    = "mend it and spawn again."
	// includeFile names more ignored files to copy, in .gitignore's syntax.
	includeFile = ".worktreeinclude"
)

// Protection says whether an absolute path is secret, and whether it is guarded.
type Protection func(path string) (secret, guarded bool)

// logging returns a reporter that also logs each step, for the worker's row.
// What set-up prints may hold a secret, and is not logged.
func (f Folder) logging(report models.Reporter) models.Reporter {
	return func(kind models.ReportKind, text string) {
		if kind == models.StepBegun {
			_ = f.Append(models.Event{Type: models.EventSetUp, Text: chars.Clip(text, 200)})
		}
		report.Tell(kind, "%s", text)
	}
}

// included returns the repository's includeFile, as something that can be trusted. Its text is empty if there is none.
func included(repo models.Repo) models.Program {
	file := filepath.Join(repo.Checkout, includeFile)
	p := models.Program{File: file, Key: includeFile}
	// `jig trust` prints the text, so a link could show any file.
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		p.Text = strings.TrimSpace(string(store.ReadSmall(file, 64<<10)))
	}
	return p
}

// create makes a worker's worktree, or leaves nothing of it.
func (m *Manager) create(ctx context.Context, l *Log, cfg config.Config, p spawnPlan) error {
	return m.Trees.Create(ctx, p.tree, m.copies(ctx, l.Origin.Repo, cfg, l.Folder.logging(p.report)))
}

// Copies reports whether a repository names any ignored files to copy.
func Copies(repo models.Repo, cfg config.Config) bool {
	return len(cfg.Worktree.Copy) > 0 || included(repo).Text != ""
}

// CopyIgnored gives a check's folder the ignored files that a new worktree gets.
func (m *Manager) CopyIgnored(ctx context.Context, repo models.Repo, cfg config.Config, root string, report models.Reporter) error {
	return m.Trees.CopyIgnored(ctx, repo, root, m.copies(ctx, repo, cfg, report))
}

// NamedForCopy lists the files and folders of the main checkout that a new worktree gets, relative to it.
func (m *Manager) NamedForCopy(ctx context.Context, repo models.Repo, cfg config.Config) ([]string, error) {
	return m.Trees.Named(ctx, repo, m.copies(ctx, repo, cfg, nil))
}

func (m *Manager) copies(ctx context.Context, repo models.Repo, cfg config.Config, report models.Reporter) worktree.Setup {
	protection := sync.OnceValue(func() Protection { return m.Protection(repo.Checkout) })
	secret := func(path string) bool {
		is, _ := protection()(path)
		return is
	}
	hidden := func(path string) bool {
		return models.IsSecretFile(filepath.Base(path)) || secret(path) || m.sandboxHides(repo, cfg, path)
	}
	// A copy is open to the sandbox, so a committed file alone cannot ask for one of a hidden file.
	vet := func(asker string) func(string) error {
		untrusted := m.requireTrust(ctx, repo, cfg, func(key string) bool { return key == asker })
		return func(path string) error {
			if untrusted != nil && hidden(path) {
				return untrusted
			}
			return nil
		}
	}
	return worktree.Setup{Secret: secret, Report: report, Copies: []worktree.Copy{
		{Globs: cfg.Worktree.Copy, Vet: vet(config.CopyKey)},
		{Globs: worktree.IgnoreGlobs(included(repo).Text), Vet: vet(includeFile)},
	}}
}

func (m *Manager) sandboxHides(repo models.Repo, cfg config.Config, path string) bool {
	return slices.ContainsFunc(cfg.Sandbox.Hide, func(place string) bool {
		return fspath.Within(path, fspath.From(repo.Checkout, fspath.Expand(place, m.Dirs.Home)))
	})
}

// HiddenByConfig returns a test for the paths that the config keeps from workers, or nil if it names none.
func (m *Manager) HiddenByConfig(repo models.Repo, cfg config.Config) func(path string) bool {
	if p := cfg.Policy; len(cfg.Sandbox.Hide)+len(p.User.Secret)+len(p.Repo.Secret)+len(p.Company.Secret) == 0 {
		return nil
	}
	protection := sync.OnceValue(func() Protection { return m.Protection(repo.Checkout) })
	return func(path string) bool {
		secret, _ := protection()(path)
		return secret || m.sandboxHides(repo, cfg, path)
	}
}

// setUp runs worktree.on_create, a shell line that the user wrote or trusted.
func (m *Manager) setUp(ctx context.Context, l *Log, line string, report models.Reporter) error {
	if line == "" {
		return nil
	}
	report.Tell(models.StepBegun, "running worktree.on_create")
	output := &setUpOutput{report: report}
	res, err := m.Run(ctx, proc.Cmd{
		// The two streams are joined, since builds report failure on either.
		Argv: []string{"/bin/sh", "-c", "exec 2>&1\n" + line}, Dir: l.Origin.Worktree,
		Env: m.environment(l, nil), Timeout: SetUpTimeout, Stdout: output,
	})
	if exit, failed := errors.AsType[*proc.ExitError](err); failed {
		return errors.New(strings.TrimSpace(fmt.Sprintf(
			"worktree.on_create failed with exit code %d; %s\n%s%s%s",
			res.Code, mendSetUp, bytes.ToValidUTF8(output.tail, nil), exit.Stderr, config.UnseenCharacter(config.OnCreateKey, line))))
	}
	return err
}

// setUpOutput reports the last line of each write, and keeps the end of all for an error.
type setUpOutput struct {
	report models.Reporter
	tail   []byte
}

func (o *setUpOutput) Write(data []byte) (int, error) {
	const kept = 2000
	o.tail = append(o.tail, data...)
	o.tail = o.tail[max(0, len(o.tail)-kept):]
	if text := bytes.TrimSpace(o.tail); len(text) > 0 {
		o.report.Tell(models.StepOutput, "%s", text[bytes.LastIndexAny(text, "\r\n")+1:])
	}
	return len(data), nil
}
