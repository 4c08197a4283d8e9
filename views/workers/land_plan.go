package workers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// lines has what needs an answer first.
func (d *landDialog) lines(t *ui.Theme, width int) []string {
	if untrusted, is := errors.AsType[*models.UntrustedError](d.err); is {
		blocks := [][]string{ui.Prose(t.Plain, untrusted.Repo.Name+" names commands that a landing runs. jig asks again if their text changes.", width)}
		for _, program := range untrusted.Programs {
			blocks = append(blocks, signed(t.Warn, "▸", program.Key+" in "+d.pane.Path(program.File)+":\n"+strings.TrimSpace(program.Text), width))
		}
		return ui.Paragraphs(blocks...)
	}
	switch {
	case d.err != nil:
		return ui.Prose(t.Bad, d.err.Error(), width)
	case d.plan == nil:
		return ui.Prose(t.Dim, "Working out what would land…", width)
	}
	blocks := [][]string{d.concerns(t, width)}
	for _, c := range d.plan.Candidates {
		if isGuarded(c) {
			blocks = append(blocks, append(ui.Prose(t.Bold, "The guarded files of "+c.Name, width), t.Diff(c.GuardedDiff, width)...))
		}
	}
	for _, target := range d.plan.Targets() {
		blocks = append(blocks, d.targetLines(t, target, width))
	}
	return ui.Paragraphs(blocks...)
}

func (d *landDialog) concerns(t *ui.Theme, width int) (lines []string) {
	add := func(colour ui.Ink, sign, text string) { lines = append(lines, signed(colour, sign, text, width)...) }
	for _, c := range d.plan.Candidates {
		if isGuarded(c) {
			add(t.Bad, "!", fmt.Sprintf("%s changes %s, which can run programs as you. The change is below.", c.Name, strings.Join(c.Guarded, ", ")))
		}
	}
	for _, c := range d.plan.Candidates {
		switch {
		case isUnread(c):
			add(t.Warn, ui.UnreadSign, fmt.Sprintf("You have not read %s of %s.", c.Unread(), c.Name))
		case isDirty(c):
			add(t.Warn, "✗", c.Name+" "+c.Refusal+d.pane.Hint(". %s commits them.", action.Submit))
		case !isReady(c):
			add(t.Bad, "✗", c.Name+" "+c.Refusal+".")
		}
		if problem := d.problems[c.ID]; problem != "" {
			add(t.Bad, "✗", fmt.Sprintf("The message of %s breaks the rules: %s.", c.Name, problem))
		}
	}
	for _, target := range d.plan.Targets() {
		for _, warning := range target.Warnings {
			add(t.Warn, "!", warning)
		}
	}
	return lines
}

func (d *landDialog) targetLines(t *ui.Theme, target *models.Target, width int) []string {
	where := target.Name()
	if len(d.plan.Targets()) > 1 {
		where += " of " + target.Repo.Name
	}
	verb := map[models.Strategy]string{models.Squash: "Squash onto ", models.Rebase: "Rebase onto ", models.Merge: "Merge into "}[target.Strategy]
	lines := ui.Prose(t.Bold, verb+where, width)
	if target.Check != "" {
		lines = append(lines, ui.Prose(t.Dim, "once this passes: "+strings.TrimSpace(target.Check), width)...)
	}
	own := slices.DeleteFunc(d.plan.Ready(), func(c models.Candidate) bool { return c.Target != target })
	for i, c := range own {
		name := c.Name
		if len(own) > 1 {
			name = fmt.Sprintf("%d. %s", i+1, name)
		}
		size := fmt.Sprintf("%s, +%d -%d in %s", ui.Count(c.Commits, "commit"), c.Change.Lines.Added, c.Change.Lines.Removed, ui.Count(c.Change.Files, "file"))
		if c.Commits == 0 {
			size = "nothing new"
		}
		lines = append(append(lines, ""), ui.Prose(t.Plain, name+" · "+size, width)...)
		if !hasOwnMessage(c) {
			continue
		}
		message := c.Message
		if len(d.plan.Candidates) > 1 {
			message, _, _ = strings.Cut(message, "\n")
		}
		for _, line := range ui.Prose(t.Plain, message, width-2) {
			lines = append(lines, t.Frame.Paint("│ ")+line)
		}
	}
	return lines
}

// signed is text that hangs from a sign.
func signed(colour ui.Ink, sign, text string, width int) []string {
	return ui.Hang(colour.Paint(sign+" "), ui.Prose(colour, text, width-2))
}
