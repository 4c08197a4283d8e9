package gate

import (
	"maps"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/guard/shell"
	"jig/models"
)

// declaration returns the active plugin's tool of that name, or nil.
func (p *Policy) declaration(tool string) *config.Tool {
	name, own := strings.CutPrefix(tool, models.OwnToolPrefix)
	if i := slices.IndexFunc(p.cfg.Tools, func(t config.Tool) bool { return t.Name == name }); own && i >= 0 {
		return &p.cfg.Tools[i]
	}
	return nil
}

// declare describes a subject as its tool's declaration does.
func (c *evaluation) declare(s *subject) {
	s.declared = c.declaration(s.tool)
	if s.declared == nil {
		return
	}
	s.undescribed, s.Effect = false, s.declared.Effect
	if action, _ := c.params.text("action"); s.declared.Actions[action] != "" {
		s.Effect = s.declared.Actions[action]
	}
}

// declaredClass takes an environment from a parameter only if the company has
// defined it. An agent could otherwise call anything local.
func (c *evaluation) declaredClass(s *subject) class {
	name := s.declared.Environment
	if from := s.declared.EnvironmentFrom; from != "" {
		name, _ = c.params.text(from)
		if name = strings.ToLower(name); kindIn(c.cfg.Company, name) == "" || !c.isTestOrProduction(name) {
			name = string(models.Production)
		}
	}
	return class{environment: name, kind: c.kindOf(name), effect: s.Effect, by: s.declared.Origin}
}

// canHave reports whether some call of a declared tool has the class.
func (p *Policy) canHave(t *config.Tool, cl class) bool {
	named := cl.environment == string(models.Production) || kindIn(p.cfg.Company, cl.environment) != "" && p.isTestOrProduction(cl.environment)
	return (cl.environment == t.Environment || t.EnvironmentFrom != "" && named) &&
		(cl.effect == t.Effect || slices.Contains(slices.Collect(maps.Values(t.Actions)), cl.effect))
}

func (p *Policy) isTestOrProduction(name string) bool {
	kind := p.kindOf(name)
	return kind == models.Test || kind == models.Production
}

// isCompanyProduction reports whether a class is one that the active company calls production.
func (p *Policy) isCompanyProduction(cl class) bool {
	return cl.environment == string(models.Production) || kindIn(p.cfg.Company, cl.environment) == models.Production
}

// companyRule returns the company's rule that asks or denies in its production,
// which holds whatever the user's rules say.
func (p *Policy) companyRule(s *subject, cl class) *config.Rule {
	if !p.isCompanyProduction(cl) {
		return nil
	}
	if rule := firstRule(p.cfg.Company.Rules, s, cl); rule != nil && rule.Decision != models.Allow {
		return rule
	}
	return nil
}

// loweredParts returns the parts of a line that the built-in table puts in a
// company's production, and that the user's command tables describe otherwise.
func (c *evaluation) loweredParts(line string, scope shell.Scope, users []shell.Part) []shell.Part {
	if c.profile.Plugin == "" || len(c.cfg.Tables) == 0 {
		return nil
	}
	parts, _ := shell.Parse(line, scope, shell.NewTable(nil)) // the first reading has reported any fault
	return slices.DeleteFunc(parts, func(part shell.Part) bool {
		s := commandPart(part)
		theirs, _ := c.layerClasses(&c.cfg.Company, &s)
		// A plugin that is not ready is in the repository's layer.
		production := slices.ContainsFunc(theirs, c.isCompanyProduction) ||
			slices.ContainsFunc(c.repoClasses(&s, nil), func(cl class) bool { return cl.kind == models.Production })
		return !production || slices.ContainsFunc(users, func(own shell.Part) bool {
			return own.Text == part.Text && own.Action == part.Action && own.Effect == part.Effect && slices.Equal(own.Targets, part.Targets)
		})
	})
}

// checkEnvironments reports the user's definitions that the company's overrule.
func (p *Policy) checkEnvironments() {
	for _, env := range p.cfg.User.Environments {
		if env.Kind == models.Test && kindIn(p.cfg.Company, env.Name) == models.Production {
			p.problems = append(p.problems, config.Problem{
				File: env.Origin.File, Line: env.Origin.Line, Key: "environments." + env.Name,
				Message: "stays production here, since the plugin " + p.profile.Plugin + " says that it is; use another name",
			})
		}
	}
}

// changesPolicy says why a command would change what jig enforces, or nothing.
func (p *Policy) changesPolicy(s *subject) string {
	for _, action := range []string{"jig trust", "jig hooks", "jig plugin", "jig profile"} {
		if s.Risk != "" && strings.HasPrefix(s.Action+" ", action+" ") {
			return s.Risk
		}
	}
	if !p.profile.ByRemote || s.Effect != models.Write || !strings.HasPrefix(s.Action, "git remote") && !strings.HasPrefix(s.Action, "git config") {
		return ""
	}
	if !s.Literal || slices.ContainsFunc(s.Argv, func(word string) bool {
		return word == "origin" || strings.EqualFold(word, "remote.origin") || strings.EqualFold(word, "remote.origin.url")
	}) {
		return "may change origin, by which the plugin " + p.profile.Plugin + " holds here"
	}
	return ""
}
