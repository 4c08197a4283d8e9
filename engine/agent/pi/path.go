package pi

import (
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"jig/engine/sys/fspath"
)

// locate returns the file that a tool of one version of Pi will use.
func locate(tool, path, cwd, version string) (string, error) {
	// Before Pi 1.11, tools dropped a leading @ and made each space a plain one.
	old := older(version, 1, 11)
	if old {
		path = strings.TrimPrefix(strings.Map(plainSpace, path), "@")
	}
	written, err := resolve(path, cwd)
	switch {
	case err != nil || tool == "write" || old && tool != "read":
		return written, err
	case old:
		return firstPresent(written, spellings(written), cwd), nil
	}
	if strings.HasPrefix(path, "file://") {
		path = written
	}
	return firstPresent(written, append(spellings(path), spellings(strings.Map(plainSpace, path))...), cwd), nil
}

// resolve returns the file that Pi's tools take a path to mean. Like Pi, it
// removes ".." before any symlink is followed.
func resolve(path, cwd string) (string, error) {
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

// spellings lists a path and the forms that macOS gives to screenshots, in the order that Pi tries them.
func spellings(path string) []string {
	clock := path
	for _, half := range []string{"AM", "Am", "aM", "am", "PM", "Pm", "pM", "pm"} {
		clock = strings.ReplaceAll(clock, " "+half+".", "\u202f"+half+".")
	}
	decomposed := norm.NFD.String(path)
	return []string{path, clock, decomposed, strings.ReplaceAll(path, "'", "’"), strings.ReplaceAll(decomposed, "'", "’")}
}

// firstPresent returns the first of the paths that exists, or else written.
func firstPresent(written string, paths []string, cwd string) string {
	for _, path := range slices.Compact(paths) {
		if file, err := resolve(path, cwd); err == nil && exists(file) {
			return file
		}
	}
	return written
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
