package pi

import (
	"errors"
	"net/url"
	"os"
	"strings"

	"golang.org/x/text/unicode/norm"

	"jig/engine/fspath"
)

// resolve returns the file that Pi's tools take a path to mean. Like Pi, it
// removes ".." before any symlink is followed.
func resolve(path, cwd string) (string, error) {
	path = strings.TrimPrefix(strings.Map(plainSpace, path), "@")
	var err error
	switch {
	case strings.HasPrefix(path, "file://"):
		path, err = fromFileURL(path)
	case path == "~" || strings.HasPrefix(path, "~/"):
		var home string
		home, err = os.UserHomeDir()
		path = expandHome(path, home)
	}
	return fspath.From(cwd, path), err
}

func plainSpace(r rune) rune {
	if r == '\u00a0' || r >= '\u2000' && r <= '\u200a' || r == '\u202f' || r == '\u205f' || r == '\u3000' {
		return ' '
	}
	return r
}

func expandHome(path, home string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// fromFileURL refuses every URL that Node might read differently from Go.
func fromFileURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.User != nil || u.Host != "" && u.Host != "localhost" || u.Path == "" ||
		strings.ContainsAny(text[len("file:"):], `\|:?# `) || strings.Contains(u.Path, "//") ||
		strings.Contains(strings.ToLower(text), "%2f") {
		return "", errors.New("the path is a file URL that jig cannot read; give a plain path")
	}
	return u.Path, nil
}

// nearMatch follows Pi's read tool, which tries the spellings that macOS gives
// to screenshots when a file does not exist.
func nearMatch(path string) string {
	if exists(path) {
		return path
	}
	clock := path
	for _, half := range []string{"AM", "Am", "aM", "am", "PM", "Pm", "pM", "pm"} {
		clock = strings.ReplaceAll(clock, " "+half+".", "\u202f"+half+".")
	}
	decomposed := norm.NFD.String(path)
	for _, other := range []string{clock, decomposed, strings.ReplaceAll(path, "'", "’"), strings.ReplaceAll(decomposed, "'", "’")} {
		if other != path && exists(other) {
			return other
		}
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
