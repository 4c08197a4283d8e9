// Package template fills in the Handlebars texts that jig gives to agents. A
// repository can replace each of them.
package template

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymerick/raymond"
	"github.com/aymerick/raymond/lexer"

	"jig/assets"
	"jig/config/textfile"
)

const (
	// maxSize is the largest template that is read.
	maxSize = 16 << 10
	// maxLoops is how many loops may stand inside each other.
	maxLoops = 3
)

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
		if p := recover(); p != nil { // as raymond does when it reports a helper's arguments
			err = errors.New("a helper has the wrong number of arguments, or of the wrong kind")
		}
		if err != nil {
			err = fmt.Errorf("is not valid Handlebars; mend or delete it: %s", strings.Join(strings.Fields(err.Error()), " "))
		}
	}()
	if source, err = prepare(source); err == nil {
		text, err = raymond.Render(source, values)
	}
	return strings.TrimSpace(text), err
}

// prepare turns each {{x}} into {{&x}}, since a prompt is no HTML page. It
// refuses loops that are nested so deeply that they could run for ever.
func prepare(source string) (string, error) {
	var out strings.Builder
	var loops []int // for each open section, how many loops it is inside or is
	done, tokens := 0, lexer.Collect(source)
	for i, t := range tokens {
		switch t.Kind {
		case lexer.TokenOpen:
			out.WriteString(source[done:t.Pos] + strings.TrimSuffix(t.Val, "&") + "&")
			done = t.Pos + len(t.Val)
		case lexer.TokenOpenBlock, lexer.TokenOpenInverse:
			loops = append(loops, slices.Max(append([]int{0}, loops...)))
			fallthrough
		case lexer.TokenOpenInverseChain:
			if last := len(loops) - 1; last >= 0 && !slices.Contains([]string{"if", "unless", "with", "equal"}, tokens[i+1].Val) {
				if loops[last]++; loops[last] > maxLoops {
					return "", fmt.Errorf("line %d: its sections repeat too often", t.Line)
				}
			}
		case lexer.TokenOpenEndBlock:
			loops = loops[:max(len(loops)-1, 0)]
		}
	}
	return out.String() + source[done:], nil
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
	text, unclean := textfile.Decode(data)
	return textfile.UnixLines(text), cmp.Or(err, unclean)
}
