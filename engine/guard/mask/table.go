package mask

import "strings"

// table is a header row that names a personal column, as CSV and database clients print it.
type table struct {
	columns   []field
	separator byte
	// records is set for psql's expanded form, which has a name and a value on each line.
	records bool
	// open counts the further lines that a cell in quotes may take.
	open int
}

const (
	maxColumns  = 512
	maxCellRows = 50
)

// row masks the line if it is a table's, and keeps track of where tables start and end.
func (sc *scanner) row(t *table) bool {
	s := sc.s
	switch {
	case t.open > 0:
		if t.open--; strings.Count(s, `"`)%2 == 1 {
			t.open = 0
		}
		sc.add(0, len(s), unparseable)
		return true
	case strings.HasPrefix(s, "-[ RECORD "):
		*t = table{records: true}
		return true
	case isRule(s):
		// Only its rule shows that a word is the header of psql's one column.
		if t.columns == nil && at(sc.label, 0) == ' ' && len(s) == len(sc.label) {
			if f := sc.m.meaning(strings.TrimSpace(sc.label)).inData; f.personal() {
				*t = table{columns: []field{f}, separator: '|'}
			}
		}
		return true
	case t.records && sc.record(t):
		return true
	case t.columns != nil && sc.cells(t):
		return true
	}
	*t = sc.header()
	return false
}

func isRule(s string) bool {
	return len(s) >= 3 && all(s, func(b byte) bool { return oneOf(b, "-+|=: ") }) && strings.Contains(s, "--")
}

func (sc *scanner) record(t *table) bool {
	name, _, ok := strings.Cut(sc.s, "|")
	if !ok {
		return false
	}
	// A value's further lines have no name.
	if strings.TrimSpace(name) != "" || t.columns == nil {
		t.columns = []field{sc.m.meaning(strings.TrimSpace(name)).inData}
	}
	sc.cell(0, len(name), plain, false)
	sc.cell(len(name)+1, len(sc.s), t.columns[0], false)
	return true
}

func (sc *scanner) header() table {
	s := sc.s
	if !all(s, func(b byte) bool { return isDotted(b) || oneOf(b, " \t,;|\"") }) {
		return table{}
	}
	// A sentence has a space after its commas.
	first := strings.IndexAny(s, "|\t,;")
	if first < 0 || oneOf(s[first], ",;") && at(s, first+1) == ' ' || strings.Count(s, s[first:first+1]) > maxColumns {
		return table{}
	}
	t, personal := table{separator: s[first]}, false
	names := strings.Split(s, s[first:first+1])
	for i, name := range names {
		name = strings.Trim(name, ` "`)
		edge := i == 0 && t.separator != '\t' || i == len(names)-1 && t.separator == '|'
		if name == "" && !edge || name != "" && count(name, isLetter) == 0 || strings.Count(name, " ") > 3 {
			return table{}
		}
		f := sc.m.meaning(name).inData
		t.columns, personal = append(t.columns, f), personal || f.personal()
	}
	if !personal {
		return table{}
	}
	return t
}

// cells masks a row by its columns. A row that cannot be laid against them is withheld.
func (sc *scanner) cells(t *table) bool {
	s, quoted := sc.s, false
	var ends []int
	for i := 0; i < len(s) && len(ends) <= len(t.columns); i++ {
		if s[i] == '"' && t.separator != '|' {
			quoted = !quoted
		} else if s[i] == t.separator && !quoted {
			ends = append(ends, i)
		}
	}
	ends = append(ends, len(s))
	switch first := at(s, skip(s, 0, isBlank)); {
	case first == 0, first == '{', len(ends) == 1 && !quoted && (len(t.columns) > 1 || s[0] != ' '):
		return false
	case quoted:
		t.open = maxCellRows
		fallthrough
	case len(ends) > len(t.columns):
		sc.add(0, len(s), unparseable)
		return true
	}
	start := 0
	for i, end := range ends {
		sc.cell(start, end, t.columns[i], t.separator != '|')
		start = end + 1
	}
	return true
}

func (sc *scanner) cell(start, end int, f field, csv bool) {
	start = skip(sc.s[:end], start, isBlank)
	end = max(start, skipBack(sc.s, end, isBlank))
	text := sc.s[start:end]
	quoted := csv && len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"'
	if quoted {
		start, end = start+1, end-1
		text = strings.ReplaceAll(sc.s[start:end], `""`, `"`)
	}
	if masked := sc.m.inner(text, f); masked != text {
		if quoted {
			masked = strings.ReplaceAll(masked, `"`, `""`)
		}
		sc.add(start, end, masked)
	}
}
