package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/pelletier/go-toml/v2"

	"jig/models/action"
)

var updateSchema = flag.Bool("update-schema", false, "rewrite the JSON Schema of the config")

const schemaFile = "../assets/schema/config.json"

// sectionNotes is what an editor shows for each section.
var sectionNotes = map[string]string{
	"rules":           "Decisions for calls; the first that matches holds (jig docs rules)",
	"classify":        "Gives a call its environment and effect by a parameter (jig docs rules)",
	"environments":    "The places that calls act on, by name (jig docs rules)",
	"protected_paths": "Paths that agents cannot read, or cannot change (jig docs rules)",
	"shell":           "What is done with a program that jig does not know (jig docs shell)",
	"sandbox":         "What a worker's commands can reach (jig docs sandbox)",
	"land":            "How work is checked, and put on its base (jig docs checks)",
	"worktree":        "How a worker's worktree is made (jig docs spawning)",
	"spawn":           "The defaults for a new worker (jig docs spawning)",
	"workers":         "When idle agents sleep, and how many may work at once (jig docs sleep)",
	"health":          "When a worker is stalled, and how often it is nudged (jig docs nudges)",
	"approvals":       "How requests are put to you (jig docs approvals)",
	"ui":              "The look of the app (jig docs app)",
	"keys":            "The keys of the app (jig docs keys)",
	"records":         "How long records of calls are kept (jig docs records)",
	"daemon":          "How often the daemon looks after workers (jig docs daemon)",
	"commits":         "The rules for commit messages (jig docs nudges)",
	"github":          "Where GitHub is, and when finished workers are removed (jig docs github)",
	"issues":          "Where issues come from, and which start by themselves (jig docs issues)",
	"notify":          "Where notifications go (jig docs notifications)",
	"checkpoints":     "How much of workers' files is saved for undo (jig docs checkpoints)",
	"rescue":          "The room for what removals have saved (jig docs removing)",
	"quarantine":      "The room for what the sandbox has moved aside (jig docs sandbox)",
	"spill":           "How long the whole text of a capped result is kept (jig docs masking)",
	"memory":          "How tickets are named, kept and recalled (jig docs tickets)",
	"secrets":         "The stores that a reference may name (jig docs secrets)",
	"start_checks":    "Hosts that should answer when the app opens (jig docs doctor)",
	"tools":           "Which of jig's tools stay hidden until searched for (jig docs mcp)",
	"answers":         "Your answers to each plugin's questions (jig docs plugins)",
	"hosts":           "Other machines that run workers, by name (jig docs hosts)",
	"profile":         "The plugin that is active everywhere, or auto or none (jig docs plugins)",
	"profiles":        "Which plugin is active in which repositories (jig docs plugins)",
}

// prober makes the schema by asking the decoder. Given null, it names the type
// and the limits that it wants, and given a stray key, the keys that it knows.
type prober struct {
	t   *testing.T
	dir string
}

// A path's step into a list, and into a table whose keys are the user's own.
const (
	anItem = "[]"
	aName  = "name0"
)

func nest(path []string, value string) string {
	for _, step := range slices.Backward(path) {
		if step == anItem {
			value = "[" + value + "]"
		} else {
			value = "{" + strconv.Quote(step) + ":" + value + "}"
		}
	}
	return value
}

func (p prober) load(text string) []Problem {
	must(p.t, os.WriteFile(filepath.Join(p.dir, UserJSON), []byte(text), 0o600))
	return Load(Sources{UserDir: p.dir}).Problems
}

// says returns the groups of the first message that matches, with a value at path.
func (p prober) says(path []string, value, pattern string) []string {
	for _, problem := range p.load(nest(path, value)) {
		if groups := regexp.MustCompile(pattern).FindStringSubmatch(problem.Message); groups != nil {
			return groups
		}
	}
	return nil
}

func (p prober) describe(path []string, pointer string, fallback reflect.Value) *jsonschema.Schema {
	s, wants := &jsonschema.Schema{}, p.says(path, "null", `^is (?:null|not a \w+); (.*)`)
	if wants == nil {
		p.t.Fatalf("the decoder does not say what %v must be", path)
	}
	want := wants[1]
	// An item of a list is first asked to be text, and only then one of a few words.
	if words := p.says(path, `"qqq"`, `^is "qqq"; (write one of .*)`); words != nil {
		want = words[1]
	}
	switch limits := regexp.MustCompile(`a (whole )?number from (\d+) to (\d+)`).FindStringSubmatch(want); {
	case want == "write a table":
		return p.table(path, pointer, fallback)
	case strings.HasPrefix(want, "write a list"):
		s.Type, s.Items = "array", p.describe(append(slices.Clone(path), anItem), pointer+"/items", reflect.Value{})
		if p.says(path, `"x"`, `^is text`) == nil {
			s.Type, s.Types = "", []string{"array", "string"}
		}
		return s
	case strings.HasPrefix(want, "list the program"):
		return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, MinItems: new(1)}
	case strings.HasPrefix(want, "write one of "):
		must(p.t, json.Unmarshal([]byte("["+strings.TrimPrefix(want, "write one of ")+"]"), &s.Enum))
	case limits != nil:
		s.Type = map[bool]string{true: "number", false: "integer"}[limits[1] == ""]
		must(p.t, json.Unmarshal([]byte(limits[2]), &s.Minimum))
		must(p.t, json.Unmarshal([]byte(limits[3]), &s.Maximum))
	case want == "write true or false":
		s.Type = "boolean"
	case want == "write text in quotes":
		p.text(path, s)
	default:
		p.t.Fatalf("%v must be something that the schema has no word for: %s", path, want)
	}
	if fallback.IsValid() && (!fallback.IsZero() || fallback.Kind() == reflect.Bool) {
		s.Default, _ = json.Marshal(fallback.Interface())
	}
	return s
}

func (p prober) text(path []string, s *jsonschema.Schema) {
	if s.Type = "string"; p.says(path, "1", `^is a whole number`) == nil {
		s.Type, s.Types = "", []string{"string", "integer", "boolean"}
	}
	if p.says(path, `""`, `^is empty`) != nil {
		s.MinLength = new(1)
	}
	if most := p.says(path, strconv.Quote(strings.Repeat("x", 2000)), `at most (\d+) characters`); most != nil {
		must(p.t, json.Unmarshal([]byte(most[1]), &s.MaxLength))
	}
}

func (p prober) table(path []string, pointer string, fallback reflect.Value) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object"}
	known := p.says(path, `{"qqqqqqqqqq":null}`, `use one of (.*) \(the nearest`)
	if known == nil {
		s.AdditionalProperties = p.describe(append(slices.Clone(path), aName), pointer+"/additionalProperties", reflect.Value{})
		return s
	}
	s.Properties, s.AdditionalProperties = map[string]*jsonschema.Schema{}, &jsonschema.Schema{Not: &jsonschema.Schema{}}
	for key := range strings.SplitSeq(known[1], ", ") {
		var field reflect.Value
		if fallback.Kind() == reflect.Struct {
			field = fallback.FieldByNameFunc(func(name string) bool { return name[0] < 'a' && fold(name) == fold(key) })
		}
		at := pointer + "/properties/" + key
		s.Properties[key] = p.describe(append(slices.Clone(path), key), at, field)
		if camel := regexp.MustCompile(`_.`).ReplaceAllStringFunc(key, func(m string) string { return strings.ToUpper(m[1:]) }); camel != key {
			s.Properties[camel] = &jsonschema.Schema{Ref: at}
		}
	}
	for _, problem := range p.load(nest(path, "{}")) {
		if key := problem.Key[strings.LastIndexByte(problem.Key, '.')+1:]; problem.Message == "is missing; add it" && s.Properties[key] != nil {
			s.Required = append(s.Required, key)
		}
	}
	return s
}

func generateSchema(t *testing.T) []byte {
	s := prober{t, t.TempDir()}.table(nil, "#", reflect.ValueOf(defaults()))
	s.Schema, s.Title = "http://json-schema.org/draft-07/schema#", "jig's config.toml, jig.json, jig.toml and jig.local.toml"
	for name, section := range s.Properties {
		if section.Description = sectionNotes[name]; section.Description == "" && section.Ref == "" {
			t.Errorf("add the section %s to sectionNotes", name)
		}
	}
	// What no single value shows.
	s.Properties["$schema"] = &jsonschema.Schema{Type: "string"}
	s.Properties["start_checks"].MaxItems, s.Properties["profiles"].MaxItems = new(maxStartChecks), new(maxProfiles)
	for _, globs := range s.Properties["profiles"].Items.Properties["when"].Properties {
		globs.MaxItems = new(maxProfiles)
	}
	for id := range action.Count {
		a := id.Action()
		keys := s.Properties["keys"].Properties[a.Group].Properties[a.Name]
		keys.Description, keys.MaxItems = a.Meaning, new(maxBindings)
		keys.Default, _ = json.Marshal(strings.Fields(a.Default))
	}
	recall := s.Properties["memory"].Properties["recall"].Properties
	recall["max_notes"].Maximum = recall["max"].Maximum
	s.Properties["classify"].Items.OneOf = []*jsonschema.Schema{{Required: []string{"value"}}, {Required: []string{"pattern"}}}
	s.Properties["hosts"].AdditionalProperties.OneOf = []*jsonschema.Schema{{Required: []string{"ssh"}}, {Required: []string{"command"}}}
	prober{t: t}.annotate(nil, s)

	text, err := json.MarshalIndent(s, "", "  ")
	must(t, err)
	return append(text, '\n')
}

func TestSchemaIsWhatTheDecoderAccepts(t *testing.T) {
	generated := generateSchema(t)
	if *updateSchema {
		must(t, os.WriteFile(schemaFile, generated, 0o644))
	}
	if committed, _ := os.ReadFile(schemaFile); !bytes.Equal(committed, generated) {
		t.Error("the decoder's keys, limits or defaults have changed; run `go generate ./assets/schema`")
	}
}

func schemaErrors(t *testing.T) func(document []byte) error {
	text, err := os.ReadFile(schemaFile)
	must(t, err)
	var s jsonschema.Schema
	must(t, json.Unmarshal(text, &s))
	resolved, err := s.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	must(t, err)
	return func(document []byte) error {
		var value any
		must(t, json.Unmarshal(document, &value))
		return resolved.Validate(value)
	}
}

func TestSchemaAndDecoderAgree(t *testing.T) {
	validate, p := schemaErrors(t), prober{t, t.TempDir()}
	checks := func(n int) string {
		return `{"startChecks":[` + strings.Repeat(`{"name":"a","tcp":"a:1"},`, n-1) + `{"name":"a","tcp":"a:1"}]}`
	}
	for document, good := range map[string]bool{
		`{"$schema":"schema.json"}`:                                                 true,
		`{"records":{"retention_days":3650},"spill":{"retentionDays":1}}`:           true,
		`{"records":{"retentionDays":3651}}`:                                        false,
		`{"records":{"retention_days":"90"}}`:                                       false,
		`{"record":{}}`:                                                             false,
		`{"ui":{"theme":"blue"}}`:                                                   false,
		`{"protectedPaths":{"secret":["~/x"]}}`:                                     true,
		`{"rules":[{"tool":"bash"}]}`:                                               false,
		`{"notify":{"exec":"say hi","events":["request"]}}`:                         true,
		`{"secrets":{"backends":["vault"]}}`:                                        false,
		`{"notify":{"exec":["say"]}}`:                                               true,
		`{"memory":{"recall":{"max":10,"maxNotes":10,"minScore":0.5}}}`:             true,
		`{"health":{"nudge":{"badCommits":{"cooldownSeconds":0}}}}`:                 true,
		`{"secrets":{"commands":{"vault":[]}}}`:                                     false,
		`{"answers":{"acme":{"token":"pass:acme"}}}`:                                true,
		`{"sandbox":{"network":{"localhost":[65536]}}}`:                             false,
		`{"start_checks":[{"name":"` + strings.Repeat("n", 41) + `","tcp":"a:1"}]}`: false,
		`{"hosts":{"big":{"ssh":"dev@big","copy":true},"pod":{"command":["k"]}}}`:   true,
		`{"hosts":{"big":{"ssh":"dev@big","command":["k"]}}}`:                       false,
		checks(16): true,
		checks(17): false,

		`{"classify":[{"tool":"t","param":"p","value":5432,"environment":"local","effect":"read"}]}`: true,
		`{"classify":[{"tool":"t","param":"p","environment":"local","effect":"read"}]}`:              false,
	} {
		if err, problems := validate([]byte(document)), p.load(document); (err == nil) != good || (problems == nil) != good {
			t.Errorf("%s: want valid: %t; the schema says %v, and the decoder %v", document, good, err, problems)
		}
	}
}

func TestSchemaAcceptsTheManualsExamples(t *testing.T) {
	validate, checked := schemaErrors(t), 0
	pages, _ := filepath.Glob("../assets/docs/*.md")
	for _, page := range pages {
		text, err := os.ReadFile(page)
		must(t, err)
		for i, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(text, -1) {
			if Load(Sources{UserDir: lay(t, files{UserTOML: string(block[1])}).UserDir}).Problems != nil {
				continue // a manifest, a command table, or one that needs a plugin
			}
			var value map[string]any
			must(t, toml.Unmarshal(block[1], &value))
			document, _ := json.Marshal(value)
			if checked++; validate(document) != nil {
				t.Error(fmt.Errorf("example %d of %s: %w", i+1, page, validate(document)))
			}
		}
	}
	if checked < 5 {
		t.Errorf("found only %d examples", checked)
	}
}
