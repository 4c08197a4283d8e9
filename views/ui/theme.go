package ui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"jig/models"
)

// Ink styles one line. It is a lipgloss style worked out once, because a long
// diff has tens of thousands of lines to colour.
type Ink struct{ on string }

func ink(style lipgloss.Style) Ink {
	on, _, _ := strings.Cut(style.Render("x"), "x")
	return Ink{on}
}

// Paint styles text, including what lies between its styled parts.
func (i Ink) Paint(text string) string {
	if i.on == "" || text == "" {
		return text
	}
	return i.on + strings.ReplaceAll(text, ansi.ResetStyle, ansi.ResetStyle+i.on) + ansi.ResetStyle
}

// Theme is the app's colours. None of them is ever the only sign of something.
type Theme struct {
	Plain, Bold, Dim, Frame, Accent, Title, Good, Warn, Bad, Info Ink
	// Selected is the cursor's row; Badge and Alert are labels on a solid ground.
	Selected, Badge, Alert Ink
}

type palette struct{ dim, frame, accent, good, warn, bad, info, selected string }

// NewTheme returns the theme for a "dark" or "light" terminal, with a grey for the
// selection since a tint turns garish in 256 colours. For any other terminal it
// uses the terminal's own sixteen colours, which suit its background.
func NewTheme(background string) Theme {
	p := palette{accent: "5", good: "2", warn: "3", bad: "1", info: "6"}
	switch background {
	case "dark":
		p = palette{"#8b93a7", "#4a5065", "#b69cff", "#7fd88f", "#f5c363", "#ff7b86", "#6cc7e8", "#303030"}
	case "light":
		p = palette{"#626a7c", "#b4bac8", "#6b3fd4", "#1a7f37", "#9a5b00", "#c4262e", "#0969a8", "#e4e4e4"}
	}
	plain := lipgloss.NewStyle()
	fg := func(colour string) lipgloss.Style {
		if colour == "" {
			return plain.Faint(true)
		}
		return plain.Foreground(lipgloss.Color(colour))
	}
	t := Theme{
		Bold: ink(plain.Bold(true)), Dim: ink(fg(p.dim)), Frame: ink(fg(p.frame)),
		Accent: ink(fg(p.accent)), Title: ink(fg(p.accent).Bold(true)),
		Good: ink(fg(p.good)), Warn: ink(fg(p.warn)), Bad: ink(fg(p.bad)), Info: ink(fg(p.info)),
		Badge: ink(fg(p.accent).Bold(true).Reverse(true)), Alert: ink(fg(p.warn).Bold(true).Reverse(true)),
	}
	if t.Selected = t.Bold; p.selected != "" {
		t.Selected = ink(plain.Background(lipgloss.Color(p.selected)))
	}
	return t
}

// State returns the sign and colour of a worker's state.
func (t *Theme) State(state models.State) (sign string, colour Ink) {
	switch state {
	case models.Asking:
		return "◆", t.Warn
	case models.Stalled:
		return "▲", t.Bad
	case models.Failed:
		return "✗", t.Bad
	case models.Running:
		return "●", t.Good
	case models.Draft:
		return "◐", t.Good
	case models.InReview:
		return "◉", t.Accent
	case models.Merged:
		return "✓", t.Accent
	case models.Closed:
		return "×", t.Dim
	case models.Idle:
		return "○", t.Info
	case models.Queued:
		return "…", t.Dim
	case models.Starting:
		return "◌", t.Dim
	default:
		return "■", t.Dim
	}
}
