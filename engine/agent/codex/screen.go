package codex

import (
	"regexp"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/models"
)

// Read implements agent.Agent. Codex draws its input line between two rules,
// and replaces that box while it shows a dialog.
func (Agent) Read(screen models.Screen) agent.Reading {
	lines := agent.Unstyled(screen)
	top, bottom, found := agent.InputBox(lines, "›»!", offersChoice)
	if !found {
		return agent.WithoutBox(lines, offersChoice)
	}
	ink := agent.InkOf(screen.Lines[top+1 : bottom]) // a placeholder is faint
	reading := agent.Reading{
		Activity: models.Waiting,
		Typed:    strings.HasPrefix(lines[top+1], "!") || ink.Plain+ink.Inverse > 1, // the one is the prompt sign
	}
	// The status line is hidden while a reply streams in, and the spinner can be configured away.
	hint := strings.Contains(strings.Join(lines[bottom:], " "), "· esc to interrupt")
	if hint || slices.ContainsFunc(lines[:top], isStatus) || strings.ContainsAny(screen.Title, "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏") {
		reading.Activity = models.Busy
	} else {
		reading.Error = lastError(lines[:top])
	}
	reading.Blank = blankSession(screen.Title, lines[:top])
	return reading
}

// blankSession returns the start of the session's id, from the title, if no more
// than the banner stands above the input line. Neither sign is enough alone:
// ctrl+l leaves the same screen, and a subagent's view has another id.
func blankSession(title string, above []string) string {
	banner := slices.IndexFunc(above, func(line string) bool { return strings.Contains(line, ">_ OpenAI Codex") })
	if banner < 0 || slices.ContainsFunc(above[banner:], func(line string) bool { return strings.HasPrefix(line, "›") || strings.HasPrefix(line, "•") }) {
		return ""
	}
	return regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}`).FindString(title)
}

// lastError returns the conversation's last entry if that is an error, of which
// no hook tells. It starts with a square in the first column, and runs on unindented.
func lastError(lines []string) string {
	lines = strings.Split(strings.TrimSpace(strings.Join(lines, "\n")), "\n")
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "■ ") && !strings.Contains(line, "interrupted") {
			return agent.APIError(strings.TrimPrefix(strings.Join(lines[i:], " "), "■ "))
		}
		if line == "" || strings.IndexAny(line, " ›•■") == 0 {
			break
		}
	}
	return ""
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
