package ticket

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"jig/config/textfile"
)

const bom = "\ufeff"

// formatVersion is the newest format of checks.json and ticket.json. A file
// that names none has the first.
const formatVersion = 1

// object is a JSON object whose unknown fields survive being written back.
type object map[string]json.RawMessage

func (o object) set(name string, value any) { o[name] = encode(value) }

// encode is for this package's own types, none of which can fail.
func encode(value any) []byte {
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value)
	return file.Bytes()
}

// readObject reads a versioned file both as it is and into known.
func (d dir) readObject(name string, known any) (o object, err error) {
	data, err := d.read(name)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, d.malformed(name, "it "+err.Error())
	}
	data = []byte(text)
	var header struct{ Version json.Number }
	for _, into := range []any{&o, &header, known} {
		if err := json.Unmarshal(data, into); err != nil {
			return nil, d.malformed(name, explain(data, err))
		}
		if version, _ := header.Version.Float64(); version > formatVersion {
			return nil, fmt.Errorf("%s/%s has format version %v, and this jig reads up to %d; upgrade jig", d.path, name, header.Version, formatVersion)
		}
	}
	if o == nil {
		return nil, d.malformed(name, "it is not a JSON object")
	}
	return o, nil
}

func (d dir) malformed(name, reason string) error {
	return fmt.Errorf("%s/%s is malformed (%s); mend it or move it away", d.path, name, reason)
}

func explain(data []byte, err error) string {
	syntax, mistyped := new(json.SyntaxError), new(json.UnmarshalTypeError)
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return "it is empty"
	case errors.As(err, &syntax):
		return fmt.Sprintf("line %d: %v", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return fmt.Sprintf("%s cannot be this %s", mistyped.Field, mistyped.Value)
	case errors.As(err, &mistyped):
		return "it has an unexpected " + mistyped.Value
	}
	return err.Error()
}
