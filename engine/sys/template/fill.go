package template

import (
	"errors"
	"fmt"
	"strings"
)

// Sections in sections multiply, so a small template can ask for endless work.
const (
	maxSteps  = 200_000
	maxOutput = 16 << 20
)

type filler struct {
	out   strings.Builder
	steps int
}

func (f *filler) nodes(nodes []node, s *scope) error {
	for _, n := range nodes {
		if f.steps++; f.steps > maxSteps || f.out.Len() > maxOutput {
			return errors.New("its sections repeat too often")
		}
		f.out.WriteString(n.before)
		if err := f.node(n, s); err != nil {
			return err
		}
	}
	return nil
}

func (f *filler) node(n node, s *scope) error {
	switch n.kind {
	case kindComment:
		return nil
	case kindPartial:
		return fmt.Errorf("line %d: there are no partials", n.line)
	}
	value, err := n.call.value(s)
	if err != nil {
		return fmt.Errorf("line %d: %w", n.line, err)
	}
	helper := n.call.name.word
	if n.kind == kindValue || helper == "lookup" || helper == "log" {
		f.out.WriteString(show(value))
		return nil
	}
	holds := truthy(value) || n.call.includeZero && value == 0 && (helper == "if" || helper == "unless")
	switch {
	case helper == "equal" && !holds:
		return nil
	case holds == (helper == "unless"):
		return f.nodes(n.otherwise, s)
	case helper == "if" || helper == "unless" || helper == "equal":
		return f.nodes(n.body, s)
	case helper == "each" || helper != "with" && isList(value):
		return f.each(n, s, value)
	}
	return f.nodes(n.body, &scope{outer: s, value: value, aliases: n.call.aliases})
}

func (f *filler) each(n node, s *scope, value any) error {
	all := items(value)
	for i, item := range all {
		at := &place{index: i, last: i == len(all)-1, key: item.key}
		if err := f.nodes(n.body, &scope{outer: s, value: item.value, aliases: n.call.aliases, place: at}); err != nil {
			return err
		}
	}
	return nil
}

// arity returns how many arguments a helper takes, or 0 if there is no such helper.
func arity(name string) int {
	switch name {
	case "if", "unless", "with", "each", "log":
		return 1
	case "equal", "lookup":
		return 2
	}
	return 0
}

// value returns what a call prints, or what its section is about.
func (c call) value(s *scope) (any, error) {
	name := c.name.word
	switch want := arity(name); {
	case want == 0 && c.name.literal != nil:
		return field(s.value, show(c.name.literal)), nil
	case want == 0:
		return c.name.value(s)
	case len(c.args) != want:
		return nil, fmt.Errorf("%s takes %d arguments, and has %d", name, want, len(c.args))
	}
	args := make([]any, len(c.args))
	for i, arg := range c.args {
		var err error
		if args[i], err = arg.value(s); err != nil {
			return nil, err
		}
	}
	switch name {
	case "equal":
		return show(args[0]) == show(args[1]), nil
	case "lookup":
		return show(field(args[0], show(args[1]))), nil
	case "log":
		return nil, nil
	}
	return args[0], nil
}

func (t term) value(s *scope) (any, error) {
	switch {
	case t.inner != nil:
		return t.inner.value(s)
	case t.literal != nil:
		return t.literal, nil
	}
	return s.find(t.word), nil
}
