package page

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// cardVersion is the newest format. A card that names none has the first.
const cardVersion = 1

// Facts is a card's front matter, which jig fills in.
type Facts struct {
	Ticket   string
	ClosedAt time.Time
	// Keys are those of other tickets, and Errors are normalised error lines.
	Repositories, Keys, Identifiers, Errors []string
}

type list struct {
	name  string
	items *[]string
}

func (f *Facts) lists() []list {
	return []list{{"repositories", &f.Repositories}, {"keys", &f.Keys}, {"identifiers", &f.Identifiers}, {"errors", &f.Errors}}
}

func (f Facts) frontMatter() []byte {
	var file bytes.Buffer
	fmt.Fprintf(&file, "---\nversion: %d\nticket: %s\nclosedAt: %s\n", cardVersion, scalar(f.Ticket), f.ClosedAt.UTC().Format(time.RFC3339))
	for _, l := range f.lists() {
		file.WriteString(l.name + ":")
		if len(*l.items) == 0 {
			file.WriteString(" []")
		}
		for _, item := range *l.items {
			file.WriteString("\n  - " + scalar(item))
		}
		file.WriteByte('\n')
	}
	return append(file.Bytes(), "---\n"...)
}

// scalar writes text on one line, so that it can never end the front matter.
func scalar(text string) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if plain, err := yaml.Marshal(text); err == nil && string(plain) == text+"\n" && !strings.Contains(text, "\n") {
		return text
	}
	return strconv.Quote(text) // YAML has all of Go's escapes
}

// splitFront divides what precedes the sections into front matter and other
// text. Front matter that lost a delimiter is told by the shape of its lines.
func splitFront(head string) (front, stray string) {
	all := lines(head)
	delimiter := func(l line) bool {
		text := strings.TrimRight(l.text, " \t")
		return text == "---" || text == "..."
	}
	if len(all) > 0 && delimiter(all[0]) {
		if end := slices.IndexFunc(all[1:], delimiter) + 1; end > 0 {
			return head[:all[end].Start], strings.TrimSpace(head[all[end].End:])
		}
	}
	end := 0
	for _, l := range all {
		name, _, isField := strings.Cut(l.text, ":")
		isField = isField && !strings.Contains(name, " ") && name != "" && 'a' <= name[0] && name[0] <= 'z'
		if !isField && l.text != "" && !strings.ContainsAny(l.text[:1], " \t-") {
			break
		}
		end = l.End
	}
	return head[:end], strings.TrimSpace(head[end:])
}

func readFacts(key, front string) (f Facts, faults []string) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(front), &document); err != nil {
		return f, []string{fmt.Sprintf("the front matter is not YAML (%s): mend that line", strings.TrimPrefix(err.Error(), "yaml: "))}
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return f, []string{fmt.Sprintf("the front matter is missing: start the file with the lines `---`, `ticket: %s`, `closedAt: YYYY-MM-DD` and `---`", key)}
	}
	pairs := document.Content[0].Content
	if v := field(pairs, "version").Value; v != "" && v != strconv.Itoa(cardVersion) {
		return f, []string{fmt.Sprintf("the card has format version %.20s, and this jig reads %d: upgrade jig", v, cardVersion)}
	}
	f.Ticket = key
	if named := field(pairs, "ticket").Value; !strings.EqualFold(strings.TrimSpace(named), key) {
		faults = append(faults, fmt.Sprintf("`ticket` is %.80q: set it to the folder's name, %s", named, key))
	}
	closed := field(pairs, "closedAt").Value
	if f.ClosedAt = readTime(closed); f.ClosedAt.IsZero() {
		faults = append(faults, fmt.Sprintf("`closedAt` is %.40q: write it as 2026-03-31 or 2026-03-31T14:00:00Z", closed))
	}
	for _, l := range f.lists() {
		var ok bool
		if *l.items, ok = readList(field(pairs, l.name)); !ok {
			faults = append(faults, fmt.Sprintf("`%s` is not a list of text: write one quoted item on each `- ` line", l.name))
		}
	}
	return f, faults
}

// field returns the value called name, or an empty one. As in jig's config,
// closedAt and closed_at are the same.
func field(pairs []*yaml.Node, name string) *yaml.Node {
	for i := 0; i+1 < len(pairs); i += 2 {
		if strings.EqualFold(strings.ReplaceAll(pairs[i].Value, "_", ""), name) {
			return pairs[i+1]
		}
	}
	return &yaml.Node{Kind: yaml.ScalarNode}
}

func readTime(text string) time.Time {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", " Z07:00", " Z0700", " UTC", ""} {
			if t, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return t.UTC()
			}
		}
	}
	return time.Time{}
}

// readList also takes a lone value for a list of one.
func readList(node *yaml.Node) (items []string, ok bool) {
	nodes := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		nodes = node.Content
	}
	for _, n := range nodes {
		switch {
		case n.Kind == yaml.ScalarNode:
			if n.Value != "" && n.Tag != "!!null" {
				items = append(items, n.Value)
			}
		case n != node && n.Kind == yaml.MappingNode && len(n.Content) == 2 && n.Content[1].Kind == yaml.ScalarNode:
			// To YAML, an unquoted "- TypeError: x is null" is a mapping.
			items = append(items, strings.TrimSpace(n.Content[0].Value+": "+n.Content[1].Value))
		default:
			return nil, false
		}
	}
	return items, true
}
