package config

import (
	"cmp"
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strings"

	"jig/models"
)

// Policy is what the gate decides by. The user's and the repository's layers
// stay apart, so that the gate can hold the second to tightening the first.
type Policy struct {
	User, Repo Layer
	// Company is the active plugin's layer, with every plugin's protected paths.
	// A plugin that is not ready adds to Repo instead, and declares no Tools.
	Company Layer
	Tools   []Tool
	Gates   []Gate
	// Always holds the allow rules that answers wrote.
	Always []Rule
	// Tables holds the user's command tables, unparsed, by path.
	Tables map[string][]byte
	// In a mirror, Host and HostTables are this machine's own, and only tighten. All but Host's rules is in Repo too.
	Host       Layer
	HostTables map[string][]byte
	// Broken is the first problem that may have cost the policy something. The
	// layers then hold what could still be read.
	Broken *Problem
}

// Layer is one party's policy, each list in the order written.
type Layer struct {
	Environments    []Environment
	Classify        []Classifier
	Rules           []Rule
	Secret, Guarded []Path
	// AskUnknown is set where shell.unknown is "ask".
	AskUnknown *Origin
}

// Environment is a named place that calls act on. Name is in lower case.
type Environment struct {
	Name    string
	Kind    models.Kind
	Mask    bool
	Targets []string
	Origin  Origin
}

// Classifier gives the calls whose parameter has some value their class.
type Classifier struct {
	Tool   string `config:"tool"`
	Action string `config:"action,phrase"`
	Param  string `config:"param"`
	// Value applies if Pattern, a valid regular expression, is empty.
	Value       string        `config:"value,scalar"`
	Pattern     string        `config:"pattern,pattern"`
	Environment string        `config:"environment,lower"`
	Effect      models.Effect `config:"effect,read|write"`
	Origin      Origin
}

// Rule is a rule and its place. Number counts from 1 in its file.
type Rule struct {
	models.Rule
	Origin Origin
	Number int
}

// Path is a protected path: absolute, or starting with "~/".
type Path struct {
	Path   string
	Origin Origin
}

// BuiltIn returns the kind of an environment that needs no definition.
func BuiltIn(name string) (kind models.Kind, ok bool) {
	kind = models.Kind(name)
	return kind, kind == models.Local || kind == models.External || kind == models.Production
}

func (d *decoder) policySection(name string, n *node) {
	switch name {
	case "rules":
		d.layer.Rules = d.rules(d.layer.Rules, n, func(r *Rule, entry *node) bool {
			if d.repo && r.Decision == models.Allow {
				d.ignore(entry, "allows, but a repository can only tighten policy; move the rule to your own "+UserTOML)
				return false
			}
			return true
		})
	case "classify":
		d.entries(n, d.classifier)
	case "environments":
		d.environments(n)
	case "protected_paths":
		d.table(n, []string{"secret", "guarded"}, d.protected)
	case "sandbox":
		d.sandbox(n)
	case "shell":
		d.table(n, []string{"unknown"}, func(_ string, value *node) {
			if d.oneOf(value, "allow", "ask") == "ask" {
				d.layer.AskUnknown = new(d.origin(value))
			}
		})
	}
}

var ruleKeys = []string{"tool", "decision", "command", "action", "environment", "effect", "approval"}

// rules appends the rules that keep accepts. One whose conditions cannot all be
// read is left out, since it would match more than was meant.
func (d *decoder) rules(rules []Rule, list *node, keep func(*Rule, *node) bool) []Rule {
	keys := ruleKeys
	if filepath.Base(d.file) == AlwaysFile {
		keys = append(slices.Clip(keys), "server", "repository")
	}
	var r Rule
	d.entries(list, func(entry *node) {
		r = Rule{Origin: d.origin(entry), Number: d.index}
		harmless := d.faults
		d.fields(entry, keys, func(key string, value *node) {
			switch key {
			case "decision":
				r.Decision = models.Decision(d.oneOf(value, "allow", "ask", "deny"))
			case "approval":
				if r.Approval = models.Approval(d.oneOf(value, "dialog", "review", "form")); r.Approval == "" {
					harmless++
				}
			default:
				d.condition(&r.Rule, key, value)
			}
		})
		if d.faults == harmless {
			d.require(entry, "tool", "decision")
		}
		if d.faults == harmless && keep(&r, entry) {
			rules = append(rules, r)
		}
	})
	return rules
}

// condition reads one of the keys that say which calls a rule is for.
func (d *decoder) condition(r *models.Rule, key string, value *node) {
	switch key {
	case "tool":
		r.Tool = d.word(value)
	case "action":
		r.Action = d.phrase(value)
	case "environment":
		r.Environment = d.lower(value)
	case "effect":
		r.Effect = d.effect(value)
	case "command":
		r.Command = d.phrase(value)
	case "server":
		r.Server = models.Breadth(d.oneOf(value, string(models.ServerReads), string(models.WholeServer)))
	case "repository":
		if r.Repository = d.folder(value); r.Repository == "" {
			d.fault(value, "names no folder; write the main checkout's path, or delete the line")
		}
	}
}

func (d *decoder) effect(n *node) models.Effect {
	return models.Effect(d.oneOf(n, "read", "write"))
}

func (d *decoder) classifier(entry *node) {
	c, before := Classifier{Origin: d.origin(entry)}, d.faults
	keys, each := d.structOf(&c)
	d.fields(entry, keys, each)
	if d.faults > before {
		return
	}
	d.require(entry, "tool", "param", "environment", "effect")
	if has(entry, "value") == has(entry, "pattern") {
		d.fault(entry, "needs either value or pattern; give exactly one")
	}
	if d.faults == before {
		d.layer.Classify = append(d.layer.Classify, c)
	}
}

// scalar reads what is compared as text, so 5432 and true need no quotes.
func (d *decoder) scalar(n *node) string {
	if n.shape != anInteger && n.shape != aBool {
		d.is(n, aText)
	}
	return n.text
}

// pattern only parses the expression. The gate compiles the few that it needs.
func (d *decoder) pattern(n *node) string {
	if d.word(n) == "" {
		return ""
	}
	if _, err := syntax.Parse(n.text, syntax.Perl); err != nil {
		d.fault(n, "is not a regular expression (%v); write it in RE2 syntax", err)
	}
	return n.text
}

func (d *decoder) environments(section *node) {
	if !d.is(section, aTable) {
		return
	}
	seen := map[string]bool{}
	defer d.enter(section)()
	for _, n := range section.children {
		name := strings.ToLower(strings.TrimSpace(n.key))
		switch {
		case name == "":
			d.fault(n, "has an environment with no name; name it")
			continue
		case seen[name]:
			d.fault(n, "is defined twice, since names ignore case; keep one")
		}
		seen[name] = true
		d.layer.Environments = append(d.layer.Environments, d.environment(name, n))
	}
}

// environment keeps what it can of a faulty definition. One whose kind cannot
// be read is production, like any name that is not defined.
func (d *decoder) environment(name string, n *node) Environment {
	env := Environment{Name: name, Origin: d.origin(n)}
	fixed, builtIn := BuiltIn(name)
	ok := d.table(n, []string{"kind", "mask", "targets"}, func(key string, value *node) {
		switch {
		case key == "kind" && builtIn:
			if value.text != name {
				d.fault(value, "cannot change for a built-in environment; remove it, or use another name")
			}
		case key == "kind":
			env.Kind = models.Kind(d.oneOf(value, "test", "production"))
		case key == "mask":
			env.Mask = !d.is(value, aBool) || value.text == "true"
		default:
			d.words(value, func(target string, _ *node) { env.Targets = append(env.Targets, target) })
		}
	})
	if builtIn {
		env.Kind = fixed
	} else if ok && env.Kind == "" {
		d.fault(n, `has no kind; add kind = "test" or "production"`)
	}
	env.Kind = cmp.Or(env.Kind, models.Production)
	return env
}

func (d *decoder) protected(key string, list *node) {
	paths := &d.layer.Guarded
	if key == "secret" {
		paths = &d.layer.Secret
	}
	d.words(list, func(path string, item *node) {
		switch {
		case !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/"):
			d.fault(item, "has the relative path %q; start it with / or ~/", shorten(path))
		case strings.Contains(path, "*"):
			d.fault(item, "has the glob %q; name a file or a folder, which covers all below it", shorten(path))
		default:
			*paths = append(*paths, Path{path, d.origin(item)})
		}
	})
}
