package gate

import (
	"slices"
	"strings"

	"jig/config"
	"jig/engine/guard/shell"
	"jig/models"
)

// masks reports whether personal data is to be taken out of a class's results.
func (p *Policy) masks(cl class) bool {
	wants := func(env config.Environment) bool { return env.Name == cl.environment && env.Mask }
	// In a broken policy, the entry that could not be read may have named production.
	return cl.kind == models.Production || p.cfg.Broken != nil && cl.kind != models.Local ||
		slices.ContainsFunc(p.environments, wants)
}

// placeholder returns one of jig's placeholders that the call would add to a
// file, where it would take the place of the value that the model never saw.
func (c *evaluation) placeholder(s *subject) string {
	writes := slices.ContainsFunc(s.Files, func(f shell.File) bool {
		// Notes and plans quote results, and so rightly hold placeholders.
		return f.Access == shell.Writes && !isDevice(f) && !c.fs.inTicket(c.fs.touch(s, f)) && c.fs.ownFolder(c.fs.touch(s, f)) == ""
	})
	if c.machine.Placeholders == nil {
		return ""
	}
	if !writes && !s.Opaque {
		return c.storedPlaceholder(s)
	}
	if c.added == nil {
		c.added = new(c.addedPlaceholder())
	}
	return *c.added
}

// storedPlaceholder returns one that a command such as "git config" would keep
// in a place of its own. jig's own commands take notes, which may quote results.
func (c *evaluation) storedPlaceholder(s *subject) string {
	if s.tool != models.ToolBash || s.Effect == models.Read || len(s.Files) > 0 || strings.HasPrefix(s.Action, "jig ") {
		return ""
	}
	return append(c.machine.Placeholders(s.joined), "")[0]
}

func (c *evaluation) addedPlaceholder() string {
	edits := append([]models.Edit{{New: c.call.Content}, {New: c.call.Command}, patched(c.call.Patch)}, c.call.Edits...)
	for _, edit := range edits {
		had := c.machine.Placeholders(edit.Old)
		for _, mark := range c.machine.Placeholders(edit.New) {
			i := slices.Index(had, mark)
			if i < 0 || edit.Fuzzy { // where the file may hold the real value
				return mark
			}
			had = slices.Delete(had, i, i+1)
		}
	}
	return ""
}

// Hides reports whether every call of a tool would be denied, whatever its input.
func (p *Policy) Hides(call models.Call, at Place) bool {
	call.Input = nil
	excepts := func(r config.Rule) bool {
		return r.Action != "" && r.Decision != models.Deny && namesTool(r.Tool, call.Tool)
	}
	if t := p.declaration(call.Tool); t != nil && (t.EnvironmentFrom != "" || len(t.Actions) > 0) {
		return false
	}
	return !p.classifies(call.Tool) && !slices.ContainsFunc(p.rules, excepts) &&
		p.Recheck(call, at, nil).Decision == models.Deny
}

// patched sorts a diff's lines into those that it adds and those that it removes.
func patched(diff string) models.Edit {
	var removed, added strings.Builder
	for line := range strings.Lines(diff) {
		switch line[0] {
		case '+':
			added.WriteString(line)
		case '-':
			removed.WriteString(line)
		}
	}
	return models.Edit{Old: removed.String(), New: added.String()}
}
