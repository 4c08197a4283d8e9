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

	code codeInks
}

// codeInks are the colours of a diff.
type codeInks struct {
	syntax         [tokenKinds]Ink
	added, removed changeInks
}

// changeInks are those of a changed line, and of the words in it that changed.
type changeInks struct {
	line, word Ink
	// solid is set if line colours the text and not its ground, so that syntax colours would hide it.
	solid bool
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
	t.code = newCodeInks(&t, background)
	return t
}

// DropTints is for a terminal with sixteen colours or none, in which a tint would hide the code on it.
func (t *Theme) DropTints() { t.code = newCodeInks(t, "") }

func newCodeInks(t *Theme, background string) codeInks {
	plain := lipgloss.NewStyle()
	tint := func(line, word string) changeInks {
		return changeInks{line: ink(plain.Background(lipgloss.Color(line))), word: ink(plain.Background(lipgloss.Color(word)))}
	}
	// Green and red are kept for the change itself.
	c := codeInks{syntax: [tokenKinds]Ink{keyword: t.Accent, literal: t.Warn, callable: t.Info, remark: t.Dim, spelled: t.Alert}}
	switch background {
	case "dark": // in 256 colours these lines turn grey, and their words green and red
		c.added, c.removed = tint("#1a2c20", "#1a5a26"), tint("#3a1a1f", "#70242c")
	case "light":
		c.added, c.removed = tint("#dcfbe3", "#a6ecb7"), tint("#ffe4e2", "#ffb9b8")
	default:
		reverse := ink(plain.Reverse(true))
		c.added, c.removed = changeInks{t.Good, reverse, true}, changeInks{t.Bad, reverse, true}
	}
	return c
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
