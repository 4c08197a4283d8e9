package file

import (
	"errors"
	"strings"

	"jig/engine/sys/chars"
)

// decode turns a file as an editor saved it into UTF-8 with plain newlines.
func decode(data []byte) (string, error) {
	text := chars.Decode(data)
	if strings.ContainsRune(text, 0) {
		return "", errors.New("it is not text; save it as UTF-8")
	}
	return strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(uncolour(text)), nil
}

// uncolour drops the colour codes that come with text saved from a terminal.
func uncolour(text string) string {
	parts := strings.Split(text, "\x1b[")
	for i := 1; i < len(parts); i++ {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(parts[i], "0123456789;"), "m"); ok {
			parts[i] = rest
		} else {
			parts[i] = "[" + parts[i]
		}
	}
	return strings.Join(parts, "")
}
