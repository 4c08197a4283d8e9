package ui

import (
	"path"
	"slices"
	"time"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// This is the only file that knows the library of lexers.

// token is the kind of a byte of code, as far as the theme tells them apart.
type token = byte

const (
	ordinary token = iota
	keyword
	literal
	callable
	remark
	// spelled is a character that a terminal would obey or hide, written out.
	spelled
	tokenKinds
)

// lexTime is how long a lexer may take over a few dozen lines.
const lexTime = 100 * time.Millisecond

// language is a lexer, or none.
type language struct{ lexer chroma.Lexer }

// languageOf goes by a file's name. lexers.Match does too, but takes milliseconds.
func languageOf(file string) (l language) {
	name := path.Base(file)
	matches := func(glob string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	}
	priority := func(lexer chroma.Lexer) float32 {
		if p := lexer.Config().Priority; p != 0 {
			return p
		}
		return 1
	}
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		if slices.ContainsFunc(lexer.Config().Filenames, matches) && (l.lexer == nil || priority(lexer) > priority(l.lexer)) {
			l.lexer = lexer
		}
	}
	return l
}

// lex fills tokens with the kind of each byte at the start of text. It reports
// false if the lexer failed or was too slow, and should not be used again.
func (l language) lex(text string, tokens []token) (ok bool) {
	if l.lexer == nil {
		return true
	}
	// A lexer panics when one of its patterns has run for a quarter of a second.
	defer func() { ok = recover() == nil && ok }()
	all, err := l.lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return false
	}
	deadline := time.Now().Add(lexTime)
	for t := range all {
		n, kind := min(len(t.Value), len(tokens)), tokenOf(t.Type)
		for i := range n {
			tokens[i] = kind
		}
		if tokens = tokens[n:]; len(tokens) == 0 {
			break
		}
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func tokenOf(t chroma.TokenType) token {
	switch {
	case t == chroma.KeywordType, t == chroma.NameClass, t == chroma.NameAttribute, t == chroma.NameDecorator,
		t.InSubCategory(chroma.NameFunction), t.InSubCategory(chroma.NameBuiltin):
		return callable
	case t.InCategory(chroma.Keyword), t.InSubCategory(chroma.CommentPreproc), t == chroma.OperatorWord, t == chroma.NameTag,
		t == chroma.GenericHeading, t == chroma.GenericSubheading:
		return keyword
	case t.InSubCategory(chroma.LiteralString), t.InSubCategory(chroma.LiteralNumber):
		return literal
	case t.InCategory(chroma.Comment):
		return remark
	default:
		return ordinary
	}
}
