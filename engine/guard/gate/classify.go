package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"jig/config"
	"jig/models"
)

// class is a cell of the default table.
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

// define returns the strictest kind that a layer gives a name, or nothing.
func define(layer config.Layer, name string) (kind models.Kind) {
	for _, env := range layer.Environments {
		if env.Name == name && kind != models.Production {
			kind = env.Kind
		}
	}
	return kind
}

// defined returns the stricter kind that the user and the company give a name, or nothing.
func (p *Policy) defined(name string) models.Kind {
	theirs := define(p.cfg.Company, name)
	if theirs == models.Production {
		return theirs
	}
	return cmp.Or(define(p.cfg.User, name), theirs)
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
	theirs := define(p.cfg.Repo, name)
	if theirs == "" || p.defined(name) == models.Production {
		return p.kindOf(name)
	}
	return theirs
}

// plainClass is a subject's class with no config at all.
func plainClass(s *subject) class {
	kind := models.Local
	if s.External {
		kind = models.External
	}
	return class{environment: string(kind), kind: kind, effect: cmp.Or(s.Effect, models.Write), unknown: s.undescribed}
}

// userClasses has several classes for a command that names several places, and
// where the company calls production what the user calls something else.
func (c *inquiry) userClasses(s *subject) []class {
	if s.declared != nil {
		return []class{c.declaredClass(s)}
	}
	classes, byEntry := c.layerClasses(&c.cfg.User, s)
	theirs, _ := c.layerClasses(&c.cfg.Company, s)
	for _, cl := range theirs {
		if (!byEntry || c.companys(cl)) && !slices.ContainsFunc(classes, func(own class) bool { return sameCell(own, cl) }) {
			classes = append(classes, cl)
		}
	}
	if len(classes) == 0 {
		return []class{plainClass(s)}
	}
	return classes
}

// layerClasses goes by the first classify entry that fits, and else by targets.
func (c *inquiry) layerClasses(layer *config.Layer, s *subject) (classes []class, byEntry bool) {
	for i := range layer.Classify {
		if entry := &layer.Classify[i]; c.fits(entry, s) {
			return []class{{environment: entry.Environment, kind: c.kindOf(entry.Environment), effect: entry.Effect, by: entry.Origin}}, true
		}
	}
	return targeted(*layer, s, c.kindOf), false
}

// repoClasses are judged beside the user's and never in their place, so no
// entry or order in a repository's files can lower a decision.
func (c *inquiry) repoClasses(s *subject, users []class) []class {
	classes := targeted(c.cfg.Repo, s, c.repoKindOf)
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

func targeted(layer config.Layer, s *subject, kindOf func(string) models.Kind) (classes []class) {
	for _, env := range layer.Environments {
		named := slices.ContainsFunc(env.Targets, func(pattern string) bool {
			return slices.ContainsFunc(s.Targets, func(target string) bool {
				return glob(strings.ToLower(pattern), strings.ToLower(target))
			})
		})
		if named {
			classes = append(classes, class{environment: env.Name, kind: kindOf(env.Name), effect: plainClass(s).effect, by: env.Origin})
		}
	}
	return classes
}

// classifies reports whether any entry needs to see this tool's input.
func (p *Policy) classifies(tool string) bool {
	return slices.ContainsFunc(p.classifiers, func(entry config.Classifier) bool { return namesTool(entry.Tool, tool) })
}

func (c *inquiry) fits(entry *config.Classifier, s *subject) bool {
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
