package shell

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// CheckTable reports the first fault in a table file, with its line and its fix.
func CheckTable(name string, data []byte) error {
	if _, err := decode(data); err != nil {
		return fmt.Errorf("%s:%w", name, err)
	}
	return nil
}

func decode(data []byte) ([]program, error) {
	// The TOML parser recurses into arrays and inline tables.
	const maxBrackets = 20_000
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		return nil, errors.New("1: the file is too large; split it into several")
	}
	return (&decoder{}).run(bytes.TrimPrefix(data, []byte("\ufeff")))
}

// decoder reads a table file from go-toml's syntax tree. Unlike toml.Unmarshal,
// that tells the line of every key, which errors need.
type decoder struct {
	parser   unstable.Parser
	programs []program
	// header is where the current [[program]] or [[program.rule]] starts.
	header unstable.Range
}

func (d *decoder) run(data []byte) ([]program, error) {
	d.parser.Reset(data)
	for d.parser.NextExpression() {
		node := d.parser.Expression()
		name, at := keyOf(node)
		var err error
		if node.Kind == unstable.KeyValue {
			err = d.keyValue(key(name), node.Value())
		} else if err = d.finish(); err != nil {
			at = d.header
		} else {
			d.header, err = at, d.open(name, node.Kind)
		}
		if err != nil {
			return nil, d.fault(at, err)
		}
	}
	if err := d.parser.Error(); err != nil {
		at := unstable.Range{Offset: uint32(len(data))}
		if bad, ok := errors.AsType[*unstable.ParserError](err); ok && len(bad.Highlight) > 0 {
			at.Offset = uint32(cap(data) - cap(bad.Highlight))
		}
		return nil, d.fault(at, fmt.Errorf("%w; mend the TOML on this line", err))
	}
	if err := d.finish(); err != nil {
		return nil, d.fault(d.header, err)
	}
	return d.programs, nil
}

func (d *decoder) fault(at unstable.Range, err error) error {
	data := d.parser.Data()
	return fmt.Errorf("%d: %w", 1+bytes.Count(data[:min(int(at.Offset), len(data))], []byte("\n")), err)
}

func keyOf(node *unstable.Node) (name string, at unstable.Range) {
	for parts := node.Key(); parts.Next(); {
		if name != "" {
			name += "."
		}
		name, at = name+string(parts.Node().Data), parts.Node().Raw
	}
	return name, at
}

func (d *decoder) open(name string, kind unstable.Kind) error {
	switch {
	case kind == unstable.ArrayTable && name == "program":
		d.programs = append(d.programs, program{})
	case kind == unstable.ArrayTable && name == "program.rule" && len(d.programs) > 0:
		p := &d.programs[len(d.programs)-1]
		p.rules = append(p.rules, rule{})
	default:
		return fmt.Errorf("unexpected section %q; write [[program]], then [[program.rule]] for each of its rules", name)
	}
	return nil
}

// current returns the settings being read, and their rule if they are one's.
func (d *decoder) current() (*settings, *rule) {
	p := &d.programs[len(d.programs)-1]
	if len(p.rules) == 0 {
		return &p.settings, nil
	}
	r := &p.rules[len(p.rules)-1]
	return &r.settings, r
}

// finish checks that the section just read has what it needs.
func (d *decoder) finish() error {
	if len(d.programs) == 0 {
		return nil
	}
	switch s, r := d.current(); {
	case r != nil && len(r.when) == 0:
		return errors.New(`this rule matches nothing; add when = "subcommand"`)
	case r == nil && strings.TrimSpace(s.get(keyName)) == "":
		return errors.New(`this program has no name; add name = "program"`)
	}
	return nil
}

func (d *decoder) keyValue(k key, node *unstable.Node) error {
	if len(d.programs) == 0 {
		return fmt.Errorf("%q is outside any entry; put [[program]] above it", k)
	}
	values, ok := stringsOf(node)
	if !ok {
		return fmt.Errorf("%q has a value of the wrong type; write text in quotes, or a list of such texts", k)
	}
	s, r := d.current()
	if _, twice := s.find(k); twice || k == keyWhen && r != nil && r.when != nil {
		return fmt.Errorf("%q is set twice; remove one", k)
	}
	if err := checkSetting(k, values, r != nil); err != nil {
		return err
	}
	if k == keyWhen {
		for _, pattern := range values {
			r.when = append(r.when, strings.Join(strings.Fields(pattern), " "))
		}
	} else {
		*s = append(*s, setting{k, strings.Join(values, " ")})
	}
	return nil
}

func stringsOf(node *unstable.Node) (values []string, ok bool) {
	if node.Kind != unstable.Array {
		return []string{string(node.Data)}, node.Kind == unstable.String || node.Kind == unstable.Integer
	}
	for items := node.Children(); items.Next(); {
		if items.Node().Kind != unstable.String {
			return nil, false
		}
		values = append(values, string(items.Node().Data))
	}
	return values, true
}
