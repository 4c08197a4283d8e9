// Package panel reads panels, and keeps those that are open and their jobs.
// Reading runs nothing: package program starts only what a person has approved.
package panel

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jig/engine/extend/program"
	"jig/models"
)

// ManifestName is the file that makes a folder a panel.
const ManifestName = "panel.json"

const (
	maxTools = 64
	maxViews = 16
	// appKeys mean the same on every screen, so no panel may take one.
	appKeys = "123456789q?/"
)

// Manifest is a panel.json that has no mistakes.
type Manifest struct {
	Title string
	Tools []program.Definition
	// Descriptions are by tool.
	Descriptions map[string]string
	Views        []models.PanelView
}

// Load reads a folder's manifest. Each line of an error names the file, the
// line, the key and the fix.
func Load(folder string) (Manifest, error) {
	d := &document{file: filepath.Join(folder, ManifestName)}
	m := Manifest{Descriptions: map[string]string{}}
	if root, ok := d.read(); ok {
		top := d.fields(root, `{"title": "Mine", "tools": {}}`, "title", "description", "tools", "views")
		m.Title = cmp.Or(strings.TrimSpace(d.text(top["title"])), filepath.Base(folder))
		if utf8.RuneCountInString(m.Title) > 200 {
			d.fail(top["title"], "is over 200 characters; shorten it")
		}
		for _, v := range d.atMost(maxTools, d.parts(top["tools"], '{', `{"list": {"command": ["./list"]}}`)) {
			m.addTool(d, v)
		}
		for _, v := range d.atMost(maxViews, d.parts(top["views"], '[', `[{"kind": "table", "tool": "list"}]`)) {
			m.addView(d, v)
		}
	}
	if d.problems != nil {
		return Manifest{}, errors.Join(d.problems...)
	}
	return m, nil
}

func (d *document) atMost(n int, parts []value) []value {
	if len(parts) > n {
		d.fail(parts[n], "is past the limit of %d; split the panel in two", n)
	}
	return parts[:min(n, len(parts))]
}

func (m *Manifest) addTool(d *document, v value) {
	const command = `["./tools/list", "--all"], a word for each argument: no shell reads it`
	before := len(d.problems)
	f := d.fields(v, `{"command": ["./tools/list"]}`, "command", "timeout", "description")
	t := program.Definition{Name: v.key, Command: d.texts(f["command"], command), Timeout: d.seconds(f["timeout"], 0.1)}
	switch {
	case t.Name == "" || len(t.Name) > 64 || strings.ContainsFunc(t.Name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
		d.fail(v, "is not a name for a tool; use one word of at most 64 characters")
	case len(d.problems) > before:
	case len(t.Command) == 0 || t.Command[0] == "":
		d.fail(f["command"], "names no program; write it like %s", command)
	case strings.Contains(strings.Join(t.Command, ""), "\x00"):
		d.fail(f["command"], `holds \u0000, which no program can be given; remove it`)
	}
	m.Tools, m.Descriptions[t.Name] = append(m.Tools, t), d.text(f["description"])
}

func (m *Manifest) addView(d *document, v value) {
	f := d.fields(v, `{"kind": "table", "tool": "list"}`, "kind", "title", "tool", "args", "rows", "columns", "text", "refresh", "keys")
	if v.text[0] != '{' {
		return
	}
	view := models.PanelView{
		Kind: models.ViewKind(d.text(f["kind"])), Title: d.text(f["title"]), Args: f["args"].text, Text: d.text(f["text"]),
		Rows: d.text(f["rows"]), Columns: d.texts(f["columns"], `["number", "title"]`), Refresh: d.seconds(f["refresh"], 1),
	}
	var foreign []string
	switch view.Kind {
	case models.TableView:
		foreign = []string{"text"}
	case models.LogView:
		foreign = []string{"text", "rows", "columns", "refresh"}
	case models.TextView:
		if foreign = []string{"rows", "columns"}; view.Text != "" {
			foreign = append(foreign, "tool", "args", "refresh")
		}
	default:
		d.fail(f["kind"], `is %s; write "table", "text" or "log"`, written(f["kind"]))
	}
	for _, key := range foreign {
		if f[key].text != nil {
			d.fail(f[key], "does nothing in this %s view; remove it", view.Kind)
		}
	}
	if view.Text == "" {
		view.Tool = m.toolNamed(d, f["tool"])
	}
	for _, item := range d.parts(f["keys"], '[', `[{"key": "p", "label": "prepare", "run": "prepare"}]`) {
		view.Keys = append(view.Keys, m.key(d, item, view.Keys))
	}
	m.Views = append(m.Views, view)
}

func (m *Manifest) key(d *document, v value, earlier []models.PanelKey) models.PanelKey {
	f := d.fields(v, `{"key": "p", "label": "prepare", "run": "prepare"}`, "key", "label", "run", "args", "job")
	if v.text[0] != '{' {
		return models.PanelKey{}
	}
	k := models.PanelKey{Key: d.text(f["key"]), Run: m.toolNamed(d, f["run"]), Args: f["args"].text, Job: d.flag(f["job"])}
	k.Label = cmp.Or(d.text(f["label"]), k.Run)
	switch r, size := utf8.DecodeRuneInString(k.Key); {
	case k.Key != "enter" && (size == 0 || size < len(k.Key) || r == ' ' || !unicode.IsPrint(r)):
		d.fail(f["key"], `is %s; write one character, or "enter"`, written(f["key"]))
	case strings.ContainsRune(appKeys, r):
		d.fail(f["key"], "%q is one of jig's own keys (%s); choose another", k.Key, appKeys)
	case slices.ContainsFunc(earlier, func(other models.PanelKey) bool { return other.Key == k.Key }):
		d.fail(f["key"], "%q is taken in this view; choose another", k.Key)
	}
	return k
}

func (m *Manifest) toolNames() (names []string) {
	for _, t := range m.Tools {
		names = append(names, t.Name)
	}
	return names
}

func (m *Manifest) toolNamed(d *document, v value) string {
	name, names := d.text(v), m.toolNames()
	switch {
	case names == nil:
		d.fail(v, `is %s, and the panel has no tools; declare one under "tools"`, written(v))
	case !slices.Contains(names, name):
		d.fail(v, "is %s; name one of the tools: %s", written(v), strings.Join(names, ", "))
	}
	return name
}

func written(v value) string {
	if v.text == nil {
		return "missing"
	}
	return strings.ToValidUTF8(string(v.text[:min(len(v.text), 60)]), "")
}
