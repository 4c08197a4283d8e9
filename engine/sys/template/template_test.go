package template

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"jig/assets"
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

func TestValuesAreNeitherEscapedNorRead(t *testing.T) {
	const task = `<a href="x">&'{{name}}`
	const source = `{{task}} &amp; {{~task}} {{{task}}} {{& task}} \{{task}} {{#each ci_failures}}{{this}}{{/each}}`
	v := sample{Task: task, Failures: []check{{Name: "<a>", URL: "?a&b"}}}
	if got, err := fill(source, v); got != strings.ReplaceAll("T &amp;T T T {{task}} <a> at ?a&b", "T", task) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEveryBuiltInTemplateIsValid(t *testing.T) {
	files, _ := fs.Glob(assets.Templates, "templates/*")
	for _, file := range files {
		if text, broken := Render(t.TempDir(), path.Base(file), values(), nil); text == "" || broken != nil {
			t.Errorf("%s gives %q, %v", file, text, broken)
		}
	}
}

func TestABrokenTemplateSaysWhy(t *testing.T) {
	for source, want := range map[string]string{
		"a\n{{task":           "line 2",
		"{{#if a}}b{{/each}}": "if doesn't match each",
		"{{#if a b}}{{/if}}":  "wrong number of arguments",
		"{{> header}}":        "Partial not found",
		strings.Repeat("{{#each @root.ci_failures}}", 40) + strings.Repeat("{{/each}}", 40):              "repeat too often",
		strings.Repeat("{{#if off}}{{else each @root.ci_failures}}", 40) + strings.Repeat("{{/if}}", 40): "repeat too often",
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
