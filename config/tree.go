package config

import (
	"bytes"
	"path/filepath"

	"github.com/spf13/viper"
)

// maxDepth is far more nesting than the schema has.
const maxDepth = 32

// shape is a value's type, in the words that messages use for it.
type shape uint8

const (
	aTable shape = iota
	aList
	aText
	anInteger
	aBool
	aFraction
	aDate
	aNull
)

func (s shape) String() string {
	return [...]string{"a table", "a list", "text in quotes", "a whole number", "true or false", "a fraction", "a date", "null"}[s]
}

// node is a value of either format. Unlike a map it keeps order, spelling,
// repeated keys and lines, all of which policy and its messages depend on.
type node struct {
	key, text string
	children  []*node
	line      int
	shape     shape
	// closed marks a TOML table or list that a later header may not define.
	closed bool
	// torn marks a table that a syntax error cut short.
	torn bool
	// harmless marks a value that cannot be policy, whatever its key.
	harmless bool
}

// syntaxError is the first place at which a file is not TOML or JSON.
type syntaxError struct {
	line    int
	message string
}

func lineAround(data []byte, offset int) []byte {
	line, _, _ := bytes.Cut(data[bytes.LastIndexByte(data[:offset], '\n')+1:], []byte{'\n'})
	return line
}

// syntaxFix names the faults that come with pasted text and are hard to see.
func syntaxFix(line []byte) string {
	switch {
	case bytes.HasPrefix(line, []byte("```")):
		return "remove the Markdown fence"
	case bytes.ContainsAny(line, noBreakSpace+"\u200b"):
		return "retype the spaces on this line, since one is not an ordinary space"
	case bytes.ContainsAny(line, "“”‘’"):
		return "replace the curly quotes with straight ones"
	}
	return "mend this line"
}

const noBreakSpace = "\u00a0"

// builder makes the nodes of one file.
type builder struct {
	data         []byte
	offset, line int
	err          *syntaxError
}

// lineAt is cheap for an offset near the last one.
func (b *builder) lineAt(offset int) int {
	offset = max(0, min(offset, len(b.data)))
	if offset < b.offset {
		b.line -= bytes.Count(b.data[offset:b.offset], []byte{'\n'})
	} else {
		b.line += bytes.Count(b.data[b.offset:offset], []byte{'\n'})
	}
	b.offset = offset
	return b.line + 1
}

func (b *builder) add(parent *node, key string, offset int) *node {
	n := &node{key: key, line: b.lineAt(offset)}
	parent.children = append(parent.children, n)
	return n
}

func (b *builder) fail(offset int, message string) {
	if b.err == nil {
		b.err = &syntaxError{b.lineAt(offset), message}
	}
}

// document is a parsed file. After a syntax error, root holds what could still
// be read, so that a slip in one rule does not switch off the other denies.
type document struct {
	root *node
	err  *syntaxError
}

// codec is how viper decodes jig's files. Its stock codecs yield maps, in which
// two keys that differ in case merge at random and every line number is lost.
type codec func(data []byte) document

const documentKey = "document"

// Decoder implements viper.DecoderRegistry.
func (c codec) Decoder(string) (viper.Decoder, error) { return c, nil }

// Decode implements viper.Decoder.
func (c codec) Decode(data []byte, into map[string]any) error {
	into[documentKey] = c(data)
	return nil
}

func parse(path string, data []byte) document {
	format, decode := "toml", codec(parseTOML)
	if filepath.Ext(path) == ".json" {
		format, decode = "json", parseJSON
	}
	v := viper.NewWithOptions(viper.WithDecoderRegistry(decode))
	v.SetConfigType(format)
	if err := v.ReadConfig(bytes.NewReader(data)); err != nil {
		return document{&node{}, &syntaxError{0, err.Error()}}
	}
	return v.Get(documentKey).(document)
}
