package worker

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/sys/git"
	"jig/models"
)

// Untrusted lists what the repository's files ask for, and the user has not trusted.
// In a file that git does not track, all but a command is the user's own.
func (m *Manager) Untrusted(ctx context.Context, repo models.Repo, cfg config.Config) []models.Program {
	untracked := map[string]bool{}
	return slices.DeleteFunc(append(slices.Clone(cfg.Programs), included(repo)), func(p models.Program) bool {
		if p.Text == "" || m.Dirs.Trusted(repo, p) {
			return true
		}
		if trusted, final := cfg.Carried.Trusts(p); trusted || final {
			return trusted
		}
		name := filepath.Base(p.File)
		if name == config.RepoFile || p.Key == config.OnCreateKey || p.Key == config.AutoSpawnKey {
			return false
		}
		if _, asked := untracked[name]; !asked {
			untracked[name] = m.untracked(ctx, repo, name)
		}
		return untracked[name]
	})
}

// Trusted lists the rest of what the repository's files ask for.
func (m *Manager) Trusted(ctx context.Context, repo models.Repo, cfg config.Config) []models.Program {
	untrusted := m.Untrusted(ctx, repo, cfg)
	return slices.DeleteFunc(append(slices.Clone(cfg.Programs), included(repo)), func(p models.Program) bool {
		return p.Text == "" || slices.Contains(untrusted, p)
	})
}

func (m *Manager) untracked(ctx context.Context, repo models.Repo, name string) bool {
	h, err := m.Git.Open(ctx, repo.Checkout)
	if err != nil {
		return false
	}
	tracked, err := h.Text(ctx, "ls-files", "--", name)
	// Some disks open a file that was committed in other capitals under this name.
	top, _ := h.Text(ctx, "ls-tree", "-z", "--name-only", "HEAD") // which fails before the first commit
	return err == nil && tracked == "" && !slices.ContainsFunc(git.Records(top), func(other string) bool { return strings.EqualFold(other, name) })
}

// requireTrust returns a *models.UntrustedError if anything untrusted has a key that is needed.
func (m *Manager) requireTrust(ctx context.Context, repo models.Repo, cfg config.Config, needed func(key string) bool) error {
	asked := slices.DeleteFunc(m.Untrusted(ctx, repo, cfg), func(p models.Program) bool { return !needed(p.Key) })
	if len(asked) > 0 {
		return &models.UntrustedError{Repo: repo, Programs: asked}
	}
	return nil
}

// checkTrust refuses a spawn that would use an untrusted command, flag or variable.
func (m *Manager) checkTrust(ctx context.Context, origin models.Origin, cfg config.Config) error {
	return m.requireTrust(ctx, origin.Repo, cfg, func(key string) bool {
		return key == config.OnCreateKey || key == config.AgentArgsKey(origin.Agent) || isVariable(key)
	})
}

// RequireCheckTrust refuses a check that would use an untrusted command or variable.
func (m *Manager) RequireCheckTrust(ctx context.Context, repo models.Repo, cfg config.Config) error {
	return m.requireTrust(ctx, repo, cfg, func(key string) bool {
		return key == config.CheckKey || key == config.OnCreateKey || isVariable(key)
	})
}

func isVariable(key string) bool { return strings.HasPrefix(key, config.EnvKey) }
