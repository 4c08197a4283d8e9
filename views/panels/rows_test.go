package panels

import (
	"fmt"
	"strings"
	"testing"

	"jig/models"
)

func TestARowsValuesTravelAsJSONWithTheirTypes(t *testing.T) {
	row := []byte(`{"n":12345678901234567890,"ok":false,"none":null,"tags":["a"],"by":{"name":"\"; $(x) {{n}}"},"a.b":1}`)
	for args, want := range map[string]string{
		`{"pr": "{{n}}", "all": ["{{ ok }}", "{{none}}", "{{tags}}", "{{a.b}}"]}`: `{"pr": 12345678901234567890, "all": [false, null, ["a"], 1]}`,
		`{"{{n}}" : "{{by.name}}"}`: `{"{{n}}" : "\"; $(x) {{n}}"}`,
		`"#{{n}} \"{{by.name}}{{"`:  `"#12345678901234567890 \"\"; $(x) {{n}}{{"`,
		`["{{nope}}"]`:              `the row has no {{nope}}, but n, ok`,
	} {
		if got, err := fill([]byte(args), row); string(got) != want && !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s gave %s, %v", args, got, err)
		}
	}
}

func TestAnyResultMakesRowsOrSaysWhyNot(t *testing.T) {
	for _, c := range []struct{ json, rows, want string }{
		{`{"n":1,"list":[{"b":1,"a":{"x": 2}},{"a":null},7]}`, "", `[b a] [[1 {"x":2}] [ ] [ ]]`},
		{`{"value":["x","\u001b[2J"]}`, "", `[value] [[x] [\x1b[2J]]`},
		{`{"data":{"prs":[{}]}}`, "data.prs", `[] [[]]`},
		{`{"prs":null}`, "prs", `[] []`},
		{`{"error":"no login"}`, "prs", `printed no list "prs", but error`},
	} {
		r, err := rowsOf(models.ToolResult{JSON: []byte(c.json)}, models.PanelView{Rows: c.rows})
		var cells [][]string
		for _, row := range r.all {
			cells = append(cells, row.cells)
		}
		if got := fmt.Sprint(r.columns, cells, err); !strings.Contains(got, c.want) {
			t.Errorf("%s gave %s", c.json, got)
		}
	}
}

func TestAFloodCostsTheScreenABoundedAmount(t *testing.T) {
	r, err := rowsOf(models.ToolResult{JSON: []byte(`{"value":[` + strings.Repeat("1,", 2*maxRows) + "1]}")}, models.PanelView{})
	if err != nil || len(r.all) != maxRows || r.left != maxRows+1 {
		t.Errorf("kept %d rows and left %d: %v", len(r.all), r.left, err)
	}
	if nested := strings.Repeat("[1, ", 5000) + "1" + strings.Repeat("]", 5000); indented([]byte(nested)) != nested {
		t.Error("indented 5,000 levels")
	}
	var b log
	b.add([]models.JobEvent{{Seq: 1, Type: models.JobStdout, Data: strings.Repeat("y\n", 2*maxLines)}})
	for seq := 5; seq < 50; seq++ {
		b.add([]models.JobEvent{{Seq: seq, Type: models.JobStdout, Data: strings.Repeat("x", 8000)}})
	}
	if n := len(b.lines); n != maxLines || len(b.lines[n-1].text) > maxLine+len("…") || !strings.Contains(b.lines[n-2].text, "skipped") {
		t.Errorf("kept %d lines, the last of %d bytes", n, len(b.lines[n-1].text))
	}
}

func TestAToolsColoursAreDroppedFromItsText(t *testing.T) {
	if got := textOf(models.ToolResult{Text: "\x1b[1;31mred\x1b[0m text"}, false); got != "red text" {
		t.Errorf("got %q", got)
	}
}
