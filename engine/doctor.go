package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/agent/codex"
	"jig/engine/agent/gemini"
	"jig/engine/agent/pi"
	"jig/engine/doctor"
	"jig/engine/store"
	"jig/models"
)

// Doctor examines the machine, and changes nothing. It connects to no host unless network is set.
func (e *Engine) Doctor(ctx context.Context, network bool) models.Diagnosis {
	here := e.Here()
	cfg, policy := e.policy(here.Checkout)
	if e.PersonOnly() != nil {
		cfg.StartChecks = nil // they and their hints are never for a model
	}
	self, _ := os.Executable() // if it is unknown, every other copy differs from it
	d := doctor.Doctor{
		Dirs: e.dirs, Self: self, Version: Version(), Network: network,
		Config: cfg, Problems: policy.Problems(), Plugins: e.Plugins(ctx), Secrets: e.secrets(cfg),
		Terminals: func() (string, error) {
			x, err := e.workers.ChooseMux(cfg.Spawn.Mux)
			if err != nil {
				return "", err
			}
			return x.Name(), nil
		},
		Engine: func(ctx context.Context) (models.DaemonStatus, int, error) {
			status, err := e.DaemonStatus(ctx)
			return status, e.Unattended(), err
		},
	}
	if here.GitDir != "" {
		d.Repository = sync.OnceValues(func() (doctor.Repository, error) { return e.examineRepo(ctx, here) })
	}
	for _, a := range e.workers.Agents {
		d.Agents = append(d.Agents, e.traces(a))
	}
	return d.Examine(ctx)
}

func (e *Engine) examineRepo(ctx context.Context, here models.Repo) (doctor.Repository, error) {
	ctx, cancel := context.WithTimeout(ctx, doctor.ProgramLimit)
	defer cancel()
	repo := doctor.Repository{Checkout: here.Checkout}
	h, err := e.openRepo(ctx, here)
	if err != nil {
		return repo, err
	}
	for _, name := range h.Settings.Remotes() {
		repo.Remotes = append(repo.Remotes, h.Settings.Get("remote."+name+".url"))
	}
	repo.Untrusted, err = e.Untrusted(ctx)
	return repo, err
}

// traces says where an agent keeps jig's hooks and its own login.
func (e *Engine) traces(a agent.Agent) doctor.Agent {
	// The user's own file of MCP servers lies in the agent's folder, wherever that has been moved.
	var dir string
	for _, file := range a.Paths(e.dirs.Home, os.Getenv).Servers {
		if filepath.IsAbs(file) {
			dir = filepath.Dir(file)
		}
	}
	in := func(hooks, login string, variables []string, logins ...string) doctor.Agent {
		for i, name := range logins {
			logins[i] = filepath.Join(dir, name)
		}
		return doctor.Agent{Agent: a, HookFile: filepath.Join(dir, hooks), Login: a.Name() + login, LoginFiles: logins, LoginVariables: variables}
	}
	switch a.(type) {
	case claude.Agent:
		return in("settings.json", "", []string{
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
		}, ".credentials.json")
	case codex.Agent:
		return in("hooks.json", " login", []string{"OPENAI_API_KEY", "CODEX_API_KEY"}, "auth.json")
	case gemini.Agent:
		return in("settings.json", "", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"}, "oauth_creds.json", "gemini-credentials.json", ".env")
	case pi.Agent:
		return in("extensions/jig.js", "", []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY"}, "auth.json", "models.json")
	}
	return doctor.Agent{Agent: a}
}

// firstRun is first-run.json, which exists once the app has shown the doctor's failures.
type firstRun struct {
	V    int       `json:"v"`
	Time time.Time `json:"time"`
}

// FirstFailures runs the doctor unless the app has done so before. It leaves out
// the config's problems, which the app shows at each start.
func (e *Engine) FirstFailures(ctx context.Context) []models.Checkup {
	path := filepath.Join(e.dirs.State, "first-run.json")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	failures := e.Doctor(ctx, false).At(models.LevelFail)
	if ctx.Err() != nil { // nobody is left to see them
		return nil
	}
	_ = store.WriteJSON(path, firstRun{V: 1, Time: time.Now().UTC()}) // at worst they are shown again
	return slices.DeleteFunc(failures, func(f models.Checkup) bool { return f.Check == doctor.ConfigCheck })
}

// StartChecks returns the user's start checks that fail.
func (e *Engine) StartChecks(ctx context.Context) []models.Checkup {
	return models.Diagnosis{Findings: doctor.Reach(ctx, e.Config().StartChecks)}.At(models.LevelFail)
}

// UnlockSecrets has gpg ask for its passphrase now, if the config says to.
func (e *Engine) UnlockSecrets(ctx context.Context) error {
	cfg := e.Config()
	if !cfg.Secrets.Pass.UnlockAtStart {
		return nil
	}
	var references []string
	for _, c := range doctor.Credentials(cfg, e.Plugins(ctx)) {
		references = append(references, c.Reference)
	}
	return e.secrets(cfg).Unlock(ctx, references...)
}
