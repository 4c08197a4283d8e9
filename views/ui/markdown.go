package ui

import (
	"strings"
)

// Markdown cleans and draws a page. It goes line by line, keeping the author's
// line breaks, and hides no text: comments and the targets of links are shown.
// A full parser would add to the start of every hook.
func (t *Theme) Markdown(text string, width int) []string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	var lines []string
	fence := ""
	for i, line := range strings.Split(CleanLines(strings.Trim(text, "\n")), "\n") {
		bare := strings.TrimSpace(line)
		switch {
		case fence != "" && strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "":
			fence = ""
		case fence != "":
			lines = append(lines, margin(t.Frame.Paint("│ "), t.Code(t.Info, line, width-2))...)
		case i == 0 && bare == "---" && strings.Contains(text, "\n---"): // front matter
			fence = bare
		case strings.HasPrefix(bare, "~~~"), strings.HasPrefix(bare, "```") && !strings.Contains(strings.TrimLeft(bare, "`"), "`"):
			fence = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))]
		case bare != "":
			lines = append(lines, t.block(line, width)...)
		case len(lines) > 0 && lines[len(lines)-1] != "":
			lines = append(lines, "")
		}
	}
	return lines
}

// block draws a line that is neither empty nor code.
func (t *Theme) block(line string, width int) []string {
	bare := strings.TrimSpace(line)
	marker, rest, _ := strings.Cut(bare, " ")
	indent := spaces(min(len(line)-len(strings.TrimLeft(line, " ")), width/3))
	hang := func(sign string, colour Ink, text string) []string {
		return Hang(indent+sign, t.inline(colour, text).wrap(width-Width(indent+sign)))
	}
	switch {
	case len(bare) >= 3 && (strings.Trim(bare, "-") == "" || strings.Trim(bare, "*") == "" || strings.Trim(bare, "=") == ""):
		return []string{t.Frame.Paint(strings.Repeat("─", max(width, 1)))}
	case strings.Trim(marker, "#") == "" && len(marker) <= 2 && rest != "":
		return hang("", t.Title, rest)
	case strings.Trim(marker, "#") == "" && len(marker) <= 6 && rest != "":
		return hang("", t.Bold, rest)
	case strings.HasPrefix(bare, "<!--"):
		return Prose(t.Dim, bare, width)
	case strings.HasPrefix(bare, "|"):
		return t.Code(t.Plain, bare, width)
	case strings.HasPrefix(bare, ">"):
		return margin(t.Frame.Paint("▎ "), t.inline(t.Dim, strings.TrimSpace(bare[1:])).wrap(width-2))
	case marker == "-" || marker == "*" || marker == "+":
		switch box := strings.ToLower(rest[:min(len(rest), 4)]); box {
		case "[ ] ":
			return hang(t.Warn.Paint("☐ "), t.Plain, rest[4:])
		case "[x] ":
			return hang(t.Good.Paint("✓ "), t.Dim, rest[4:])
		}
		return hang(t.Accent.Paint("• "), t.Plain, rest)
	case numbered(marker):
		return hang(t.Accent.Paint(marker+" "), t.Plain, rest)
	}
	return hang("", t.Plain, bare)
}

func numbered(marker string) bool {
	sign := strings.TrimLeft(marker, "0123456789")
	return (sign == "." || sign == ")") && len(marker) > 1 && len(marker) <= 4
}

func margin(sign string, lines []string) []string {
	for i := range lines {
		lines[i] = sign + lines[i]
	}
	return lines
}

// inline styles `code` and **bold**. A single * or _ is left alone, since notes
// are full of globs and names.
func (t *Theme) inline(colour Ink, text string) (r runs) {
	for {
		at := strings.IndexAny(text, "`*")
		if at < 0 {
			return append(r, run{colour, text})
		}
		sign, style := "`", t.Info
		if text[at] == '*' {
			sign, style = "**", t.Bold
		}
		after, opens := strings.CutPrefix(text[at:], sign)
		inside, rest, closed := "", "", false
		if opens {
			inside, rest, closed = strings.Cut(after, sign)
		}
		if glob := sign == "**" && strings.Trim(inside, " /") != inside; !closed || inside == "" || glob {
			r, text = append(r, run{colour, text[:at+1]}), text[at+1:]
			continue
		}
		r, text = append(r, run{colour, text[:at]}, run{style, inside}), rest
	}
}
