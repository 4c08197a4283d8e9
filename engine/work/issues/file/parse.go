package file

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

type status int

const (
	// other is a status that is missing, unknown or given in two ways.
	other status = iota
	planned
	finished
)

// document is what one file says.
type document struct {
	title, body     string
	status          status
	priority        int
	labels, depends []string
}

type field int

const (
	noField field = iota
	titleField
	statusField
	priorityField
	labelsField
	dependsField
)

func parse(text string) document {
	front, raw := frontMatter(strings.Split(strings.TrimLeft(text, "\n"), "\n"))
	lines := prose(raw)
	values := fields(front)
	var d document
	if titles := values[titleField]; len(titles) > 0 {
		d.title = strings.Trim(titles[0], `"'`)
	}
	// Below a title in the front matter, a lesser heading only names a section.
	if at, height := firstHeading(lines); height > 0 && (d.title == "" || lines[at].level < 2) {
		d.title = lines[at].text
		raw, lines = slices.Delete(raw, at, at+height), slices.Delete(lines, at, at+height)
	}
	d.body = strings.TrimRight(strings.TrimLeft(strings.Join(raw, "\n"), "\n"), " \t\n")
	for name, more := range fields(lines) {
		values[name] = append(values[name], more...)
	}
	d.status = statusOf(values[statusField])
	if given := values[priorityField]; len(given) > 0 {
		d.priority = priorityOf(given[0])
	}
	d.labels, d.depends = items(values[labelsField]), items(values[dependsField])
	return d
}

// firstHeading returns where the first heading is and how many lines it takes.
func firstHeading(lines []line) (at, height int) {
	for i, l := range lines {
		if l.level > 0 {
			return i, 1
		}
		if name, _ := fieldOf(l.text); l.text == "" || name != noField || i+1 == len(lines) {
			continue
		}
		// Further down, dashes under a line are more often meant as a rule.
		if under := lines[i+1].text; len(under) > 1 && (strings.Trim(under, "=") == "" || i == 0 && strings.Trim(under, "-") == "") {
			return i, 2
		}
	}
	return 0, 0
}

// fields collects the values of each field, with those that go on below it:
// as a list, after a comma at the end of the line, or under "Depends on" as a heading.
func fields(lines []line) map[field][]string {
	values := map[field][]string{}
	var open field
	var wrapped, section bool
	for _, l := range lines {
		if l.text == "" {
			wrapped = false
			continue
		}
		if l.level > 0 {
			section = nameOf(l.text) == dependsField
		}
		parts := split(l.text)
		first, _ := fieldOf(parts[0])
		if first == noField && section && l.level == 0 {
			values[dependsField] = append(values[dependsField], l.text)
			continue
		}
		if first == noField && open != noField && continues(l, wrapped) {
			values[open] = append(values[open], l.text)
			wrapped = strings.HasSuffix(l.text, ",")
			continue
		}
		for _, part := range parts {
			open = add(values, part)
		}
		wrapped = open != noField
	}
	return values
}

// add records the field in text, and returns it if its value may go on below.
func add(values map[field][]string, text string) field {
	name, value := fieldOf(text)
	if name == noField || value == "" {
		return name
	}
	values[name] = append(values[name], value)
	if strings.HasSuffix(value, ",") {
		return name
	}
	return noField
}

func continues(l line, wrapped bool) bool {
	foreign := strings.Contains(l.text, ":**") || strings.Contains(l.text, "**:") || !l.bullet && strings.Contains(l.text, ":")
	return l.level == 0 && !foreign && (l.bullet || wrapped)
}

// split parts a line that holds several fields with bold names.
func split(text string) []string {
	var parts []string
	start := 0
	for i := 1; i < len(text); i++ {
		if text[i-1] != ' ' || !strings.HasPrefix(text[i:], "**") {
			continue
		}
		if name, _ := fieldOf(text[i:]); name != noField {
			parts, start = append(parts, strings.TrimRight(text[start:i], " |·•,;-–—")), i
		}
	}
	// In a sentence, a bold name is only being mentioned.
	if len(parts) > 0 && !strings.Contains(parts[0], ":") {
		return []string{text}
	}
	return append(parts, text[start:])
}

// fieldOf reads "Name: value", wherever the emphasis is put.
func fieldOf(text string) (field, string) {
	const longestName = 32
	colon := strings.IndexAny(text[:min(len(text), longestName)], ":：")
	// A colon inside backticks belongs to an example.
	if colon < 0 || strings.Count(text[:colon], "`")%2 == 1 {
		return noField, ""
	}
	value := strings.TrimLeft(text[colon:], ":：*_ ")
	for _, lineBreak := range []string{`\`, "<br>", "<br/>", "<br />"} {
		value = strings.TrimSuffix(value, lineBreak)
	}
	return nameOf(text[:colon]), strings.TrimSpace(value)
}

func nameOf(text string) field {
	switch letters(text) {
	case "title":
		return titleField
	case "status":
		return statusField
	case "priority":
		return priorityField
	case "labels", "label", "tags":
		return labelsField
	case "dependson", "depends", "blockedby":
		return dependsField
	}
	return noField
}

// letters returns the letters and digits of text, in lower case.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// statusOf gives a status only where all the values agree.
func statusOf(values []string) status {
	var result status
	for i, value := range values {
		var this status
		switch word := letters(value); {
		case strings.ContainsAny(value, "~?"): // struck out, or in doubt
		case word == "planned":
			this = planned
		case oneOf(word, "done", "complete", "completed", "closed", "fixed", "resolved", "merged",
			"canceled", "cancelled", "duplicate", "wontfix"):
			this = finished
		}
		if i > 0 && this != result {
			return other
		}
		result = this
	}
	return result
}

// priorityOf leaves out "P1" and its kin, which some count from 0 and some from 1.
func priorityOf(value string) int {
	for word := range strings.FieldsSeq(value) {
		switch letters(word) {
		case "":
			continue
		case "1", "urgent", "critical":
			return 1
		case "2", "high":
			return 2
		case "3", "medium", "normal":
			return 3
		case "4", "low":
			return 4
		}
		break
	}
	return 0
}

// items splits lists of names. A link stands for its target.
func items(values []string) []string {
	var list []string
	seen := map[string]bool{}
	for item := range strings.FieldsFuncSeq(unlink(strings.Join(values, ",")), func(r rune) bool { return r == ',' || r == ';' }) {
		item = strings.TrimSuffix(strings.Trim(item, " *`'\"“”‘’[]"), ".")
		if !oneOf(letters(item), "none", "na", "null") && strings.Trim(item, "-–—~") != "" && !seen[fold(item)] {
			list, seen[fold(item)] = append(list, item), true
		}
	}
	return list
}

func unlink(text string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "](")
		target, after, closed := strings.Cut(rest, ")")
		start := strings.LastIndexByte(before, '[')
		if !closed || start < 0 {
			return out.String() + text
		}
		target, _, _ = strings.Cut(strings.Trim(target, "<>"), "#")
		if plain, err := url.PathUnescape(target); err == nil {
			target = plain
		}
		if target == "" {
			target = before[start:]
		}
		out.WriteString(before[:start] + "," + target + ",")
		text = after
	}
}

func oneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }
