package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/term"

	"jig/views/ui"
)

// columns is how wide text may be: 0, for no limit, unless stdout is a terminal.
func columns() int {
	width, _, err := term.GetSize(os.Stdout.Fd())
	if err != nil {
		return 0
	}
	return min(cmp.Or(width, 80), 120)
}

// narrow reports whether there is no room for a column of labels.
func narrow() bool { return columns() > 0 && columns() < 60 }

// printHanging wraps text beside a lead. It never breaks a word or a command in
// backticks, so that either can be copied.
func printHanging(lead, text string) {
	text, indent, width := ui.Clean(text), ui.Width(lead), columns()
	for ; width > 0 && indent+ui.Width(text) > width; lead = strings.Repeat(" ", indent) {
		cut, code := 0, false
		for i, c := range text {
			if code = code != (c == '`'); c == ' ' && !code {
				if cut > 0 && indent+ui.Width(text[:i]) > width {
					break
				}
				cut = i
			}
		}
		if cut == 0 {
			break
		}
		fmt.Println(lead + text[:cut])
		text = text[cut+1:]
	}
	fmt.Println(strings.TrimRight(lead+text, " "))
}

// abbreviate writes the home folder as ~ where it starts a path.
func abbreviate(text string) string {
	home, err := os.UserHomeDir()
	if home = filepath.Clean(home); err != nil || home == "/" {
		return text
	}
	return strings.NewReplacer(" "+home+"/", " ~/", "("+home+"/", "(~/").Replace(" " + text)[1:]
}
