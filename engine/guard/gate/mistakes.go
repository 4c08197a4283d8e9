package gate

import (
	"fmt"
	"slices"
	"strings"

	"jig/config"
	"jig/models"
)

// toolNames are the built-in tools as rules name them.
var toolNames = []string{
	models.ToolBash, models.ToolRead, models.ToolWrite, models.ToolEdit, models.ToolGrep, models.ToolFind, models.ToolList,
	models.ToolFetch, models.ToolSearch, models.ToolPlan, models.ToolTodo, models.ToolQuestion, models.ToolSubagent, models.ToolSandbox,
}

// checkRules reports the rules that can never match. One that asks or denies
// breaks the policy, as a misspelt key does: its author believes that it protects them.
func (p *Policy) checkRules() {
	for _, r := range slices.Concat(p.rules, p.cfg.Repo.Rules, p.cfg.Host.Rules) {
		key, message := p.mistake(&r.Rule)
		if message == "" {
			continue
		}
		problem := config.Problem{File: r.Origin.File, Line: r.Origin.Line, Key: fmt.Sprintf("rules[%d].%s", r.Number, key), Message: message}
		if r.Decision == models.Allow {
			p.problems = append(p.problems, problem)
		} else {
			p.breakWith(problem)
		}
	}
	for _, entry := range p.classifiers {
		if _, message := p.mistake(&models.Rule{Tool: entry.Tool, Decision: models.Deny}); message != "" {
			p.breakWith(config.Problem{File: entry.Origin.File, Line: entry.Origin.Line, Key: "classify.tool", Message: message})
		}
	}
}

// mistake returns the key that keeps a rule from ever matching, and the fix.
func (p *Policy) mistake(r *models.Rule) (key, message string) {
	if meant := p.meantTool(r); meant != "" {
		return "tool", fmt.Sprintf("%q names no tool, so the rule never matches; write %s", r.Tool, meant)
	}
	if meant := p.meantEnvironment(r.Environment); meant != "" {
		return "environment", fmt.Sprintf("%q is not defined, so the rule never matches; write %q, or define it", r.Environment, meant)
	}
	tool := strings.ToLower(r.Tool)
	switch {
	case tool == models.ToolBash:
		if message := neverACommand(r.Action); message != "" {
			return "action", message
		}
		return "command", neverACommand(r.Command)
	case tool == models.ToolSandbox && !slices.Contains([]models.NeedKind{"", models.NeedConnect, models.NeedWrite, models.NeedLogin}, models.NeedKind(r.Action)):
		return "action", `never matches; write "connect", "write" or "login"`
	case tool == models.ToolSandbox || strings.Contains(tool, "*") && !strings.HasPrefix(tool, "mcp__"):
	case r.Command != "":
		return "command", "never matches, since only bash and sandbox calls have a command; remove it, or use protected_paths for a file"
	case r.Action != "" && slices.Contains(toolNames, tool):
		return "action", "never matches, since " + tool + " has no actions; remove it, or use protected_paths for a file"
	}
	return "", ""
}

// meantTool returns what to write in place of a tool's name that no call has. A
// name that is like no other may be that of an agent's extension, and passes.
func (p *Policy) meantTool(r *models.Rule) string {
	name := strings.ToLower(r.Tool)
	outer, inner, bracketed := strings.Cut(r.Tool, "(")
	switch rest, isMCP := strings.CutPrefix(r.Tool, "mcp__"); {
	case slices.Contains(toolNames, name):
		return ""
	case bracketed && strings.EqualFold(outer, models.ToolBash):
		return fmt.Sprintf(`tool = "bash" and command = %q`, strings.Replace(strings.TrimSuffix(inner, ")"), ":*", " *", 1))
	case bracketed || strings.ContainsAny(name, "|,"):
		return "one tool's name alone, with a rule for each"
	case strings.Contains(name, "*"):
		return ""
	case isMCP && !strings.Contains(rest, "__"):
		return fmt.Sprintf("%q for all of a server's tools", r.Tool+"__*")
	case isMCP || r.Decision == models.Allow:
		return ""
	case strings.HasPrefix(name, "mcp") && strings.ContainsAny(name[3:], "_.:/"):
		return `"mcp__SERVER__TOOL"`
	case slices.Contains([]string{"shell", "sh", "command"}, name):
		return `"bash"`
	}
	if shared := p.machine.SharedName(r.Tool); shared != r.Tool {
		return fmt.Sprintf("%q", shared)
	}
	if near := slices.IndexFunc(toolNames, func(tool string) bool { return len(tool) > 2 && config.Distance(name, tool) == 1 }); near >= 0 {
		return fmt.Sprintf("%q, or %q if a tool has that name", toolNames[near], r.Tool+"*")
	}
	return ""
}

// meantEnvironment returns the name that an unused one is a typo of. Any other
// name passes, since another repository or a plugin's tool may use it.
func (p *Policy) meantEnvironment(name string) string {
	if _, builtIn := config.BuiltIn(name); builtIn || name == "" {
		return ""
	}
	known := []string{string(models.Local), string(models.External), string(models.Production)}
	for _, layer := range []*config.Layer{&p.cfg.User, &p.cfg.Company, &p.cfg.Repo} {
		for _, env := range layer.Environments {
			known = append(known, env.Name)
		}
		for _, entry := range layer.Classify {
			known = append(known, entry.Environment)
		}
	}
	// Numbered environments differ by one character on purpose.
	typo := func(other string) bool {
		return config.Distance(name, other) == 1 && !strings.ContainsAny(name, "0123456789")
	}
	if i := slices.IndexFunc(known, typo); i >= 0 && !slices.Contains(known, name) {
		return known[i]
	}
	return ""
}

// neverACommand says why no simple command can fit a pattern, if none can.
func neverACommand(pattern string) string {
	if strings.HasPrefix(pattern, "^") {
		return "is a glob, not a regular expression, so it never matches; drop the ^, and write * for any text"
	}
	for word := range strings.SplitSeq(asWritten(pattern), argSep) {
		if word == "|" || word == "||" || word == "&&" {
			return "never matches, since each command of a line is judged alone; write a rule for the one before or after the " + word
		}
	}
	return ""
}
