package template

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// node is a tag with its expression, and for a section what is inside it.
type node struct {
	tag
	call            call
	body, otherwise []node
}

// call is an expression: a name, and arguments if that is a helper's.
type call struct {
	name term
	args []term
	// includeZero is the one named argument that a helper takes.
	includeZero bool
	// aliases are the names in "as |item index|".
	aliases []string
}

// term is a path, a literal or a call in brackets.
type term struct {
	word    string
	literal any
	inner   *call
}

type parser struct{ tags []tag }

func parse(source string) ([]node, error) {
	tags, err := scan(source)
	if err != nil {
		return nil, err
	}
	nodes, end, err := (&parser{tags}).nodes()
	if err == nil && end.kind != kindEnd {
		err = fmt.Errorf("line %d: no section is open here", end.line)
	}
	return nodes, err
}

// nodes reads up to the tag that ends them, and returns that too.
func (p *parser) nodes() (nodes []node, end tag, err error) {
	for {
		n := node{tag: p.tags[0]}
		p.tags = p.tags[1:]
		switch n.kind {
		case kindElse, kindClose, kindEnd:
			return append(nodes, node{tag: tag{before: n.before, kind: kindComment}}), n.tag, nil
		case kindSection, kindInverse:
			end, err = p.section(&n)
			if err == nil && (end.kind != kindClose || unquote(end.inside) != unquote(n.call.name.word)) {
				err = fmt.Errorf("line %d: {{/%s}} is missing", n.line, n.call.name.word)
			}
		case kindValue:
			err = n.parseCall()
		}
		if err != nil {
			return nil, end, err
		}
		nodes = append(nodes, n)
	}
}

// section reads a section's parts. In a chain of {{else if}}, all share one closing tag.
func (p *parser) section(n *node) (end tag, err error) {
	if err = n.parseCall(); err == nil {
		n.body, end, err = p.nodes()
	}
	switch {
	case err != nil || end.kind != kindElse:
	case end.inside == "":
		n.otherwise, end, err = p.nodes()
	default:
		n.otherwise = []node{{tag: tag{kind: kindSection, inside: end.inside, line: end.line}}}
		end, err = p.section(&n.otherwise[0])
	}
	if n.kind == kindInverse {
		n.body, n.otherwise = n.otherwise, n.body
	}
	return end, err
}

func (n *node) parseCall() error {
	rest, err := n.call.parse(n.inside)
	if err == nil && rest != "" {
		err = errors.New(") has no (")
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", n.line, err)
	}
	return nil
}

// parse reads terms up to the end of text or a closing bracket.
func (c *call) parse(text string) (rest string, err error) {
	if c.name, rest, err = parseTerm(text); err != nil {
		return "", err
	}
	for rest != "" && rest[0] != ')' {
		var arg, value term
		if arg, rest, err = parseTerm(rest); err != nil {
			return "", err
		}
		switch {
		case strings.HasPrefix(rest, "="):
			value, rest, err = parseTerm(rest[1:])
			c.includeZero = c.includeZero || arg.word == "includeZero" && value.literal == true
		case arg.word == "as" && len(rest) > 2 && rest[0] == '|' && strings.HasSuffix(rest, "|"):
			c.aliases, rest = strings.Fields(rest[1:len(rest)-1]), ""
		default:
			c.args = append(c.args, arg)
		}
		if err != nil {
			return "", err
		}
	}
	return rest, nil
}

func parseTerm(text string) (t term, rest string, err error) {
	text = strings.TrimLeft(text, space)
	if inside, ok := strings.CutPrefix(text, "("); ok {
		t.inner = &call{}
		if rest, err = t.inner.parse(inside); err == nil && rest == "" {
			err = errors.New("( is never closed")
		}
		return t, strings.TrimLeft(strings.TrimPrefix(rest, ")"), space), err
	}
	end := 0
	for end < len(text) {
		length := quoted(text[end:])
		if length == 0 && strings.IndexByte(space+"!\"#%&'()*,;<=>[\\]^`{|}~", text[end]) >= 0 {
			break
		}
		end += max(length, 1)
	}
	if end == 0 {
		return t, "", fmt.Errorf("a name is missing before %.20q", text+"}}")
	}
	t.word = text[:end]
	t.literal = literal(t.word)
	return t, strings.TrimLeft(text[end:], space), nil
}

func literal(word string) any {
	switch {
	case word == "true" || word == "false":
		return word == "true"
	case unquote(word) != word:
		return unquote(word)
	case strings.IndexAny(word, "+-0123456789") != 0:
		return nil
	}
	if whole, err := strconv.ParseInt(word, 0, 0); err == nil {
		return int(whole)
	}
	if number, err := strconv.ParseFloat(word, 64); err == nil {
		return number
	}
	return nil
}

func unquote(word string) string {
	if len(word) < 2 || word[0] != '"' && word[0] != '\'' {
		return word
	}
	return strings.ReplaceAll(word[1:len(word)-1], `\`+word[:1], word[:1])
}
