package claude

import (
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/models"
)

// Read implements agent.Agent. Claude Code draws its input line between two
// rules, and replaces that box while it shows a dialog.
func (Agent) Read(screen models.Screen) agent.Reading {
	lines := agent.Unstyled(screen)
	top, bottom, found := agent.InputBox(lines, "❯!", offersChoice)
	if !found {
		return agent.WithoutBox(lines, offersChoice)
	}
	reading := agent.Reading{
		Activity: models.Waiting,
		Typed:    !strings.HasPrefix(lines[top+1], "❯") || typed(screen.Lines[top+1:bottom]),
		Planning: strings.Contains(strings.Join(lines[bottom:], " "), "plan mode on"),
	}
	// The hint below the box is cut on narrow screens, so the spinner counts too.
	if slices.ContainsFunc(lines[:top], isSpinner) || strings.Contains(strings.Join(lines[bottom:], " "), "esc to interrupt") {
		reading.Activity = models.Busy
	}
	return reading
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
	ink := agent.InkOf(box)
	return ink.Plain > 1 || ink.Inverse > 0 && ink.Faint == 0 // the one is the prompt sign
}
