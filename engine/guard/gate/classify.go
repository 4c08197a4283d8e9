package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"jig/config"
	"jig/models"
)

// class is where a subject acts and whether it writes. The default table has a decision for each.
type class struct {
	environment string
	kind        models.Kind
	effect      models.Effect
	// unknown is set for a tool that nothing describes.
	unknown bool
	// by is the config that gave this class, if any did.
	by config.Origin
}

func (c class) localRead() bool { return c.kind == models.Local && c.effect == models.Read }

// kindIn returns the strictest kind that a layer gives a name, or nothing.
func kindIn(layer config.Layer, name string) (kind models.Kind) {
	for _, env := range layer.Environments {
		if env.Name == name && kind != models.Production {
			kind = env.Kind
		}
	}
	return kind
}

// defined returns the stricter kind that the user and the company give a name, or nothing.
func (p *Policy) defined(name string) models.Kind {
	theirs := kindIn(p.cfg.Company, name)
	if theirs == models.Production {
		return theirs
	}
	return cmp.Or(kindIn(p.cfg.User, name), theirs)
}

// kindOf leaves a repository's definitions out. One that could define a name
// would turn it from production into a test environment.
func (p *Policy) kindOf(name string) models.Kind {
	if kind, ok := config.BuiltIn(name); ok {
		return kind
	}
	return cmp.Or(p.defined(name), models.Production)
}

// repoKindOf is the kind of a name in the repository's own entries.
func (p *Policy) repoKindOf(name string) models.Kind {
	theirs := kindIn(p.cfg.Repo, name)
	if theirs == "" || p.defined(name) == models.Production {
		return p.kindOf(name)
	}
	return theirs
}

// defaultClass is a subject's class with no config at all.
func defaultClass(s *subject) class {
	kind := models.Local
	if s.External {
		kind = models.External
	}
	return class{environment: string(kind), kind: kind, effect: cmp.Or(s.Effect, models.Write), unknown: s.undescribed}
}

// userClasses has several classes for a command that names several places, and
// where the company calls production what the user calls something else.
func (c *evaluation) userClasses(s *subject) []class {
	if s.declared != nil {
		return []class{c.declaredClass(s)}
	}
	classes, byEntry := c.layerClasses(&c.cfg.User, s)
	theirs, _ := c.layerClasses(&c.cfg.Company, s)
	for _, cl := range theirs {
		if (!byEntry || c.isCompanyProduction(cl)) && !slices.ContainsFunc(classes, func(own class) bool { return sameClass(own, cl) }) {
			classes = append(classes, cl)
		}
	}
	if len(classes) == 0 {
		return []class{defaultClass(s)}
	}
	return classes
}

// layerClasses goes by the first classify entry that fits, and else by targets.
func (c *evaluation) layerClasses(layer *config.Layer, s *subject) (classes []class, byEntry bool) {
	for i := range layer.Classify {
		if entry := &layer.Classify[i]; c.fits(entry, s) {
			return []class{{environment: entry.Environment, kind: c.kindOf(entry.Environment), effect: entry.Effect, by: entry.Origin}}, true
		}
	}
	return targetClasses(*layer, s, c.kindOf), false
}

// repoClasses are judged beside the user's and never in their place, so no
// entry or order in a repository's files can lower a decision.
func (c *evaluation) repoClasses(s *subject, users []class) []class {
	classes := targetClasses(c.cfg.Repo, s, c.repoKindOf)
	for i := range c.cfg.Repo.Classify {
		if entry := &c.cfg.Repo.Classify[i]; c.fits(entry, s) {
			classes = append(classes, class{environment: entry.Environment, kind: c.repoKindOf(entry.Environment), effect: entry.Effect, by: entry.Origin})
		}
	}
	for _, env := range c.cfg.Repo.Environments {
		for _, user := range users {
			if env.Name == user.environment && env.Kind == models.Production && user.kind != env.Kind {
				user.kind, user.by = env.Kind, env.Origin
				classes = append(classes, user)
			}
		}
	}
	return classes
}

func targetClasses(layer config.Layer, s *subject, kindOf func(string) models.Kind) (classes []class) {
	for _, env := range layer.Environments {
		named := slices.ContainsFunc(env.Targets, func(pattern string) bool {
			return slices.ContainsFunc(s.Targets, func(target string) bool {
				return glob(strings.ToLower(pattern), strings.ToLower(target))
			})
		})
		if named {
			classes = append(classes, class{environment: env.Name, kind: kindOf(env.Name), effect: defaultClass(s).effect, by: env.Origin})
		}
	}
	return classes
}

// classifies reports whether any entry needs to see this tool's input.
func (p *Policy) classifies(tool string) bool {
	return slices.ContainsFunc(p.classifiers, func(entry config.Classifier) bool { return namesTool(entry.Tool, tool) })
}

func (c *evaluation) fits(entry *config.Classifier, s *subject) bool {
	if !namesTool(entry.Tool, s.tool) || entry.Action != "" && entry.Action != s.Action {
		return false
	}
	// Part by part, so that an entry for one command never covers its neighbours.
	if s.tool == models.ToolBash && entry.Param == "command" {
		return c.accepts(entry, s.Text) || len(s.Argv) > 0 && c.accepts(entry, strings.Join(s.Argv, " "))
	}
	value, ok := c.params.text(entry.Param)
	return ok && c.accepts(entry, value)
}

func (p *Policy) accepts(entry *config.Classifier, value string) bool {
	if entry.Pattern == "" {
		return value == entry.Value
	}
	pattern, ok := p.patterns.Load(entry.Pattern)
	if !ok {
		pattern = regexp.MustCompile(entry.Pattern) // config has checked it
		p.patterns.Store(entry.Pattern, pattern)
	}
	return pattern.(*regexp.Regexp).MatchString(value)
}
