package gate

import (
	"path"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/guard/shell"
	"jig/models"
)

// maxAlwaysCommand keeps a rule short enough to be read before it is accepted.
const maxAlwaysCommand = 300

// alwaysRule returns the rule in always.toml that lifts an ask, if there is one.
func (c *evaluation) alwaysRule(s *subject, cl class, files concern) *config.Rule {
	for i := range c.cfg.Always {
		r := &c.cfg.Always[i]
		if r.Decision != models.Allow || r.Server != "" || !c.holdsHere(r.Rule) || !matches(&r.Rule, s, cl) || cl.unknown && !sameTool(r.Tool, s.tool) {
			continue
		}
		if c.ruleCanTell(s, files) {
			return r
		}
	}
	return nil
}

func (c *evaluation) holdsHere(r models.Rule) bool {
	return r.Repository == "" || c.fs.at.Checkout != "" && c.fs.real(r.Repository) == c.fs.checkout()
}

// ruleCanTell reports whether a rule can see what the ask is about. A rule sees
// arguments only: not the folder that a cd chose, a host set by a variable, or
// the file that a relative path leads to from here.
func (c *evaluation) ruleCanTell(s *subject, files concern) bool {
	if s.tool != models.ToolBash {
		return len(files.files) == 0
	}
	if s.unparsed || s.foreign != "" || len(files.files) > maxAlwaysCommand || s.Dir == "" || c.fs.otherRepository(s.Dir) != "" {
		return false
	}
	for _, t := range files.files {
		ownFile := t.Access == shell.Reads && !t.Computed && c.fs.inWorktree(t.reals[0])
		if !ownFile && (t.Computed || !slices.Contains(s.Argv, t.Path)) {
			return false
		}
	}
	command := strings.ToLower(s.joined)
	return !slices.ContainsFunc(s.Targets, func(target string) bool {
		return !strings.Contains(command, strings.ToLower(target))
	})
}

// always returns the narrowest rule that would lift this ask, or nil.
func (c *evaluation) always(s *subject, cl class, files concern) *models.Rule {
	if !c.ruleCanTell(s, files) || !isPlainWord(s.tool) {
		return nil
	}
	rule := &models.Rule{Tool: s.tool, Action: s.Action, Environment: cl.environment, Effect: cl.effect, Decision: models.Allow}
	if s.need {
		rule.Command = escapeGlob(s.joined)
	}
	if s.tool == models.ToolBash {
		// A bare program, or one given "-", takes its orders from input that no rule sees.
		bare := len(s.Argv) == 1 && !s.Unknown && path.Base(s.Argv[0]) == s.Argv[0] ||
			slices.Contains(s.Argv, "-") || slices.Contains(s.Argv, "@-")
		// This is how a password is piped into a program.
		prints := s.Action == "echo" || s.Action == "printf"
		if !s.Literal || len(s.Argv) == 0 || bare || prints {
			return nil
		}
		rule.Command = commandPattern(s.Argv, c.machine.Home)
		if rule.Command == "" || len(rule.Command) > maxAlwaysCommand {
			return nil
		}
	}
	if cl.kind == models.Production && cl.effect != models.Read || !matches(rule, s, cl) {
		return nil
	}
	return rule
}
