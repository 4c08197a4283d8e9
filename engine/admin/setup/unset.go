package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"jig/engine/agent/settings"
)

// without returns a copy of the draft in which neither file has the key, or anything below it.
func (d draft) without(key ...string) (draft, error) {
	d.toml, d.json = new(*d.toml), new(*d.json)
	for _, f := range []*file{d.toml, d.json} {
		unset := unsetTOML
		if f == d.json {
			unset = unsetJSON
		}
		text, err := unset(f.text, key)
		if err != nil {
			return d, fmt.Errorf("%s %w; `jig doctor` says how to mend it", f.path, err)
		}
		if text != f.text {
			f.text, f.changes = text, append(f.changes, Change{Key: key})
		}
	}
	return d, nil
}

// unsetTOML takes out the headers and assignments at or below a key, the last first. The comments around them stay.
func unsetTOML(text string, key []string) (string, error) {
	spots, err := spotsIn(text)
	if err != nil {
		return "", errors.New("is not valid TOML")
	}
	// What is inside a value goes with it.
	end := 0
	spots = slices.DeleteFunc(spots, func(s spot) bool {
		if sharedWords(key, s.path) < len(key) || s.from < end {
			return true
		}
		end = s.end
		return false
	})
	for _, s := range slices.Backward(spots) {
		text = cut(text, s)
	}
	return text, nil
}

func cut(text string, s spot) string {
	const blank = " \t"
	before, after := text[:s.from], strings.TrimLeft(text[s.end:], blank)
	header := s.kind == unstable.Table || s.kind == unstable.ArrayTable
	if header {
		before, after = strings.TrimRight(before, "["+blank), strings.TrimLeft(after, "]"+blank)
	}
	if !header {
		before += commentsIn(text[s.start:s.end])
	}
	bare := strings.TrimRight(before, blank)
	switch {
	case strings.HasPrefix(after, ","):
		return before + strings.TrimLeft(after[1:], blank)
	case strings.HasSuffix(bare, ","):
		return bare[:len(bare)-1] + " " + after
	case lineEnd(after, 0) > 0:
		return before + after
	}
	after = strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
	// The empty line above a header goes too, unless it is all that parts what is left.
	if above := strings.TrimSuffix(strings.TrimSuffix(bare, "\n"), "\r"); header && strings.HasSuffix(above, "\n") && lineEnd(after, 0) == 0 {
		bare = above
	}
	return bare + after
}

// commentsIn returns the comments in a value of several lines, each with its line end.
func commentsIn(value string) (comments string) {
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '"', '\'':
			i += stringLength(value[i:]) - 1
		case '#':
			comment, _, _ := strings.Cut(value[i:], "\n")
			comments, i = comments+comment+"\n", i+len(comment)
		}
	}
	return comments
}

// unsetJSON takes out one member of a section, and keeps the others in their order.
func unsetJSON(text string, key []string) (string, error) {
	sectionName, data := member([]byte(text), key, 0)
	name, entry := member(data, key, 1)
	if entry == nil {
		return text, nil
	}
	root, rootErr := settings.Parse([]byte(text))
	section, err := settings.Parse(data)
	if rootErr != nil || err != nil {
		return "", errors.New("has no object at " + key[0])
	}
	section.SetOrDelete(name, nil, false)
	root.SetOrDelete(sectionName, section, len(section) > 0)
	return sameLineEnds(text, string(root.Bytes())), nil
}
