package gate

import (
	"cmp"
	"slices"
	"strings"

	"jig/config"
	"jig/models"
)

// The origins that are not a line of config.
const (
	originTable     = "default table"
	originProtected = "protected paths"
	originFloor     = "floor"
	originSession   = "this session"
)

// ruling is a decision on its way through the gate's steps.
type ruling struct {
	class
	decision models.Decision
	source   models.Source
	origin   string
	// why completes a sentence that starts with the subject.
	why      string
	approval models.Approval
}

func (r ruling) under(rule *config.Rule) ruling {
	r.decision, r.source, r.origin, r.approval = rule.Decision, models.FromRule, rule.Origin.String(), rule.Approval
	return r
}

func (r ruling) outranks(other ruling) bool {
	return outranks(
		models.Finding{Decision: r.decision, Kind: r.kind, Effect: r.effect},
		models.Finding{Decision: other.decision, Kind: other.kind, Effect: other.effect},
	)
}

// judge takes one subject through the table, the rules, what the person has
// allowed before, and the floor.
func (c *evaluation) judge(s *subject) models.Finding {
	files := c.fs.inspect(s)
	if files.decision != models.Deny {
		unsaved := c.fs.unsaved(s)
		touched := slices.Concat(files.files, unsaved.files)
		files = worse(files, unsaved)
		files.files = touched
		s.foreign = c.fs.foreign(s)
		if s.foreign != "" && files.decision == "" {
			files = asks(s.foreign)
		}
	}
	if mark := c.placeholder(s); mark != "" {
		why := "would write " + mark + ", which jig put in place of a value that the agent never saw"
		files = worse(files, concern{decision: models.Ask, why: why, origin: originFloor, firm: true})
	}
	users := c.userClasses(s)
	s.classes = users
	r, liftable := c.strictestRuling(s, users, files)
	f := models.Finding{Action: s.Action, Part: s.Text, Dir: s.Dir}
	if s.Literal {
		f.Argv = s.Argv
	}
	switch floored, final := c.floor(r, s, files); {
	case final:
		r = floored
	case c.fs.at.Unprompted && !r.localRead():
		r.decision, r.source, r.origin = models.Ask, models.FromFloor, originFloor
		r.why = cmp.Or(r.why, r.describe()) + ", and the agent's own prompts and sandbox would not apply"
	case r.decision == models.Ask:
		// The user's class keys the grant, so that a repository cannot make an
		// old grant fit a new call.
		grant := c.grant(s, users, files)
		server := c.server(s, r, users, files)
		if slices.Contains(c.granted, grant) {
			r.decision, r.source, r.origin = models.Allow, models.FromSession, originSession
		} else if wider, lifted := c.underServer(server, r); lifted {
			r = wider
		} else {
			f.Grant, f.Server = &grant, server
			if liftable {
				f.Always = c.always(s, users[0], files)
			}
		}
	}
	f.Decision, f.Source, f.Origin = r.decision, r.source, r.origin
	f.Environment, f.Kind, f.Effect = r.environment, r.kind, r.effect
	f.Reason = c.reason(s, r)
	if f.Decision == models.Ask {
		f.Approval = c.approval(s.Action, r.approval)
	}
	return f
}

// strictestRuling returns the strictest ruling over every class that the subject has.
// liftable says whether one new rule in always.toml would lift it.
func (c *evaluation) strictestRuling(s *subject, users []class, files concern) (worst ruling, liftable bool) {
	liftable = len(users) == 1
	for i, cl := range slices.Concat(users, c.repoClasses(s, users)) {
		r := c.rule(s, cl, files)
		c.mask = c.mask || c.masks(cl)
		switch {
		case r.decision != models.Ask:
		case i >= len(users) && !sameClass(cl, users[0]):
			liftable = false
		default:
			if rule := c.alwaysRule(s, cl, files); rule != nil {
				r = r.under(rule)
			}
		}
		for _, rule := range []*config.Rule{c.companyRule(s, cl), strictestRule(c.cfg.Repo.Rules, s, cl), c.hostRule(s, cl)} {
			if rule != nil && !r.decision.Stricter(rule.Decision) {
				r, liftable = r.under(rule), false
			}
		}
		if i == 0 || r.outranks(worst) {
			worst = r
		}
	}
	return worst, liftable
}

func sameClass(a, b class) bool {
	return a.environment == b.environment && a.kind == b.kind && a.effect == b.effect
}

// rule applies the default table, the minimum that a plugin sets for its tool, and then the rules.
func (p *Policy) rule(s *subject, cl class, files concern) ruling {
	r := ruling{class: cl, decision: models.Allow, source: models.FromTable, origin: originTable}
	rule := firstRule(p.rules, s, cl)
	if cl.effect != models.Read && cl.kind == models.Production {
		r.decision = models.Deny
		if rule != nil && rule.Decision != models.Deny {
			r.source, r.origin = models.FromFloor, originFloor
		}
		return r
	}
	if cl.effect != models.Read && cl.kind != models.Local {
		r.decision = models.Ask
	}
	askUnknown := cmp.Or(p.cfg.User.AskUnknown, p.cfg.Company.AskUnknown, p.cfg.Repo.AskUnknown)
	switch {
	case files.decision == models.Ask:
		r.decision, r.why = models.Ask, files.why
	case s.Risk != "":
		r.decision, r.why = models.Ask, s.Risk
	case s.declared != nil && s.declared.AtLeast != "" && s.declared.AtLeast.Stricter(r.decision):
		r.decision, r.source, r.origin = s.declared.AtLeast, models.FromTool, s.declared.Origin.String()
		r.why = cl.describe() + ", and its plugin says to " + string(r.decision)
	case cl.unknown:
		r.source, r.why = models.FromUnknown, "is a tool that jig does not know, so it counts as an external write"
	case s.Unknown && askUnknown != nil && r.decision == models.Allow:
		r.decision, r.source, r.origin = models.Ask, models.FromUnknown, askUnknown.String()
		r.why = "runs a program that jig does not know"
	}
	// No rule can allow a line that could not be parsed.
	if rule != nil && (!s.unparsed || rule.Decision != models.Allow) {
		r = r.under(rule)
	}
	return r
}

// floor applies what no rule and no earlier answer can lift. If final is false,
// nothing of the kind applies, and r is returned unchanged.
func (p *Policy) floor(r ruling, s *subject, files concern) (_ ruling, final bool) {
	switch change := p.changesPolicy(s); {
	case r.decision == models.Deny && files.decision != models.Deny:
	case lands(s):
		r.decision, r.source, r.origin = models.Deny, models.FromFloor, originFloor
		r.why = "lands work, which only a person may do; say that the work is ready"
	case files.firm:
		r.decision, r.source, r.origin, r.why = files.decision, models.FromFloor, files.origin, files.why
	case change != "":
		r.decision, r.source, r.origin, r.why = models.Ask, models.FromFloor, originFloor, change
	case s.declared != nil && s.declared.AlwaysAsk:
		r.decision, r.source, r.origin = models.Ask, models.FromTool, s.declared.Origin.String()
		r.why = r.describe() + ", and its plugin asks every time"
	case p.cfg.Broken != nil && (r.decision == models.Ask || !r.localRead() || !defaultClass(s).localRead()):
		// The entry that could not be read may have classed or denied this call.
		r.decision, r.source = models.Ask, models.FromFloor
		r.origin = config.Origin{File: p.cfg.Broken.File, Line: p.cfg.Broken.Line}.String()
		r.why = cmp.Or(r.why, r.describe()) + ", and jig's policy is broken: " + p.cfg.Broken.String()
	default:
		return r, false
	}
	return r, true
}

func lands(s *subject) bool { return s.Risk != "" && strings.HasPrefix(s.Action+" ", "jig land ") }

func (c *evaluation) approval(action string, chosen models.Approval) models.Approval {
	switch tool := c.call.Tool; {
	case chosen != "" && (chosen != models.Form || len(c.call.Questions) > 0):
		return chosen
	case c.declaration(tool) != nil, tool == models.ToolWrite, tool == models.ToolEdit, tool == models.ToolBash && strings.HasPrefix(action+" ", "git push "):
		return models.Review
	}
	return models.Dialog
}
