package ticket

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"jig/config/textfile"
	"jig/engine/memory/recall/terms"
)

// deepest is the last level of a workflow that is shown.
const deepest = 8

// workflow returns workflow.json as a Markdown outline. The file is another
// program's, so it may have any shape, and jig never writes it.
func (d dir) workflow() (string, error) {
	data, err := d.head(workflowFile, longestShown+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case len(data) > longestShown:
		return "", d.fail(workflowFile, fmt.Errorf("it is over %d KB, which is too long to show", longestShown>>10))
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", d.malformed(workflowFile, "it "+err.Error())
	}
	data = []byte(text)
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return "~~~\n" + string(data), d.malformed(workflowFile, explain(data, err))
	}
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	root := readNode(tokens)
	if root.children == nil {
		return root.value, nil
	}
	var out strings.Builder
	outline(&out, root.children, 0)
	return out.String(), nil
}

// InLastStage reports whether workflow.json lists "stages", and either names the
// last as its "stage" or gives that one a "status" that has begun.
func (t Ticket) InLastStage() bool {
	var file struct {
		Stage  string
		Stages []json.RawMessage
	}
	err := t.in(func(d dir) error {
		data, err := d.head(workflowFile, longestShown)
		text, _ := textfile.Decode(data)
		_ = json.Unmarshal([]byte(text), &file) // whatever has another shape is left empty
		return err
	})
	if err != nil || len(file.Stages) == 0 {
		return false
	}
	var last struct{ Name, Status string }
	if raw := file.Stages[len(file.Stages)-1]; json.Unmarshal(raw, &last.Name) != nil {
		_ = json.Unmarshal(raw, &last)
	}
	return file.Stage != "" && file.Stage == last.Name || last.Status == "active" || last.Status == "done"
}

// node is a JSON value with its fields in the file's order.
type node struct {
	name, value string
	children    []node
}

// readNode reads from JSON that is known to be valid.
func readNode(tokens *json.Decoder) (n node) {
	token, _ := tokens.Token()
	open, nested := token.(json.Delim)
	if !nested && token != nil {
		return node{value: terms.OneLine(fmt.Sprint(token))}
	}
	for nested && tokens.More() {
		name := json.Token("")
		if open == '{' {
			name, _ = tokens.Token()
		}
		child := readNode(tokens)
		child.name = terms.OneLine(fmt.Sprint(name))
		n.children = append(n.children, child)
	}
	if nested {
		_, _ = tokens.Token()
	}
	if n.children == nil {
		n.value = "none"
	}
	return n
}

// outline gives each field a line, and an item of a list, such as a stage, one
// line for all its plain fields.
func outline(out *strings.Builder, nodes []node, depth int) {
	for _, n := range nodes {
		line, below := n.value, n.children
		if n.name != "" {
			line = "**" + n.name + "** " + line
		} else if below != nil {
			line, below = summary(below)
		}
		if depth == deepest && below != nil {
			line, below = line+"…", nil
		}
		fmt.Fprintf(out, "%s- %s\n", strings.Repeat("  ", depth), line)
		outline(out, below, depth+1)
	}
}

func summary(fields []node) (line string, nested []node) {
	var plain []string
	for _, f := range fields {
		switch {
		case f.children != nil:
			nested = append(nested, f)
		case f.name == "":
			plain = append(plain, f.value)
		default:
			plain = append(plain, f.name+": "+f.value)
		}
	}
	return strings.Join(plain, " · "), nested
}
