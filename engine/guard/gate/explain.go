package gate

import (
	"slices"

	"jig/config"
	"jig/models"
)

// Explanation is the policy in force, for one tool or for all. Its lists are
// never nil.
type Explanation struct {
	Tool string `json:"tool,omitempty"`
	// Unknown is set for a tool that is not built in. Its calls are external
	// writes unless a classify entry fits, and only a rule with its exact name
	// allows those.
	Unknown bool `json:"unknown"`
	// Broken is the problem for which everything but a local read asks.
	Broken string `json:"broken,omitempty"`
	// Decisions hold for calls that no rule picks out by action or command.
	Decisions    []Effective     `json:"decisions"`
	Rules        []ListedRule    `json:"rules"`
	Classify     []Classifier    `json:"classify"`
	Environments []Environment   `json:"environments"`
	Protected    []ProtectedPath `json:"protectedPaths"`
}

// Effective is the decision for one tool, environment and effect. Tool is "*"
// for a tool that no rule names.
type Effective struct {
	Tool        string          `json:"tool"`
	Environment string          `json:"environment"`
	Kind        models.Kind     `json:"kind"`
	Effect      models.Effect   `json:"effect"`
	Decision    models.Decision `json:"decision"`
	Source      models.Source   `json:"source"`
	Origin      string          `json:"origin"`
}

// ListedRule is a rule in force. Layer is "user", "company", "always", "repository" or "host".
type ListedRule struct {
	models.Rule
	Layer  string `json:"layer"`
	Origin string `json:"origin"`
}

// Classifier is a classify entry in force.
type Classifier struct {
	Tool        string        `json:"tool"`
	Action      string        `json:"action,omitempty"`
	Param       string        `json:"param"`
	Value       string        `json:"value,omitempty"`
	Pattern     string        `json:"pattern,omitempty"`
	Environment string        `json:"environment"`
	Effect      models.Effect `json:"effect"`
	Origin      string        `json:"origin"`
}

// Environment is an environment, over all the places that define it.
type Environment struct {
	Name    string      `json:"name"`
	Kind    models.Kind `json:"kind"`
	Mask    bool        `json:"mask"`
	Targets []string    `json:"targets"`
	// DefinedBy holds "built in", or files and lines.
	DefinedBy []string `json:"definedBy"`
}

// ProtectedPath is a path whose Level is "secret" or "guarded". A relative Path
// is a name that is guarded wherever it stands in a project.
type ProtectedPath struct {
	Path   string `json:"path"`
	Level  string `json:"level"`
	Source string `json:"source"`
}

// Explain describes the policy for a tool, or for all tools if tool is empty.
func (p *Policy) Explain(tool string) Explanation {
	_, known := builtIn(tool)
	e := Explanation{
		Tool: tool, Unknown: tool != "" && !known && p.declaration(tool) == nil,
		Rules: p.listRules(tool), Classify: p.listClassifiers(tool),
		Environments: p.listEnvironments(), Protected: p.listProtected(),
	}
	if p.cfg.Broken != nil {
		e.Broken = p.cfg.Broken.String()
	}
	tools := []string{tool}
	if tool == "" {
		tools = []string{"*"}
		for _, t := range p.cfg.Tools {
			tools = append(tools, models.OwnToolPrefix+t.Name)
		}
		for _, r := range e.Rules {
			if r.Action == "" && r.Command == "" && !slices.Contains(tools, r.Tool) {
				tools = append(tools, r.Tool)
			}
		}
	}
	for _, name := range tools {
		e.Decisions = append(e.Decisions, p.effective(name, e.Environments)...)
	}
	return e
}

// effective takes an empty call through the same steps as a real one.
func (p *Policy) effective(tool string, environments []Environment) (rows []Effective) {
	c := &evaluation{Policy: p, fs: &fileSystem{Policy: p, disk: newDisk(nil)}}
	part, known := builtIn(tool)
	usual := defaultClass(&subject{Part: part})
	for _, env := range environments {
		for _, effect := range []models.Effect{models.Read, models.Write} {
			cl := class{environment: env.Name, kind: env.Kind, effect: effect}
			isUsual := sameClass(cl, usual)
			if known && tool != models.ToolBash && !isUsual && !p.classifies(tool) && (tool != models.ToolFetch || effect != models.Read || len(env.Targets) == 0) {
				continue
			}
			s := &subject{tool: tool, declared: p.declaration(tool)}
			if s.declared != nil && !p.canHave(s.declared, cl) {
				continue
			}
			cl.unknown = !known && isUsual && tool != "*" && s.declared == nil
			s.Effect, s.Dir = effect, "/"
			c.fs.at.Root = s.Dir
			r, _ := c.strictestRuling(s, []class{cl}, concern{})
			r, _ = p.floor(r, s, concern{})
			rows = append(rows, Effective{tool, env.Name, env.Kind, effect, r.decision, r.source, r.origin})
		}
	}
	return rows
}

func (p *Policy) listRules(tool string) []ListedRule {
	list := []ListedRule{}
	add := func(layer string, rules []config.Rule) {
		for _, r := range rules {
			if tool == "" || namesTool(r.Tool, tool) {
				list = append(list, ListedRule{r.Rule, layer, r.Origin.String()})
			}
		}
	}
	add("user", p.cfg.User.Rules)
	add("company", p.cfg.Company.Rules)
	add("always", p.cfg.Always)
	add("repository", p.cfg.Repo.Rules)
	add("host", p.cfg.Host.Rules)
	return list
}

func (p *Policy) listClassifiers(tool string) []Classifier {
	list := []Classifier{}
	for _, c := range p.classifiers {
		if tool == "" || namesTool(c.Tool, tool) {
			list = append(list, Classifier{c.Tool, c.Action, c.Param, c.Value, c.Pattern, c.Environment, c.Effect, c.Origin.String()})
		}
	}
	return list
}

func (p *Policy) listEnvironments() (list []Environment) {
	for _, kind := range []models.Kind{models.Local, models.External, models.Production} {
		list = append(list, Environment{string(kind), kind, kind == models.Production, []string{}, []string{"built in"}})
	}
	for _, env := range p.environments {
		i := slices.IndexFunc(list, func(e Environment) bool { return e.Name == env.Name })
		if i < 0 {
			i, list = len(list), append(list, Environment{Name: env.Name, Kind: p.repoKindOf(env.Name), Targets: []string{}})
		}
		e := &list[i]
		e.Mask = e.Mask || env.Mask || e.Kind == models.Production
		e.Targets, e.DefinedBy = append(e.Targets, env.Targets...), append(e.DefinedBy, env.Origin.String())
	}
	return list
}

func (p *Policy) listProtected() (list []ProtectedPath) {
	for _, path := range p.secret {
		list = append(list, ProtectedPath{path.path, "secret", path.source})
	}
	for _, path := range p.guarded {
		list = append(list, ProtectedPath{path.path, "guarded", path.source})
	}
	add := func(source string, names []string) {
		for _, name := range names {
			list = append(list, ProtectedPath{name, "guarded", source})
		}
	}
	add(byJig, ownNames)
	add(byDefault, guardedNames)
	add(byAgent, p.machine.GuardedInProject)
	return list
}
