package config

import (
	"strconv"
	"strings"
	"unicode"
)

// Problem is one thing wrong in a file. Line and Key are zero where the whole
// file is at fault, and Message ends with the fix.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Key     string `json:"key,omitempty"`
	Message string `json:"message"`
}

// String is always one printable line, whatever the file held.
func (p Problem) String() string {
	text := Origin{p.File, p.Line}.String() + ": "
	if p.Key != "" {
		text += p.Key + ": "
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, text+p.Message)
}

// Origin is where something was written.
type Origin struct {
	File string
	Line int
}

func (o Origin) String() string {
	if o.Line == 0 {
		return o.File
	}
	return o.File + ":" + strconv.Itoa(o.Line)
}

// same compares keys, so that retentionDays is retention_days.
func same(written, key string) bool {
	if written == key {
		return true
	}
	// Most keys differ in their first letter, and need no folding.
	return written != "" && key != "" && written[0]|0x20 == key[0]|0x20 && fold(written) == fold(key)
}

func fold(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

// nearest returns the valid word most like written, and whether it is so like
// it that written is probably a slip.
func nearest(written string, valid []string) (word string, slip bool) {
	written = fold(shorten(written))
	best := -1
	for _, candidate := range valid {
		key := fold(candidate)
		d := Distance(written, key)
		if len(written) >= 3 && (strings.HasPrefix(key, written) || strings.HasPrefix(written, key) && len(key) >= 3) {
			d = min(d, 1)
		}
		if best < 0 || d < best {
			word, best = candidate, d
		}
	}
	return word, best <= max(1, (len(word)+1)/3)
}

// Distance counts the edits from a to b. Swapping two neighbours is one.
func Distance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			default:
				rows[i][j] = 1 + min(rows[i-1][j-1], rows[i-1][j], rows[i][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					rows[i][j] = min(rows[i][j], 1+rows[i-2][j-2])
				}
			}
		}
	}
	return rows[len(a)][len(b)]
}

// shorten keeps a message short when it quotes the file.
func shorten(text string) string {
	const most = 60
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}
