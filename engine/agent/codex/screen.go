package codex

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/engine/agent"
	"jig/models"
)

// Read implements agent.Agent. Codex draws its input line between two rules,
// and replaces that box while it shows a dialog.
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
		Typed:    strings.HasPrefix(lines[top+1], "!") || solid(screen.Lines[top+1:bottom]) > 1, // the one is the prompt sign
	}
	// The status line is hidden while a reply streams in, and the spinner can be configured away.
	hint := strings.Contains(strings.Join(lines[bottom:], " "), "· esc to interrupt")
	if hint || slices.ContainsFunc(lines[:top], isStatus) || strings.ContainsAny(screen.Title, "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏") {
		reading.Activity = models.Busy
	}
	return reading
}

// inputBox finds the last two rules, if a prompt sign opens the text between
// them and no choice is offered.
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
	prompt := strings.HasPrefix(lines[top+1], "›") || strings.HasPrefix(lines[top+1], "»") || strings.HasPrefix(lines[top+1], "!")
	return top, bottom, prompt && !slices.ContainsFunc(lines[bottom:], offersChoice)
}

// offersChoice matches a dialog's numbered cursor, or the keys in its last line.
func offersChoice(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	if choice, ok := strings.CutPrefix(line, "› "); ok {
		rest := strings.TrimLeft(choice, "0123456789")
		return rest != choice && strings.HasPrefix(rest, ". ")
	}
	keys := strings.HasPrefix(line, "enter") || strings.HasPrefix(line, "press enter")
	return keys && strings.Contains(line, "esc")
}

// isStatus matches "• Working (3s • esc to interrupt)", and the heading of the
// messages that wait while MCP servers start.
func isStatus(line string) bool {
	if strings.HasPrefix(line, "• Queued follow-up inputs") {
		return true
	}
	return line != "" && line[0] != ' ' && !strings.HasPrefix(line, "›") && strings.Contains(line, "s • ") && strings.Contains(line, " to interrupt)")
}

// solid counts the characters that are not drawn faint, as a placeholder is.
func solid(box []string) (count int) {
	faint := false
	for rest := strings.Join(box, "\n"); rest != ""; {
		piece, width, n, _ := ansi.DecodeSequence(rest, ansi.NormalState, nil)
		rest = rest[max(n, 1):]
		if strings.HasPrefix(piece, "\x1b[") && strings.HasSuffix(piece, "m") {
			faint = faintAfter(piece[2:len(piece)-1], faint)
		} else if width > 0 && !faint && strings.TrimSpace(piece) != "" {
			count++
		}
	}
	return count
}

func faintAfter(sgr string, faint bool) bool {
	params := strings.Split(sgr, ";")
	for i := 0; i < len(params); i++ {
		switch params[i] {
		case "", "0", "2", "22":
			faint = params[i] == "2"
		case "38", "48", "58": // a colour: 5 and an index, or 2 and three values
			if i += 2; i < len(params) && params[i-1] == "2" {
				i += 2
			}
		}
	}
	return faint
}
