package setup

import (
	"encoding/json"
	"errors"
	"strings"

	"jig/engine/agent/settings"
)

// setJSON makes one change, and keeps the other keys in their order.
func setJSON(text string, c Change) (string, error) {
	root, err := withValue([]byte(text), c, 0)
	if err != nil {
		return "", errors.New("has no object at " + c.Key[0])
	}
	return sameLineEnds(text, string(root.Bytes())), nil
}

func sameLineEnds(old, text string) string {
	if strings.Contains(old, "\r\n") {
		return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	return text
}

func withValue(data []byte, c Change, depth int) (settings.Object, error) {
	object, err := settings.Parse(data)
	if err != nil {
		return nil, err
	}
	key, inner := member(data, c.Key, depth)
	switch {
	case depth < len(c.Key)-1:
		child, err := withValue(inner, c, depth+1)
		object.Set(key, child)
		return object, err
	case c.True:
		object.Set(key, true)
	case c.Add != nil:
		object.Set(key, c.list())
	default:
		object.Set(key, c.Text)
	}
	return object, nil
}

// member finds one word of a key in an object, however it is spelt there.
func member(data []byte, key []string, depth int) (written string, value json.RawMessage) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(data, &members) // what is no object has none
	for name, value := range members {
		if sameWord(key, depth, name) {
			return name, value
		}
	}
	return key[depth], nil
}
