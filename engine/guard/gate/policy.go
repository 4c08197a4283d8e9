// Package gate decides whether a tool call is allowed, asked about or denied.
// It is a pure function of the call and the policy: the disk is reached only
// through Machine.Readlink and Glob, and nothing is kept from one call to the next.
package gate

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"jig/config"
	"jig/engine/guard/shell"
	"jig/models"
)

// Machine is what the gate knows of the computer. Its paths are absolute.
type Machine struct {
	Home, Temp string
	Getenv     func(string) string
	// Readlink is os.Readlink. Its errors also tell whether a file exists.
	Readlink func(string) (string, error)
	// Glob, if set, is filepath.Glob. It decides nothing, and only names the files that a sandbox must show.
	Glob func(string) ([]string, error)
	// ConfigDir, StateDir and RuntimeDir are jig's own, and are guarded.
	ConfigDir, StateDir, RuntimeDir string
	// Mirrors, if set, holds the repositories that other machines have sent, and is guarded too.
	Mirrors string
	// Secret and Guarded add to the protected paths.
	Secret, Guarded []string
	// GuardedInProject holds relative names. They are guarded anywhere in the
	// worktree and the main checkout, and from cwd up to below home.
	GuardedInProject []string
	// Instructions are guarded names, in the worktree or in home, to which a person may allow a change.
	Instructions []string
	// Own, if set, returns the guarded folders that agents may write in a project. A * is any one name.
	Own func(project string) []string
	// Placeholders, if set, finds what cleaning has put in place of a value.
	Placeholders func(text string) []string
	// SharedName, if set, turns an agent's own name for a tool into the one that rules use.
	SharedName func(tool string) string
}

// Place is where a call comes from.
type Place struct {
	// Root is the worktree, or the cwd outside a repository.
	Root string
	// Checkout is the main checkout, or empty outside a repository.
	Checkout string
	// Confined, if set, reports whether commands run in a sandbox here.
	Confined func() bool
	// Ticket, if set, returns the folder of the active ticket, or "" for none.
	Ticket func() string
	// Checkpointed is set where a checkpoint is taken before each call that may change files.
	Checkpointed bool
	// Unsaved, if set, is called for each part that may change files, with what it
	// is known to destroy. Unless all of that can be brought back, it returns why
	// the part asks, to complete a sentence that starts with the part.
	Unsaved func(action string, losses []models.Loss) string
	// Owners, if set, tells which refs and processes are the agent's own.
	Owners Owners
	// Unprompted is set when jig itself would make a call for an agent that it did
	// not start. That agent's own prompts and sandbox, which an allow counts on, never see it.
	Unprompted bool
}

// Policy decides calls. It is safe for concurrent use.
type Policy struct {
	cfg      config.Policy
	machine  Machine
	gates    []Gate
	problems []config.Problem
	profile  models.Profile
	// rules are the user's and then the company's.
	rules []config.Rule
	// classifiers and environments are the user's, the company's and the repository's.
	classifiers  []config.Classifier
	environments []config.Environment
	// worktrees is the configured parent of all workers' worktrees, if any.
	worktrees string
	// files are the config files that were read.
	files []string
	// table is built on first use, since only a command line needs it.
	table           func() *shell.Table
	secret, guarded []protected
	// patterns caches the regular expressions of classify entries.
	patterns sync.Map
}

// New prepares a policy. What it cannot use of cfg is in Problems.
func New(cfg config.Config, m Machine, gates ...Gate) *Policy {
	if m.Getenv == nil {
		m.Getenv = func(string) string { return "" }
	}
	if m.SharedName == nil {
		m.SharedName = func(tool string) string { return tool }
	}
	p := &Policy{
		cfg: cfg.Policy, machine: m, gates: gates, problems: slices.Clip(cfg.Problems),
		worktrees: cfg.Worktree.Dir, files: cfg.Files, profile: cfg.Profile,
	}
	p.cfg.User.Rules = p.dropBelowFloor(p.cfg.User.Rules)
	p.cfg.Always = p.dropBelowFloor(p.cfg.Always)
	p.cfg.Company.Rules = p.dropBelowFloor(p.cfg.Company.Rules)
	p.rules = slices.Concat(p.cfg.User.Rules, p.cfg.Company.Rules)
	p.classifiers = slices.Concat(p.cfg.User.Classify, p.cfg.Company.Classify, p.cfg.Repo.Classify)
	p.environments = slices.Concat(p.cfg.User.Environments, p.cfg.Company.Environments, p.cfg.Repo.Environments)
	p.checkEnvironments()
	p.checkTables()
	p.checkRules()
	p.table = sync.OnceValue(func() *shell.Table { return shell.NewTable(p.cfg.Tables) })
	p.secret, p.guarded = p.secretPaths(), p.guardedPaths()
	return p
}

// Problems returns config's problems, broken command tables, and rules that are dropped or never match.
func (p *Policy) Problems() []config.Problem { return slices.Clone(p.problems) }

// dropBelowFloor drops, and reports, the rules that would allow a production write or only ask about it.
func (p *Policy) dropBelowFloor(rules []config.Rule) []config.Rule {
	undercuts := func(r config.Rule) bool {
		return r.Environment != "" && r.Decision != models.Deny && r.Effect != models.Read &&
			p.kindOf(r.Environment) == models.Production
	}
	var kept []config.Rule
	for _, r := range rules {
		if !undercuts(r) {
			kept = append(kept, r)
			continue
		}
		fix := `add effect = "read"`
		if _, builtIn := config.BuiltIn(r.Environment); !builtIn && p.defined(r.Environment) == "" {
			fix = fmt.Sprintf(`%q counts as production until your own config defines it; define it with kind = "test", or %s`, r.Environment, fix)
		}
		p.problems = append(p.problems, config.Problem{
			File: r.Origin.File, Line: r.Origin.Line, Key: fmt.Sprintf("rules[%d]", r.Number),
			Message: "is dropped, since production writes are always denied; " + fix,
		})
	}
	return kept
}

// breakWith reports a problem for which everything but a local read must ask.
func (p *Policy) breakWith(problem config.Problem) {
	p.problems = append(p.problems, problem)
	p.cfg.Broken = cmp.Or(p.cfg.Broken, &problem)
}

// checkTables breaks the policy for a bad table, since the programs that it
// describes would otherwise pass for harmless.
func (p *Policy) checkTables() {
	for _, tables := range []map[string][]byte{p.cfg.Tables, p.cfg.HostTables} {
		for _, path := range slices.Sorted(maps.Keys(tables)) {
			if err := shell.CheckTable(filepath.Base(path), tables[path]); err != nil {
				p.breakWith(config.Problem{File: path, Message: err.Error()})
			}
		}
	}
}
