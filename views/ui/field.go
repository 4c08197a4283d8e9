package ui

import (
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
)

// Field is a place to type. Its cursor does not blink, which would cost a
// redraw twice a second.
type Field struct {
	area textarea.Model
	// Hint is shown while the field is empty.
	Hint string
}

// NewField returns a focused field. Enter is left to the owner, also in one
// that takes several lines.
func NewField(hint string, severalLines bool) *Field {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.MaxHeight, area.MaxWidth = "", false, 0, 0
	area.KeyMap.InsertNewline.SetKeys("alt+enter", "shift+enter")
	area.KeyMap.InsertNewline.SetEnabled(severalLines)
	area.KeyMap.Paste.SetEnabled(false) // it would start a clipboard program
	faint := textarea.StyleState{Placeholder: lipgloss.NewStyle().Faint(true)}
	area.SetStyles(textarea.Styles{Focused: faint, Blurred: faint})
	area.Focus()
	return &Field{area: area, Hint: hint}
}

// Value returns the text without the space around it.
func (f *Field) Value() string { return strings.TrimSpace(f.area.Value()) }

// Set replaces the text.
func (f *Field) Set(text string) { f.area.SetValue(text) }

// Focus gives the field the cursor, or takes it away.
func (f *Field) Focus(on bool) {
	if f.area.Blur(); on {
		f.area.Focus()
	}
}

// Resize sets the room that the field has, its margin included.
func (f *Field) Resize(width, height int) {
	f.area.SetWidth(max(width-2, 2))
	f.area.SetHeight(max(height, 1))
}

// Update takes a key or a paste.
func (f *Field) Update(msg tea.Msg) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		breaks := "\n"
		if !f.area.KeyMap.InsertNewline.Enabled() {
			breaks = " "
		}
		msg = tea.PasteMsg{Content: strings.NewReplacer("\r\n", breaks, "\r", breaks, "\n", breaks).Replace(paste.Content)}
	}
	f.area, _ = f.area.Update(msg)
}

// View returns the field's lines, behind a margin that shows the focus.
func (f *Field) View(t *Theme) []string {
	margin := t.Frame.Paint("│ ")
	if f.area.Focused() {
		margin = t.Accent.Paint("┃ ")
	}
	area := f.area
	area.Placeholder = Cut(Clean(f.Hint), area.Width())
	lines := strings.Split(area.View(), "\n")
	for i, line := range lines {
		lines[i] = margin + CleanScreen(line)
	}
	return lines
}
