package gemini

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"jig/engine/agent/settings"
)

// readJSON reads one of Gemini's files, which may hold comments or be missing.
func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if data = bytes.TrimSpace(settings.WithoutBOM(blankComments(data))); len(data) > 0 {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w; mend it and try again", file, err)
	}
	return nil
}

// blankComments turns comments into spaces, so that every offset still holds.
func blankComments(data []byte) []byte {
	out := slices.Clone(data)
	for i, inString := 0, false; i < len(out); i++ {
		switch rest := data[i:]; {
		case inString && rest[0] == '\\':
			i++
		case rest[0] == '"':
			inString = !inString
		case !inString:
			if n := commentLength(rest); n > 0 {
				copy(out[i:], bytes.Repeat([]byte(" "), n))
				i += n - 1
			}
		}
	}
	return out
}

func commentLength(text []byte) int {
	if bytes.HasPrefix(text, []byte("//")) {
		line, _, _ := bytes.Cut(text, []byte("\n"))
		return len(line)
	}
	if rest, ok := bytes.CutPrefix(text, []byte("/*")); ok {
		inside, _, _ := bytes.Cut(rest, []byte("*/"))
		return min(len(inside)+len("/**/"), len(text))
	}
	return 0
}

// splice gives one key of a valid object a new value, or with nil removes it,
// and leaves every other byte as it was.
func splice(data []byte, key string, value []byte) ([]byte, error) {
	bare := blankComments(data)
	open := bytes.IndexByte(bare, '{')
	decoder := json.NewDecoder(bytes.NewReader(bare[max(open, 0):]))
	if _, err := decoder.Token(); err != nil {
		return nil, errors.New("it holds no object")
	}
	member := slices.Concat([]byte("\n  \""+key+"\": "), value)
	for decoder.More() {
		from := open + int(decoder.InputOffset()) // the key, or the comma before it
		found, _ := decoder.Token()
		var old json.RawMessage
		if err := decoder.Decode(&old); err != nil {
			return nil, err
		}
		to := open + int(decoder.InputOffset())
		if found != key {
			continue
		}
		switch {
		case value != nil:
			from = to - len(old)
		case bare[from] != ',':
			from = len(bytes.TrimRight(data[:from], " "))
			if bare[from-1] == '\n' && bare[from-2] != ' ' { // not the end of a comment
				from--
			}
			if decoder.More() {
				to = open + int(decoder.InputOffset()) + 1
			}
		}
		if !bytes.Equal(data[from:to], bare[from:to]) {
			return nil, fmt.Errorf("a comment in %q would be lost, and must move above it", key)
		}
		return slices.Concat(data[:from], value, data[to:]), nil
	}
	if bytes.TrimSpace(bare[open+1:])[0] != '}' {
		member = append(member, ',')
	}
	return slices.Concat(data[:open+1], member, data[open+1:]), nil
}
