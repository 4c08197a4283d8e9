package gate

import (
	"reflect"
	"slices"

	"jig/config"
	"jig/engine/guard/shell"
)

// In a mirror the person's policy decides, and the host's own can only tighten it.

// hostRule returns the strictest of the host's rules. A rule against external writes
// also holds for a call that only the person's config calls something else.
func (c *evaluation) hostRule(s *subject, cl class) *config.Rule {
	host := &c.cfg.Host
	found := strictestRule(host.Rules, s, cl)
	if len(host.Rules) == 0 || cl.by.File == "" {
		return found
	}
	if own, _ := c.layerClasses(host, s); len(own) > 0 {
		return found // which are among the classes that are judged
	}
	if other := strictestRule(host.Rules, s, defaultClass(s)); other != nil && (found == nil || other.Decision.Stricter(found.Decision)) {
		return other
	}
	return found
}

// hostSubjects reads a line again by the host's command tables. It returns the parts that
// the person's tables describe otherwise, and of which the host's config has something to say.
func (c *evaluation) hostSubjects(line string, scope shell.Scope, persons []shell.Part) (subjects []subject) {
	host := &c.cfg.Host
	if len(c.cfg.HostTables) == 0 && (len(c.cfg.Tables) == 0 || len(host.Rules)+len(host.Environments)+len(host.Classify) == 0) {
		return nil
	}
	// The first reading has reported any fault.
	parts, _ := shell.Parse(line, scope, shell.NewTable(c.cfg.HostTables))
	usual, _ := shell.Parse(line, scope, shell.NewTable(nil))
	for _, part := range parts {
		same := func(other shell.Part) bool { return reflect.DeepEqual(other, part) }
		if slices.ContainsFunc(persons, same) {
			continue
		}
		s := commandPart(part)
		s.reread = true
		own, _ := c.layerClasses(host, &s)
		if !slices.ContainsFunc(usual, same) || len(own) > 0 || strictestRule(host.Rules, &s, defaultClass(&s)) != nil {
			subjects = append(subjects, s)
		}
	}
	return subjects
}
