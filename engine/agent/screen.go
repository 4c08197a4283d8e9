package agent

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/models"
)

// Unstyled returns a screen's lines as plain text, with no spaces at their ends.
func Unstyled(screen models.Screen) []string {
	lines := make([]string, len(screen.Lines))
	for i, line := range screen.Lines {
		lines[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	return lines
}

// LastBox finds the last two lines that start with rule.
func LastBox(lines []string, rule string) (top, bottom int, found bool) {
	top, bottom = -1, -1
	for i, line := range lines {
		if strings.HasPrefix(line, rule) {
			top, bottom = bottom, i
		}
	}
	return top, bottom, top >= 0
}

// Ink counts visible characters by how they are drawn.
type Ink struct{ Plain, Faint, Inverse int }

// InkOf reads styled lines. A character that is faint and inverse counts as faint.
func InkOf(lines []string) (ink Ink) {
	var faint, inverse bool
	for rest := strings.Join(lines, "\n"); rest != ""; {
		piece, width, n, _ := ansi.DecodeSequence(rest, ansi.NormalState, nil)
		rest = rest[max(n, 1):]
		switch {
		case strings.HasPrefix(piece, "\x1b[") && strings.HasSuffix(piece, "m"):
			faint, inverse = restyle(piece[2:len(piece)-1], faint, inverse)
		case width == 0 || strings.TrimSpace(piece) == "":
		case faint:
			ink.Faint++
		case inverse:
			ink.Inverse++
		default:
			ink.Plain++
		}
	}
	return ink
}

func restyle(sgr string, faint, inverse bool) (isFaint, isInverse bool) {
	params := strings.Split(sgr, ";")
	for i := 0; i < len(params); i++ {
		switch params[i] {
		case "", "0":
			faint, inverse = false, false
		case "2", "22":
			faint = params[i] == "2"
		case "7", "27":
			inverse = params[i] == "7"
		case "38", "48", "58": // a colour: 5 and an index, or 2 and three values
			if i += 2; i < len(params) && params[i-1] == "2" {
				i += 2
			}
		}
	}
	return faint, inverse
}

// InputBox finds the last two rules, if one of the prompt signs opens the text
// between them and no line below offers a choice.
func InputBox(lines []string, signs string, offersChoice func(line string) bool) (top, bottom int, found bool) {
	top, bottom, found = LastBox(lines, "───")
	if !found {
		return 0, 0, false
	}
	prompt := strings.IndexAny(lines[top+1], signs) == 0
	return top, bottom, prompt && !slices.ContainsFunc(lines[bottom:], offersChoice)
}

// WithoutBox reads a screen that has no input box: it shows a dialog if a line offers a choice.
func WithoutBox(lines []string, offersChoice func(line string) bool) Reading {
	if slices.ContainsFunc(lines, offersChoice) {
		return Reading{Activity: models.InDialog}
	}
	return Reading{}
}
