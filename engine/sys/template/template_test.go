package template

import (
	"flag"
	"io/fs"
	"strings"
	"testing"

	"github.com/aymerick/raymond"
	"pgregory.net/rapid"

	"jig/assets"
	"jig/engine/sys/testkit"
)

type check struct {
	Name string
	URL  string `handlebars:"url"`
	Line int
}

func (c check) String() string { return c.Name + " at " + c.URL }

type sample struct {
	Task     string
	Count    int     `handlebars:"nudge_count"`
	Zero     int     `handlebars:"zero"`
	Final    bool    `handlebars:"is_final_nudge"`
	Off      bool    `handlebars:"off"`
	Failures []check `handlebars:"ci_failures"`
	None     []check `handlebars:"comments"`
}

func values() sample {
	return sample{Task: "mend it", Count: 2, Final: true, Failures: []check{{"lint", "u1", 0}, {"test", "", 7}}}
}

func asRaymond(t rapid.TB, source string, same func(string) string) {
	t.Helper()
	want, err := raymond.Render(source, values())
	if err != nil {
		t.Fatalf("raymond refuses %q: %v", source, err)
	}
	if got, err := fill(source, values()); err != nil || same(got) != same(want) {
		t.Errorf("%q\n got %q, %v\nwant %q", source, got, err, want)
	}
}

func TestEachFeatureGivesWhatRaymondGives(t *testing.T) {
	sources := []string{
		`{{task}} {{{task}}} {{& task}} {{ Task }} {{"task"}} {{[task]}} {{this.task}} {{./task}} {{nothing}} {{task 1 x=2}}`,
		`a \{{task}} \\{{task}} \{{{task}}} }} { {`,
		"a {{! one }} {{!-- }} --}} b\n  {{! alone }}\nc {{~!-- x --~}} d",
		"a \n {{~task~}} \n b {{~{task}~}} c {{~#if off~}} d {{~else~}} e {{~/if~}} f",
		`{{#if zero}}a{{^}}b{{/if}}{{#if zero includeZero=true}}c{{/if}}{{^if off}}d{{else}}e{{/if}}{{^comments}}f{{/comments}}`,
		"{{#if off}}\na\n{{else if zero}}\nb\n{{else unless off}}\nc\n{{else}}\nd\n{{/if}}\ne",
		`{{#each ci_failures as |c i|}}{{i}}{{c.name}}{{@index}}{{@first}}{{@last}}{{@key}}{{../task}}{{@root.task}}{{this}}{{.}}{{/each}}`,
		`{{#each ci_failures}}{{#each this}}{{@../index}}{{@key}}={{this}} {{/each}}{{/each}}`,
		`{{ci_failures}} {{ci_failures.[1].line}} {{lookup ci_failures 0}} {{#with ci_failures}}{{name}}{{/with}} {{ci_failures.length}}`,
		`{{#equal nudge_count 2}}a{{/equal}}{{#equal task "}} \" ("}}b{{/equal}}{{#if (equal task 'mend it')}}c{{/if}}{{#if (equal 1 2)}}d{{else}}e{{/if}}`,
		`{{#task}}{{.}}{{/task}}{{#is_final_nudge}}{{task}}{{/is_final_nudge}}{{#ci_failures}}{{@index}}{{url}}{{/ci_failures}}`,
		`{{{{if task}}}} {{task}} {{{{/if}}}}{{#if off}}{{> missing}}{{/if}}`,
	}
	files, _ := fs.Glob(assets.Templates, "templates/*")
	for _, file := range files {
		source, err := assets.Templates.ReadFile(file)
		testkit.Must(t, err)
		sources = append(sources, string(source))
	}
	for _, source := range sources {
		asRaymond(t, source, strings.TrimSpace)
	}
}

// program draws a template.
func program(t *rapid.T, depth int) string {
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	path := func() string {
		return one("task", "name", "url", "line", "zero", "off", "nudge_count", "ci_failures", "comments", "missing", "../task", "../name",
			"this.name", "@index", "@last", "@root.task", "ci_failures.[0]", "x", "x.name", "i")
	}
	block := func(inside string) string {
		return one("", "  ") + "{{" + one("", "", "~") + inside + one("", "", "~") + "}}" + one("", "\n")
	}
	var out string
	for range rapid.IntRange(1, 3).Draw(t, "length") {
		if depth == 0 || rapid.Bool().Draw(t, "plain") {
			out += one("a ", "- ", "\nb") + "{{" + path() + "}}" + one("\n", ".\n\n")
			continue
		}
		helper := one("if", "unless", "each", "with")
		open := "#" + helper + " " + path()
		if helper == "each" {
			open += one("", " as |x i|")
		}
		out += block(open) + program(t, depth-1)
		if rapid.Bool().Draw(t, "else") {
			out += block("else") + program(t, depth-1)
		}
		out += block("/" + helper)
	}
	return out
}

// Where tags follow one another, raymond keeps space that Handlebars drops.
func TestDrawnTemplatesGiveWhatRaymondGivesButForSpace(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		testkit.Must(t, flag.Set(name, value))
	}
	rapid.Check(t, func(t *rapid.T) {
		asRaymond(t, program(t, 3), func(text string) string { return strings.Join(strings.Fields(text), "") })
	})
}

func TestATagAloneOnItsLineLeavesNoLine(t *testing.T) {
	if got, err := fill("a\n{{#if task}}\n  {{#if task}} \n  b\n\n  {{/if}}\n{{/if}}\n  {{! c }}\nd", values()); got != "a\n  b\n\nd" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestValuesAreNeitherEscapedNorRead(t *testing.T) {
	const task = `<a href="x">&'{{name}}`
	if got, err := fill("{{task}}", map[string]string{"task": task, "name": "api"}); got != task {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestABrokenTemplateSaysWhere(t *testing.T) {
	for source, want := range map[string]string{
		"a\n{{task":                 "line 2: {{ is never closed",
		"\n\n{{#if a}}b":            "line 3: {{/if}} is missing",
		"{{#if a}}b{{/each}}":       "{{/if}} is missing",
		"{{else}}":                  "no section is open",
		"{{}}":                      "a name is missing",
		"{{#if (equal a b}}{{/if}}": "( is never closed",
		"{{#if a b}}{{/if}}":        "if takes 1",
		"{{> header}}":              "no partials",
		strings.Repeat("{{#each @root.ci_failures}}", 40) + strings.Repeat("{{/each}}", 40): "repeat too often",
	} {
		if _, err := fill(source, values()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", source, err, want)
		}
	}
}

func FuzzFill(f *testing.F) {
	f.Add("{{#each ci_failures as |x i|}}{{~lookup (x) 'a\\''}}{{../[a].b}}{{else if @root}}{{!-- --}}{{/each}}{{{{a}}}}{{{{/a}}}}")
	f.Fuzz(func(t *testing.T, source string) {
		if got, err := fill(source, values()); !strings.Contains(source, "{{") && (err != nil || got != strings.TrimSpace(source)) {
			t.Errorf("plain text became %q, %v", got, err)
		}
	})
}
