package gate

import (
	"slices"
	"strings"

	"jig/engine/guard/shell"
	"jig/models"
)

// One answer can cover an MCP server's reads, or all its tools. It lifts only the
// ask that comes from not knowing a tool, and never one that a rule makes.

// server says which server's answers could lift an ask, or is nil.
func (c *evaluation) server(s *subject, r ruling, users []class, files concern) *models.Server {
	rest, isMCP := strings.CutPrefix(s.tool, "mcp__")
	name, tool, named := strings.Cut(rest, "__")
	if !isMCP || !named || !isPlainWord(s.tool) || strings.HasPrefix(s.tool, models.OwnToolPrefix) || len(users) != 1 || !sameClass(r.class, users[0]) ||
		r.source != models.FromTable && r.source != models.FromUnknown || s.Risk != "" || files.decision != "" {
		return nil
	}
	return &models.Server{Name: plainName(name), Reads: r.unknown && namesRead(tool) && (s.Action == "" || namesRead(s.Action))}
}

// underServer applies what the person has answered for the whole server, or for its reads.
func (c *evaluation) underServer(server *models.Server, r ruling) (_ ruling, lifted bool) {
	for _, breadth := range server.Breadths() {
		if slices.Contains(c.granted, server.Grant(breadth, r.environment)) {
			r.decision, r.source, r.origin = models.Allow, models.FromSession, originSession
			return r, true
		}
		want := server.Rule(breadth, r.environment)
		for i, rule := range c.cfg.Always {
			if rule.Server == breadth && sameTool(rule.Tool, want.Tool) && (rule.Environment == "" || rule.Environment == want.Environment) && c.holdsHere(rule.Rule) {
				return r.under(&c.cfg.Always[i]), true
			}
		}
	}
	return r, false
}

// namesRead reports whether a tool's name says that it only reads, as get_issue and jiraSearch do.
func namesRead(tool string) bool {
	const (
		reads  = "get list search read find view show describe lookup count"
		writes = "and or then create update delete remove set add put post write send edit move mark run exec execute close merge cancel " +
			"approve submit save upload install reset clear drop purge start stop replace apply publish deploy archive invite assign"
	)
	words := shell.NameWords(tool)
	return hasAny(words[:min(len(words), 2)], reads) && !hasAny(words, writes)
}
