// Package template fills in the Handlebars texts that jig gives to agents. A
// repository can replace each of them.
package template

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymerick/raymond"

	"jig/assets"
)

// maxSize is the largest template that is read.
const maxSize = 16 << 10

// raymond always escapes these for HTML, and a prompt is no page. So they pass
// through it disguised as characters that Unicode keeps for such inner use.
const (
	escaped   = `&'<>"`
	firstMask = '\uFDD0'
)

// Text prepares a value for a template, so that it comes out as it went in.
func Text(value string) string {
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune(escaped, r); i >= 0 {
			return firstMask + rune(i)
		}
		return r
	}, value)
}

func unmask(text string) string {
	return strings.Map(func(r rune) rune {
		if i := int(r - firstMask); i >= 0 && i < len(escaped) {
			return rune(escaped[i])
		}
		return r
	}, text)
}

// Render fills in the repository's template of that name. If there is none, or
// it is broken, the text comes from the built-in one; broken then says why.
// Check may refuse what a template gives.
func Render(checkout, name string, values any, check func(text string) error) (text string, broken error) {
	file := filepath.Join(checkout, ".jig", "templates", name)
	source, err := read(file)
	if err == nil {
		if text, err = fill(source, values); err == nil {
			err = check(text)
		}
	}
	if err == nil {
		return text, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		broken = fmt.Errorf("%s %w", file, err)
	}
	builtIn, _ := assets.Templates.ReadFile("templates/" + name)
	text, _ = fill(string(builtIn), values) // the tests fill in every built-in one
	return text, broken
}

func fill(source string, values any) (text string, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("could not be filled in; mend or delete it: %v", p)
		}
	}()
	if text, err = raymond.Render(source, values); err != nil {
		return "", fmt.Errorf("is not valid Handlebars; mend or delete it: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return strings.TrimSpace(unmask(text)), nil
}

func read(file string) (string, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return "", err
	}
	// Through a symlink, a repository could put any file of the user's in a prompt.
	if !info.Mode().IsRegular() || info.Size() > maxSize {
		return "", fmt.Errorf("must be an ordinary file of at most %d KiB", maxSize>>10)
	}
	data, err := os.ReadFile(file)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), err
}
