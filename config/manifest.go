package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"jig/models"
)

// Where plugins are in the user's folder, and the file that makes a folder one.
const (
	PluginsDir   = "plugins"
	ManifestFile = "plugin.toml"
)

// maxInstructions leaves most of an agent's message to the ticket's notes.
const maxInstructions = 2000

// Manifest is what a company's plugin declares. With Problems, it holds what
// could still be read.
type Manifest struct {
	File string
	// Text is the file, as UTF-8.
	Text              []byte
	Name, Description string
	Layer             Layer
	MaskFields        []string
	Secrets           Secrets
	Instructions      Instructions
	Questions         []Question
	Tools             []Tool
	Gates             []Gate
	Watches           []WatchKind
	Services          []Service
	Tunnels           []Tunnel
	SignIns           []Program
	Transports        []Program
	Problems          []Problem

	root, defaults *node
}

// Instructions are added to jig's own: General when a session starts, and
// Ticket to those on keeping a ticket's notes.
type Instructions struct {
	General string `config:"general,instruction"`
	Ticket  string `config:"ticket,instruction"`
}

// Question is something that each user answers in their own config. Services,
// tunnels and secrets name the answer as {{Name}}.
type Question struct {
	Name    string
	Ask     string `config:"ask,line"`
	Default string `config:"default"`
	// Secret is set if the answer is a reference.
	Secret bool `config:"secret"`
}

var manifestKeys = []string{
	"rules", "classify", "environments", "protected_paths", "mask", "shell", "tools", "gates", "secrets", "instructions", "defaults",
	"name", "description", "questions", "services", "tunnels", "sign_ins", "transports", "watches",
}

// ReadManifest reads and checks a manifest. What is wrong is in its Problems.
func ReadManifest(file string) *Manifest {
	data, err := readText(file)
	if err == nil {
		return ParseManifest(file, data)
	}
	m, problem := &Manifest{File: file, root: &node{}}, problemOf(file, err)
	if readable(err) {
		m = ParseManifest(file, data)
	} else if absent(err) {
		problem.Message = "does not exist; `jig docs plugins` shows how to write one"
	}
	m.Problems = []Problem{problem}
	return m
}

// ParseManifest is ReadManifest for the Text of an earlier one.
func ParseManifest(file string, text []byte) *Manifest {
	m, scratch := &Manifest{File: file, Text: text}, defaults()
	d := decoder{cfg: &scratch, file: file, layer: &m.Layer, policy: true, m: m}
	d.manifest(m, d.parse(text).root)
	if m.defaults != nil {
		d.defaults(m.defaults, nil)
	}
	m.Problems = scratch.Problems
	return m
}

func (d *decoder) manifest(m *Manifest, root *node) {
	m.root = root
	d.fields(root, manifestKeys, func(key string, n *node) {
		switch key {
		case "name":
			if m.Name = d.word(n); m.Name != "" && CheckPluginName(m.Name) != nil {
				d.fault(n, "%v", CheckPluginName(m.Name))
			}
		case "description":
			m.Description = d.hint(n)
		case "mask":
			d.table(n, []string{"fields"}, func(_ string, list *node) { m.MaskFields = d.list(list) })
		case "secrets":
			d.fill(n, &m.Secrets, "disabled_backends", "pass")
			for i := range m.Secrets.Commands {
				m.Secrets.Commands[i].Dir = filepath.Dir(m.File)
			}
		case "instructions":
			d.fill(n, &m.Instructions)
		case "defaults":
			m.defaults = n
		case "questions":
			m.Questions = namedTables(d, n, d.question)
		case "tools":
			m.Tools = namedTables(d, n, d.agentTool)
		case "gates":
			m.Gates = namedTables(d, n, d.gate)
		case "watches":
			m.Watches = namedTables(d, n, d.watch)
		case "services":
			m.Services = namedTables(d, n, d.service)
		case "tunnels":
			m.Tunnels = namedTables(d, n, d.tunnel)
		case "sign_ins":
			m.SignIns = namedTables(d, n, d.helper)
		case "transports":
			m.Transports = namedTables(d, n, d.helper)
		default:
			d.policySection(key, n)
		}
	})
	m.claimUndefined()
}

// claimUndefined defines as production each environment that the company uses
// and does not define, so that nobody else can make it a test environment.
func (m *Manifest) claimUndefined() {
	claim := func(name string, at Origin) {
		if _, builtIn := BuiltIn(name); !builtIn && name != "" && !slices.ContainsFunc(m.Layer.Environments, func(e Environment) bool { return e.Name == name }) {
			m.Layer.Environments = append(m.Layer.Environments, Environment{Name: name, Kind: models.Production, Origin: at})
		}
	}
	for _, c := range m.Layer.Classify {
		claim(c.Environment, c.Origin)
	}
	for _, t := range m.Tools {
		claim(t.Environment, t.Origin)
	}
	for _, w := range m.Watches {
		claim(w.Environment, w.Origin)
	}
}

// namedTables reads a section that is a table of tables.
func namedTables[T any](d *decoder, section *node, read func(*node) T) (all []T) {
	d.named(section, func(n *node) {
		// Some agents write a dash as an underscore, and allow a tool 64 characters in all.
		if !plainName(n.key, "_") || len(n.key) > 48 || n.key != strings.ToLower(n.key) || strings.Contains(n.key, "__") {
			d.fault(n, "is not a name; use at most 48 small letters, digits and single underscores")
		}
		all = append(all, read(n))
	})
	return all
}

// needs reports the keys that a named table lacks.
func (d *decoder) needs(table *node, keys ...string) {
	if table.shape == aTable {
		defer d.enter(table)()
		d.require(table, keys...)
	}
}

// declared checks that a name is one of those in another section.
func (d *decoder) declared(section, name string, at *node) string {
	var names []string
	for _, n := range child(d.m.root, section).children {
		names = append(names, n.key)
	}
	switch {
	case name == "" || slices.Contains(names, name):
	case len(names) == 0:
		d.fault(at, "names %q, and there is no [%s.%[1]s]; add it", shorten(name), section)
	default:
		d.fault(at, "names %q, which is not in [%s]; use one of %s", shorten(name), section, strings.Join(names, ", "))
	}
	return name
}

func (d *decoder) instruction(n *node) string {
	text := strings.TrimSpace(d.text(n))
	if len(text) > maxInstructions {
		d.fault(n, "has %d bytes; keep it to %d, and let a tool give the rest", len(text), maxInstructions)
		return ""
	}
	return text
}

func (d *decoder) question(n *node) Question {
	q := Question{Name: n.key}
	d.fill(n, &q)
	d.needs(n, "ask")
	if q.Secret && q.Default != "" {
		defer d.enter(n)()
		q.Default = d.reference(child(n, "default"))
	}
	return q
}

// answered reads text in which {{name}} stands for the answer to a question.
func (d *decoder) answered(n *node) string {
	text := d.word(n)
	for _, name := range Placeholders(text) {
		d.declared("questions", name, n)
	}
	return text
}

// credential reads a reference, or the question whose answer is one.
func (d *decoder) credential(n *node) string {
	if Placeholders(n.text) == nil {
		return d.reference(n)
	}
	// Setup would take any text for the answer, and so store a value that was pasted.
	name, whole := Placeholder(n.text)
	if questions := child(d.m.root, "questions"); whole && has(questions, name) && child(child(questions, name), "secret").text != "true" {
		d.fault(n, "is an answer that could be any text; add secret = true to [questions.%s]", name)
	}
	return d.answered(n)
}

// Answered puts the user's answers, or else the defaults, into text. missing is
// a question that has neither.
func (m *Manifest) Answered(text string, answers map[string]string) (filled, missing string) {
	filled = Fill(text, func(name string) string {
		answer := answers[name]
		if i := slices.IndexFunc(m.Questions, func(q Question) bool { return q.Name == name }); i >= 0 {
			answer = cmp.Or(answer, m.Questions[i].Default)
		}
		if answer == "" {
			missing = name
		}
		return answer
	})
	return filled, missing
}
