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
type Instructions struct{ General, Ticket string }

// Question is something that each user answers in their own config. Services,
// tunnels and secrets name the answer as {{Name}}.
type Question struct {
	Name, Ask, Default string
	// Secret is set if the answer is a reference.
	Secret bool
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
	message := err.Error()
	if absent(err) {
		message = "does not exist; `jig docs plugins` shows how to write one"
	}
	return &Manifest{File: file, Problems: []Problem{{File: file, Message: message}}, root: &node{}}
}

// ParseManifest is ReadManifest for the Text of an earlier one.
func ParseManifest(file string, text []byte) *Manifest {
	m, scratch := &Manifest{File: file, Text: text}, defaults()
	d := decoder{cfg: &scratch, file: file, layer: &m.Layer, policy: true}
	doc := parse(file, text)
	if doc.err != nil {
		d.breakAt(doc.err.line, "", doc.err.message)
	}
	d.manifest(m, doc.root)
	if m.defaults != nil {
		d.defaults(m.defaults, nil)
	}
	m.Problems = scratch.Problems
	return m
}

// manifestDecoder reads the sections that only a plugin has.
type manifestDecoder struct {
	*decoder
	m *Manifest
}

func (d *decoder) manifest(m *Manifest, root *node) {
	m.root = root
	md := manifestDecoder{d, m}
	d.fields(root, manifestKeys, func(key string, n *node) {
		switch key {
		case "name":
			if m.Name = d.word(n); m.Name != "" && CheckPluginName(m.Name) != nil {
				d.fault(n, "%v", CheckPluginName(m.Name))
			}
		case "description":
			m.Description = d.shortLine(n, d.text(n), 200)
		case "mask":
			d.table(n, []string{"fields"}, func(_ string, list *node) { m.MaskFields = d.list(list) })
		case "secrets":
			m.Secrets, _ = d.secretsTable(n, "backends", "commands")
			for i := range m.Secrets.Commands {
				m.Secrets.Commands[i].Dir = filepath.Dir(m.File)
			}
		case "instructions":
			md.instructions(n)
		case "defaults":
			m.defaults = n
		case "questions":
			m.Questions = named(md, n, md.question)
		case "tools":
			m.Tools = named(md, n, md.tool)
		case "gates":
			m.Gates = named(md, n, md.gate)
		case "watches":
			m.Watches = named(md, n, md.watch)
		case "services":
			m.Services = named(md, n, md.service)
		case "tunnels":
			m.Tunnels = named(md, n, md.tunnel)
		case "sign_ins":
			m.SignIns = named(md, n, md.helper)
		case "transports":
			m.Transports = named(md, n, md.helper)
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

// named reads a section that is a table of tables.
func named[T any](d manifestDecoder, section *node, read func(*node) T) (all []T) {
	if !d.is(section, aTable) {
		return nil
	}
	var seen []string
	for n := range section.children() {
		d.prefix = section.key
		switch {
		// Some agents write a dash as an underscore, and allow a tool 64 characters in all.
		case !plainName(n.key, "_") || len(n.key) > 48 || n.key != strings.ToLower(n.key) || strings.Contains(n.key, "__"):
			d.fault(n, "is not a name; use at most 48 small letters, digits and single underscores")
		case slices.Contains(seen, n.key):
			d.fault(n, "is set twice; keep one")
		}
		seen, all = append(seen, n.key), append(all, read(n))
	}
	d.prefix = ""
	return all
}

// needs reports the keys that a named table lacks.
func (d *decoder) needs(table *node, keys ...string) {
	if d.packed || table.shape != aTable {
		return
	}
	outer := d.prefix
	d.prefix = d.keyOf(table)
	d.require(table, keys...)
	d.prefix = outer
}

// declared checks that a name is one of those in another section.
func (d manifestDecoder) declared(section, name string, at *node) string {
	var names []string
	for n := range child(d.m.root, section).children() {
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

// child returns a table's value for a key, or an empty table.
func child(table *node, key string) *node {
	for n := range table.children() {
		if same(n.key, key) {
			return n
		}
	}
	return &node{}
}

func (d manifestDecoder) instructions(n *node) {
	d.table(n, []string{"general", "ticket"}, func(key string, value *node) {
		text := strings.TrimSpace(d.text(value))
		switch {
		case len(text) > maxInstructions:
			d.fault(value, "has %d bytes; keep it to %d, and let a tool give the rest", len(text), maxInstructions)
		case key == "general":
			d.m.Instructions.General = text
		default:
			d.m.Instructions.Ticket = text
		}
	})
}

func (d manifestDecoder) question(n *node) Question {
	q := Question{Name: n.key, Secret: child(n, "secret").text == "true"}
	d.table(n, []string{"ask", "default", "secret"}, func(key string, value *node) {
		switch {
		case key == "ask":
			q.Ask = d.shortLine(value, d.word(value), 200)
		case key == "secret":
			d.flag(value)
		case q.Secret:
			q.Default = d.reference(value)
		default:
			q.Default = d.word(value)
		}
	})
	d.needs(n, "ask")
	return q
}

// answered reads text in which {{name}} stands for the answer to a question.
func (d manifestDecoder) answered(n *node) string {
	text := d.word(n)
	for _, name := range Placeholders(text) {
		d.declared("questions", name, n)
	}
	return text
}

// credential reads a reference, or the question whose answer is one.
func (d manifestDecoder) credential(n *node) string {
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
