package gemini

import (
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/models"
)

// statusRows is how far above the input line its rule and spinner can be.
const statusRows = 9

// Read implements agent.Agent. Gemini draws a spinner, a rule and the input
// line, in that order, and puts a dialog in a box. Earlier prompts look like
// the input line, but have no rule. The window's title lags, and is not read.
func (Agent) Read(screen models.Screen) agent.Reading {
	lines := agent.Unstyled(screen)
	input := lastIndex(lines, isPrompt)
	if lastIndex(lines, isBoxed) > input {
		return agent.Reading{Activity: models.InDialog}
	}
	if input < 0 {
		return agent.Reading{}
	}
	said := lastIndex(lines[:input], isConversation)
	status := lines[max(input-statusRows, said+1):input]
	text := strings.TrimLeft(lines[input], " ")
	// In shell mode, and in vim's normal mode, typing is not a message.
	empty := text[0] != '!' && (strings.HasPrefix(text[1:], "   Type your") || strings.HasPrefix(text[1:], "   Press 'Esc'"))
	switch {
	case slices.ContainsFunc(boxEnding(lines[:said+1]), takesKeys): // a setting keeps the input line in view
		return agent.Reading{Activity: models.InDialog}
	case !empty && !slices.ContainsFunc(status, isRule):
		return agent.Reading{}
	case slices.ContainsFunc(status, isSpinner):
		reading := agent.Reading{Activity: models.Busy, Typed: !empty}
		if slices.ContainsFunc(status, isRetry) {
			reading.Error = "it was refused, and Gemini CLI is trying again"
		}
		return reading
	default:
		return agent.Reading{Activity: models.Waiting, Typed: !empty, Planning: slices.ContainsFunc(status, isPlanMode)}
	}
}

func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

// isPrompt matches the sign of each mode. A prompt's further lines and the
// model's replies are indented more.
func isPrompt(line string) bool {
	sign, _, _ := strings.Cut(strings.TrimPrefix(line, " "), " ")
	return sign == ">" || sign == "*" || sign == "!" || sign == "(r:)"
}

func isBoxed(line string) bool {
	line = strings.TrimPrefix(line, " ")
	return strings.HasPrefix(line, "│") || strings.HasPrefix(line, "╰")
}

func isConversation(line string) bool {
	return isBoxed(line) || isPrompt(line) || strings.HasPrefix(line, "✦")
}

func isRule(line string) bool { return strings.HasPrefix(line, "───") }

func isPlanMode(line string) bool { return strings.HasPrefix(strings.TrimSpace(line)+" ", "plan ") }

func isRetry(line string) bool { return isSpinner(line) && strings.Contains(line, "(Attempt ") }

func isSpinner(line string) bool {
	first := []rune(strings.TrimLeft(line, " ") + " ")[0]
	return '⠁' <= first && first <= '⣿' || strings.Contains(line, "(esc to cancel")
}

// boxEnding returns the box that the lines end with, if any.
func boxEnding(lines []string) []string {
	return lines[lastIndex(lines, func(line string) bool { return !isBoxed(line) })+1:]
}

// takesKeys matches the cursor of a list of choices, and a running command
// that has been given the keyboard.
func takesKeys(line string) bool {
	rest, chosen := strings.CutPrefix(strings.TrimLeft(line, "│ "), "● ")
	number, _, numbered := strings.Cut(strings.TrimLeft(rest, " "), ". ")
	return chosen && numbered && strings.Trim(number, "0123456789") == "" || strings.Contains(line, "to unfocus")
}
