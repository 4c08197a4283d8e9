package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"

	"jig/views/ui"
)

func printf(format string, args ...any) { fmt.Println(ui.CleanLines(fmt.Sprintf(format, args...))) }

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table prints rows in columns that line up, wide characters or not.
type table [][]string

func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = ui.Clean(fmt.Sprint(cell))
	}
	*t = append(*t, row)
}

func (t *table) print(indent string) {
	widths := map[int]int{}
	for _, row := range *t {
		for i, cell := range row {
			widths[i] = max(widths[i], ui.Width(cell))
		}
	}
	for _, row := range *t {
		line := indent
		for i, cell := range row {
			line += ui.Fit(cell, widths[i]+2)
		}
		fmt.Println(strings.TrimRight(line, " "))
	}
}

// interactive reports whether a person is at both stdin and stdout.
func interactive() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) }

// report prints how a command ended, if it ended well.
func report(err error, format string, args ...any) error {
	if err == nil {
		printf(format, args...)
	}
	return err
}

// say writes a message to stderr. Like all output, it is cleaned first.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, ui.CleanLines(fmt.Sprintf(format, args...)))
}
