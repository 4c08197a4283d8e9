package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// builder gathers the fields that one written word expands to.
type builder struct {
	done []string
	text strings.Builder
	// open is set once the current field exists, even if it is empty.
	open bool
	// whole turns field splitting off, as in an assignment.
	whole bool
}

func (b *builder) add(text string) {
	b.text.WriteString(text)
	b.open = true
}

// cut ends the current field.
func (b *builder) cut() {
	switch {
	case b.whole:
		b.text.WriteByte(' ')
	case b.open:
		b.done = append(b.done, b.text.String())
		b.text.Reset()
		b.open = false
	}
}

// split adds an unquoted value, which white space divides.
func (b *builder) split(value string) {
	if b.whole {
		b.add(strings.ReplaceAll(value, separator, " "))
		return
	}
	for {
		i := strings.IndexAny(value, " \t\n"+separator)
		if i < 0 {
			break
		}
		if i > 0 {
			b.add(value[:i])
		}
		b.cut()
		value = value[i+1:]
	}
	if value != "" {
		b.add(value)
	}
}

// fields expands words into arguments, and describes the commands inside them.
func (w *walker) fields(words []*syntax.Word, at *state) []word {
	if !w.spend(fieldCost * len(words)) {
		return nil
	}
	args := make([]word, 0, len(words))
	for _, written := range words {
		raw := w.source(written)
		for _, parts := range w.braces(written) {
			var b builder
			w.unquoted(&b, parts, at)
			b.cut()
			for _, text := range b.done {
				if len(args) >= len(words) && !w.spend(fieldCost) {
					return nil
				}
				args = append(args, word{text, raw})
			}
		}
	}
	return args
}

// text expands a word that stays one string.
func (w *walker) text(written *syntax.Word, at *state) string {
	if written == nil {
		return ""
	}
	b := builder{whole: true}
	w.unquoted(&b, written.Parts, at)
	return b.text.String()
}

func (w *walker) unquoted(b *builder, parts []syntax.WordPart, at *state) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if i == 0 {
				var home string
				if home, text = w.tilde(text, *at); home != "" {
					b.add(home)
				}
			}
			if w.spend(len(text)) && text != "" {
				b.add(unquote(text, ""))
			}
		case *syntax.SglQuoted:
			w.spend(len(part.Value))
			if part.Dollar {
				b.add(unescape(part.Value))
			} else {
				b.add(part.Value)
			}
		case *syntax.DblQuoted:
			w.quoted(b, part.Parts, "$`\\\"", at)
		case *syntax.ExtGlob:
			if strings.ContainsAny(part.Pattern.Value, "$`") {
				w.emitRisk(w.source(part), at.dir, computedText)
			}
			b.add(someName)
		default:
			value := w.value(part, at)
			if _, custom := at.get("IFS"); custom && !b.whole && exact(value) {
				value = anything
			}
			b.split(value)
		}
	}
}

// quoted expands the inside of double quotes or of a here-document.
func (w *walker) quoted(b *builder, parts []syntax.WordPart, special string, at *state) {
	if len(parts) == 0 {
		b.add("")
	}
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			w.spend(len(lit.Value))
			b.add(unquote(lit.Value, special))
			continue
		}
		value := w.value(part, at)
		if param, ok := part.(*syntax.ParamExp); ok && value == "" && isWholeArray(param) {
			continue
		}
		for i, element := range strings.Split(value, separator) {
			if i > 0 {
				b.cut()
			}
			b.add(element)
		}
	}
}

// tilde expands a leading "~", also after "name=", and returns the rest apart.
func (w *walker) tilde(text string, at state) (expanded, rest string) {
	start := 0
	if name, value, ok := strings.Cut(text, "="); ok && strings.HasPrefix(value, "~") && syntax.ValidName(name) {
		start = len(name) + 1
	}
	if !strings.HasPrefix(text[start:], "~") {
		return "", text
	}
	user, _, _ := strings.Cut(text[start+1:], "/")
	user, _, _ = strings.Cut(user, ":")
	home := anything
	switch user {
	case "", baseName(w.scope.Home):
		home = w.variable("HOME", at)
	case "+":
		home = w.variable("PWD", at)
	case "-":
		home = w.variable("OLDPWD", at)
	}
	w.spend(len(home))
	return text[:start] + home, text[start+1+len(user):]
}

// value returns what a substitution expands to.
func (w *walker) value(part syntax.WordPart, at *state) string {
	value := anything
	switch part := part.(type) {
	case *syntax.ParamExp:
		if w.enter() {
			value = w.parameter(part, at)
		}
		w.leave()
	case *syntax.CmdSubst:
		value = strings.TrimRight(w.capture(func() { w.subshell(part.Stmts, *at) }), "\n")
		if len(part.Stmts) == 1 && part.Stmts[0].Cmd == nil {
			value = anything // $(<file)
		}
	case *syntax.ProcSubst:
		value = w.processSubstitution(part, *at)
	case *syntax.ArithmExp:
		w.scan(part, at)
		value = someName
	}
	if !w.spend(len(value)) {
		return anything
	}
	return value
}

func (w *walker) processSubstitution(part *syntax.ProcSubst, at state) string {
	stdin := w.stdin
	if part.Op == syntax.CmdOut {
		stdin = anything
	}
	text := w.capture(func() { w.withStdin(stdin, func() { w.subshell(part.Stmts, at) }) })
	pipe := pipePrefix + strconv.Itoa(63+len(w.written))
	w.noteWrite(pipe, text)
	return pipe + standIn
}

// scan describes the commands inside an arithmetic or test expression, and
// forgets the variables that it assigns.
func (w *walker) scan(root syntax.Node, at *state) {
	// Each operator of a flat sum is a level of the tree, so more is allowed here.
	const maxLevels = 16 * MaxDepth
	level := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			level--
			return false
		case *syntax.Word:
			if w.enter() {
				w.text(node, at)
			}
			w.leave()
			return false
		case *syntax.BinaryArithm:
			if op := node.Op.String(); strings.HasSuffix(op, "=") && !list("== != <= >=").has(op) {
				w.setNumber(node.X, at)
			}
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				w.setNumber(node.X, at)
			}
		}
		if level++; level > maxLevels && w.err == nil {
			w.err = ErrTooDeep
		}
		return w.spend(wordCost)
	})
}

// setNumber notes that arithmetic gave a variable some number.
func (w *walker) setNumber(target syntax.ArithmExpr, at *state) {
	if name, ok := target.(*syntax.Word); ok && name.Lit() != "" {
		*at = w.set(*at, name.Lit(), someName)
	}
}
