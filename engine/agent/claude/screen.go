package claude

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/engine/agent"
	"jig/models"
)

// Read implements agent.Agent. Claude Code draws its input line between two
// rules, and replaces that box while it shows a dialog.
func (Agent) Read(screen models.Screen) agent.Reading {
	lines := make([]string, len(screen.Lines))
	for i, line := range screen.Lines {
		lines[i] = ansi.Strip(line)
	}
	top, bottom, found := inputBox(lines)
	if !found {
		if slices.ContainsFunc(lines, offersChoice) {
			return agent.Reading{Activity: models.InDialog}
		}
		return agent.Reading{}
	}
	reading := agent.Reading{
		Activity: models.Waiting,
		Typed:    !strings.HasPrefix(lines[top+1], "❯") || typed(screen.Lines[top+1:bottom]),
	}
	// The hint below the box is cut on narrow screens, so the spinner counts too.
	if slices.ContainsFunc(lines[:top], isSpinner) || strings.Contains(strings.Join(lines[bottom:], " "), "esc to interrupt") {
		reading.Activity = models.Busy
	}
	return reading
}

// inputBox finds the last two rules, if a prompt sign opens the text between
// them and no choice is offered below.
func inputBox(lines []string) (top, bottom int, found bool) {
	var rules []int
	for i, line := range lines {
		if strings.HasPrefix(line, "───") {
			rules = append(rules, i)
		}
	}
	if len(rules) < 2 {
		return 0, 0, false
	}
	top, bottom = rules[len(rules)-2], rules[len(rules)-1]
	prompt := strings.HasPrefix(lines[top+1], "❯") || strings.HasPrefix(lines[top+1], "!")
	return top, bottom, prompt && !slices.ContainsFunc(lines[bottom:], offersChoice)
}

// offersChoice matches a dialog's indented cursor, or its way out. The prompts
// in the conversation have the same sign, but in the first column.
func offersChoice(line string) bool {
	cursor := strings.HasPrefix(line, " ") && strings.HasPrefix(strings.TrimLeft(line, " │"), "❯")
	return cursor || strings.Contains(strings.ToLower(line), "esc to cancel")
}

// isSpinner matches "✻ Thinking… (3s)", and not "✻ Thought for 3s".
func isSpinner(line string) bool {
	words := strings.Fields(line)
	return len(words) > 1 && line[0] != ' ' && strings.ContainsAny(words[0], "·✢✳✶✻✽*") &&
		len([]rune(words[0])) == 1 && strings.Contains(line, "…")
}

// typed reports whether the box holds a person's text. A suggestion is drawn
// faint, but for its first letter, which is under the inverse cursor.
func typed(box []string) bool {
	var plain, underCursor, suggested int
	var faint, inverse bool
	for rest := strings.Join(box, "\n"); rest != ""; {
		piece, width, n, _ := ansi.DecodeSequence(rest, ansi.NormalState, nil)
		rest = rest[max(n, 1):]
		switch {
		case strings.HasPrefix(piece, "\x1b[") && strings.HasSuffix(piece, "m"):
			faint, inverse = restyle(piece[2:len(piece)-1], faint, inverse)
		case width == 0 || strings.TrimSpace(piece) == "":
		case faint:
			suggested++
		case inverse:
			underCursor++
		default:
			plain++
		}
	}
	return plain > 1 || underCursor > 0 && suggested == 0 // the one is the prompt sign
}

func restyle(sgr string, faint, inverse bool) (isFaint, isInverse bool) {
	params := strings.Split(sgr, ";")
	for i := 0; i < len(params); i++ {
		switch params[i] {
		case "", "0":
			faint, inverse = false, false
		case "2", "22":
			faint = params[i] == "2"
		case "7", "27":
			inverse = params[i] == "7"
		case "38", "48", "58": // a colour: 5 and an index, or 2 and three values
			if i += 2; i < len(params) && params[i-1] == "2" {
				i += 2
			}
		}
	}
	return faint, inverse
}
