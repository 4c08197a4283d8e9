package config

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"jig/models"
)

// Program is a command of a plugin's, and what jig lends it.
type Program struct {
	Name    string
	Command []string
	// Timeout is zero for the default.
	Timeout time.Duration
	// Secrets holds references, by the names under which it gets their values.
	Secrets           map[string]string
	Services, Tunnels []string
	Origin            Origin
}

// Tool is a plugin's tool for agents. It has a Command or a Request.
type Tool struct {
	Program
	Description string
	// Input is a JSON Schema.
	Input json.RawMessage
	// EnvironmentFrom, if set, is the parameter that names the environment.
	Environment, EnvironmentFrom string
	// Actions gives some values of the parameter "action" another Effect.
	Effect  models.Effect
	Actions map[string]models.Effect
	// A rule can lift AtLeast, and nothing can lift AlwaysAsk.
	AtLeast              models.Decision
	AlwaysAsk, SelfMasks bool
	Preview              []string
	Request              *Request
}

// Request is an HTTP request in whose texts {{name}} stands for a parameter.
type Request struct {
	Service, Method, Path string
	Query, Header         map[string]string
	// Body is JSON, or nil.
	Body json.RawMessage
}

// Gate is a program that has a say on the calls that match any of When, or with
// none, on all. The rules have no decision.
type Gate struct {
	Program
	When []models.Rule
}

// WatchPrefix and a kind's name make the name of the tool that its polls are judged as.
const WatchPrefix = "watch."

// WatchKind is a program that polls something for a watch.
type WatchKind struct {
	Program
	Description string
	// Input is the JSON Schema of a watch's spec.
	Input       json.RawMessage
	Environment string
}

// programKeys are the keys of every program, with more that its kind has.
func programKeys(more ...string) []string {
	return append(more, "command", "timeout_seconds", "secrets", "tunnels")
}

func (d manifestDecoder) program(p *Program, key string, n *node) {
	switch key {
	case "command":
		p.Command = d.command(n)
	case "timeout_seconds":
		p.Timeout = time.Duration(d.number(n, 3600)) * time.Second
	case "secrets":
		p.Secrets = d.texts(n, d.credential)
	case "services":
		d.words(n, func(name string, item *node) { p.Services = append(p.Services, d.declared(key, name, item)) })
	case "tunnels":
		d.words(n, func(name string, item *node) { p.Tunnels = append(p.Tunnels, d.declared(key, name, item)) })
	}
}

func (d *decoder) command(list *node) (argv []string) {
	if list.shape == aList {
		for item := range list.children() {
			item.key = list.key
			argv = append(argv, d.text(item))
		}
	}
	if len(argv) == 0 || argv[0] == "" {
		d.fault(list, `is not a command; list the program and its arguments, as in ["./tools/orders", "--json"]`)
		return nil
	}
	return argv
}

// texts reads a table whose keys are the author's own.
func (d *decoder) texts(table *node, read func(*node) string) map[string]string {
	if !d.is(table, aTable) {
		return nil
	}
	outer, all := d.prefix, map[string]string{}
	d.prefix = d.keyOf(table)
	for n := range table.children() {
		if _, repeated := all[n.key]; repeated {
			d.fault(n, "is set twice; keep one")
		}
		all[n.key] = read(n)
	}
	d.prefix = outer
	return all
}

// helper reads a sign-in or a transport. Neither has services, which may need it.
func (d manifestDecoder) helper(n *node) Program {
	p := Program{Name: n.key, Origin: d.origin(n)}
	d.table(n, programKeys(), func(key string, value *node) { d.program(&p, key, value) })
	d.needs(n, "command")
	return p
}

func (d manifestDecoder) gate(n *node) Gate {
	g := Gate{Program: Program{Name: n.key, Origin: d.origin(n)}}
	d.table(n, []string{"when", "command", "secrets", "services", "tunnels"}, func(key string, value *node) {
		if key != "when" {
			d.program(&g.Program, key, value)
			return
		}
		outer, before := d.prefix, d.faults
		list := *value
		list.key = d.keyOf(value)
		d.prefix = ""
		d.entries(&list, func(entry *node) {
			r := models.Rule{Tool: "*"}
			d.fields(entry, []string{"tool", "command", "action", "environment", "effect"}, func(key string, value *node) { d.condition(&r, key, value) })
			g.When = append(g.When, r)
		})
		if d.prefix = outer; d.faults > before {
			g.When = nil // what was meant is not known, so it is every call
		}
	})
	d.needs(n, "command")
	return g
}

func (d manifestDecoder) watch(n *node) WatchKind {
	w := WatchKind{Program: Program{Name: n.key, Origin: d.origin(n)}, Input: json.RawMessage(noInput)}
	d.table(n, programKeys("description", "input", "environment", "services"), func(key string, value *node) {
		switch key {
		case "description":
			w.Description = d.word(value)
		case "input":
			w.Input = d.schema(value)
		case "environment":
			w.Environment = strings.ToLower(d.word(value))
		default:
			d.program(&w.Program, key, value)
		}
	})
	d.needs(n, "description", "command", "environment")
	return w
}

func (d manifestDecoder) tool(n *node) Tool {
	t := Tool{Program: Program{Name: n.key, Origin: d.origin(n)}, Input: json.RawMessage(noInput)}
	keys := programKeys("environment", "effect", "actions", "at_least", "always", "self_masks", "description", "input", "preview", "request", "services")
	d.table(n, keys, func(key string, value *node) {
		switch key {
		case "environment":
			if name, ok := Placeholder(d.templated(n, value)); ok {
				t.EnvironmentFrom = name
			} else {
				t.Environment = strings.ToLower(strings.TrimSpace(value.text))
			}
		case "effect":
			t.Effect = d.effect(value)
		case "actions":
			t.Actions = map[string]models.Effect{}
			for action, effect := range d.texts(value, func(n *node) string { return string(d.effect(n)) }) {
				t.Actions[action] = models.Effect(effect)
			}
		case "at_least":
			t.AtLeast = models.Decision(d.oneOf(value, "ask", "deny"))
		case "always":
			t.AlwaysAsk = d.oneOf(value, "ask") != ""
		case "self_masks":
			t.SelfMasks = d.flag(value)
		case "description":
			t.Description = d.word(value)
		case "input":
			t.Input = d.schema(value)
		case "preview":
			t.Preview = d.command(value)
		case "request":
			t.Request = d.request(n, value)
		default:
			d.program(&t.Program, key, value)
		}
	})
	d.needs(n, "description", "environment", "effect")
	switch {
	case d.packed || n.shape != aTable:
	case slices.Contains(models.OwnTools(), models.OwnToolPrefix+t.Name):
		d.fault(n, "is the name of one of jig's own tools; choose another")
	case has(n, "command") == has(n, "request"):
		d.fault(n, "needs either command or request; give exactly one")
	case t.Request != nil && t.SelfMasks:
		d.fault(n, "has no program that could mask its result; remove self_masks")
	}
	return t
}

// templated reads text in which {{name}} stands for one of a tool's parameters.
func (d manifestDecoder) templated(tool, n *node) string {
	text := d.word(n)
	if d.packed {
		return text
	}
	for _, name := range Placeholders(text) {
		if !slices.ContainsFunc(slices.Collect(child(child(tool, "input"), "properties").children()), func(p *node) bool { return p.key == name }) {
			d.fault(n, "has {{%s}}, which is no parameter of the tool; add it to input.properties", shorten(name))
		}
	}
	return text
}

func (d manifestDecoder) request(tool, n *node) *Request {
	r := &Request{Method: "GET"}
	templated := func(n *node) string { return d.templated(tool, n) }
	d.table(n, []string{"service", "method", "path", "query", "header", "body"}, func(key string, value *node) {
		switch key {
		case "service":
			if r.Service = templated(value); Placeholders(r.Service) == nil {
				d.declared("services", r.Service, value)
			}
		case "method":
			r.Method = d.oneOf(value, "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
		case "path":
			if r.Path = templated(value); value.shape == aText && (!strings.HasPrefix(r.Path, "/") || strings.ContainsAny(r.Path, "?#")) {
				d.fault(value, "is not a path; start it with /, and put what follows a ? in query")
			}
		case "query":
			r.Query = d.texts(value, templated)
		case "header":
			r.Header = d.texts(value, templated)
		default:
			r.Body = d.json(nil, value, func(n *node) {
				if strings.Contains(n.text, "{{") {
					templated(n)
				}
			})
		}
	})
	d.needs(n, "service", "path")
	return r
}
