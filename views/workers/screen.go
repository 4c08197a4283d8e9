package workers

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// screenContent shows the end of a worker's screen, which is where agents work.
func (p *Pane) screenContent(w models.Worker, screen models.Screen, err error) content {
	return func(t *ui.Theme, size ui.Size) []string {
		switch {
		case err == nil:
			rows := screenRows(screen.Lines, size.Width)
			return rows[max(0, len(rows)-size.Height):]
		case !w.Stale.IsZero():
			return ui.Prose(t.Dim, err.Error(), size.Width)
		case w.AgentState == models.Starting:
			return t.Empty(size, "Setting up…", "The agent starts when its worktree is ready.")
		case w.AgentState == models.Queued:
			return t.Empty(size, "It waits for "+ui.Clean(w.After)+".", "It starts by itself once that work has merged.")
		case w.AgentState == models.Failed && w.After != "":
			return t.Empty(size, "It never started.", p.Hint("Press %s to try it now, or %s to remove it.", action.ResumeWorker, action.RemoveWorker))
		case w.AgentState == models.Failed:
			return t.Empty(size, "It never started.", p.Hint("Press %s to remove it, then %s to try again.", action.RemoveWorker, action.NewWorker))
		case w.AgentState == models.Exited:
			return t.Empty(size, "Its terminal is closed, and its work is kept.", p.Hint("Press %s to resume it, or %s to remove it.", action.ResumeWorker, action.RemoveWorker))
		default:
			return ui.Prose(t.Bad, "Its screen cannot be read: "+err.Error(), size.Width)
		}
	}
}

// screenRows fits a screen of any width: empty runs shrink to one row, rules are
// cut, and text is wrapped.
func screenRows(lines []string, width int) []string {
	var kept []string
	gap := false
	for _, line := range lines {
		line = ui.CleanScreen(line)
		text := strings.TrimRight(ansi.Strip(line), " ")
		if text == "" && (gap || len(kept) == 0) {
			continue
		}
		cells := ui.Width(text)
		if gap = text == ""; strings.Trim(text, " ─━═╌-") == "" {
			cells = min(cells, width)
		}
		kept = append(kept, ansi.Truncate(line, cells, ""))
	}
	if gap {
		kept = kept[:len(kept)-1]
	}
	// The writer closes and reopens a colour that runs on from row to row.
	var out strings.Builder
	rows := lipgloss.NewWrapWriter(&out)
	_, _ = rows.Write([]byte(ansi.Hardwrap(ansi.Wordwrap(strings.Join(kept, "\n"), width, ""), width, true)))
	_ = rows.Close()
	return strings.Split(out.String(), "\n")
}
