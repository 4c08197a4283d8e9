package pi

import (
	"strings"

	"jig/engine/agent"
	"jig/models"
)

// dialogMark is in the footer while an extension waits for an answer.
const dialogMark = "jig: a dialog is open"

// Read implements agent.Agent. Pi draws its input line between two rules, with
// a spinner in the upper one, and puts a dialog in the same place.
func (Agent) Read(screen models.Screen) agent.Reading {
	lines := agent.Unstyled(screen)
	top, bottom, found := agent.LastBox(lines, "──")
	if !found {
		return agent.WithoutBox(lines, offersWayOut) // a dialog may be taller than the screen
	}
	box, footer := lines[top+1:bottom], strings.Join(lines[bottom+1:], "\n")
	scrolled := strings.Contains(lines[top], "↑") // only the input line does that
	switch {
	case strings.Contains(footer, dialogMark), !scrolled && isDialog(box):
		return agent.Reading{Activity: models.InDialog}
	case len(box) == 0:
		return agent.Reading{}
	}
	reading := agent.Reading{Activity: models.Waiting, Typed: len(box) > 1 || box[0] != ""}
	if strings.ContainsFunc(lines[top], isSpinner) {
		reading.Activity = models.Busy
	}
	return reading
}

// isDialog goes by the first of several lines: a margin, a search field or a
// list. A dialog that it misses reads as typed text, which holds a message back too.
func isDialog(box []string) bool {
	if len(box) < 2 {
		return false
	}
	first := strings.Fields(box[0])
	return len(first) == 0 || first[0] == ">" || first[0] == "→" || first[0] == "›" || first[0] == "•"
}

func offersWayOut(line string) bool { return strings.Contains(strings.ToLower(line), "escape/ctrl+c") }

func isSpinner(r rune) bool { return r > '\u2800' && r <= '\u28ff' } // braille
