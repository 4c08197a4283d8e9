package file

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

const sample = "# Café\n\n**Status:** Planned\n**Priority:** High\n**Labels:** api, good first\n**Depends-On:** a, b/c\n"

func utf16LE(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestWaysOfTypingAnIssueMeanTheSame(t *testing.T) {
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	want := document{title: "Café", status: planned, priority: 2, labels: []string{"api", "good first"}, depends: []string{"a", "b/c"}}
	for name, text := range map[string]string{
		"as documented":   sample,
		"BOM and CRLF":    "\ufeff" + change("\n", "\r\n"),
		"UTF-16":          utf16LE(sample),
		"colour codes":    change("# Café", "\x1b[1;32m# Café\x1b[0m", "Planned", "\x1b[33mPlanned\x1b[m"),
		"plain section":   change("**Depends-On:** a, b/c", "\n## Depends on\n\na\n\nb/c\n\n## Steps\nnot one"),
		"colon outside":   change(":**", "**:"),
		"no emphasis":     change("**", ""),
		"all bold":        change(":**", ":", "Planned", "Planned**"),
		"bullets":         change("\n**", "\n- **"),
		"quoted":          change("\n**", "\n> **"),
		"case":            change("Status", "STATUS", "Planned", "planned", "Depends-On", "depends on", "High", "HIGH"),
		"decorated":       change("Planned", "📋 `Planned`. <!-- or Done -->", "High", "2 (soon)", "api", "`api`", "# Café", "#Café ##"),
		"no-break spaces": change("** ", "**\u00a0"),
		"line breaks":     change("High", `High\`, "first", "first<br>", "Planned", "Planned  "),
		"one line":        change("Planned\n", "Planned | ", "High\n", "High · ", "first\n", "first "),
		"underlined":      change("# Café", "Café\n===="),
		"wrapped":         change("a, b/c", "a,\n  b/c"),
		"list below":      change(" a, b/c", "\n\n- [x] a\n- b/c\n\nSome text.\n\n- not one"),
		"section":         change("**Depends-On:** a, b/c", "\n## Depends on\n\n1. a\n2. b/c\n\n## Steps\n- not one"),
		"links":           change("a, b/c", "[One, first](a) [two](b/c#top)"),
		"rule on top":     "---\n" + sample + "\n---\n",
		"front matter": "---\ntitle: \"Café\"\nstatus: 'planned' # for now\npriority: 2\nlabels: [api, \"good first\"]\n" +
			"depends_on:\n  - a\n  - b/c\nother:\n  status: done\n---\n## Details\n",
		"examples below": sample + "````md\n```\n**Status:** Done\n```\n````\n~~~\nLabels: x\n~~~\n\n    Status: Done\n\n" +
			"<!--\n**Depends-On:** z\n-->\nSet **Status:** Done at the end.\n",
	} {
		decoded, err := decode([]byte(text))
		got := parse(decoded)
		if got.body = ""; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestADoubtfulStatusIsNeitherPlannedNorFinished(t *testing.T) {
	for _, text := range []string{
		"", "# Title", "**Status:**", "**Status:** Ready", "**Status:** Not planned", "**Status:** Planned?",
		"**Status:** Planned | In Progress | Done", "**Status:** ~~Planned~~", "**Status:** Planned (on hold)",
		"**Status:** Planned\n**Status:** Done", "---\nstatus: planned\n---\n**Status:** On hold",
		"```\n**Status:** Planned", "- ```\n  Status: Planned\n  ```", "> ```\n> Status: Planned\n> ```",
		"```\n> ```\nStatus: Planned\n```", "# T\n\n    Status: Planned", "<!-- Status: Planned -->",
		"`Status: Planned`", "# Status: Planned",
	} {
		if got := parse(text).status; got != other {
			t.Errorf("%q has status %d", text, got)
		}
	}
}

func TestPlaceholdersAreNoDependencies(t *testing.T) {
	for _, value := range []string{"", "None", "_none_", "n/a", "-", "—", "[]", "\n**Owner:** Ann", "\n\nSome text"} {
		if got := parse("**Depends-On:** " + value).depends; got != nil {
			t.Errorf("%q gave %q", value, got)
		}
	}
}

func TestAnyTextParses(t *testing.T) {
	pieces := []string{
		"\n", " ", "    ", "#", "---", "===", "```", "`", "<!--", "-->", "- ", "> ", "**", "Status", "Depends-On",
		":", "：", ",", "[", "](", ")", "é", "\xff",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		if parse(text).status != other {
			t.Fatal("a status came from nowhere")
		}
	})
}
