package mask

import "strings"

// jsonState is a place in a JSON document. No token of JSON spans lines, so a
// document can be masked a line at a time, and nothing of it need be held.
type jsonState struct {
	stack  [maxDepth]frame
	depth  int
	expect expect
	// field is that of the next value.
	field  field
	values int
	// labels is set when the next value may name the one after it.
	labels bool
}

type frame struct {
	object bool
	field  field
	// named is what a member such as "name": "birthdate" says of the "value" beside it.
	named field
}

type expect uint8

const (
	aValue expect = iota
	aKey
	aColon
	aComma
)

// opensJSON reports whether the bracket at i is likely to start a document.
func opensJSON(s string, i int) bool {
	switch next := skip(s, i+1, isBlank); {
	case next == len(s), s[next] == '"':
		return true
	case s[i] == '{':
		return false
	default:
		return s[next] == '{' || s[next] == '[' || i == 0 && s[len(s)-1] == ']' && isDigit(s[next]) && strings.Contains(s, ",")
	}
}

// walk masks JSON from i until its document or the text ends. At a mistake it
// forgets the document, and returns the start of the member that has it.
func (sc *scanner) walk(st *jsonState, i int) int {
	member := i
	for s := sc.s; sc.m.err == nil; {
		if i = skip(s, i, isSpace); i == len(s) {
			return i
		}
		was := st.expect
		end := sc.step(st, i)
		if end < 0 {
			st.depth, st.expect = 0, aValue
			return member
		}
		if st.depth == 0 {
			st.expect = aValue
			return end
		}
		if i = end; st.expect != aColon && was != aColon {
			member = i
			sc.settle()
		}
	}
	return len(sc.s)
}

// step reads one token, and returns its end, or -1.
func (sc *scanner) step(st *jsonState, i int) int {
	top := st.stack[max(st.depth-1, 0)]
	switch b := sc.s[i]; {
	case st.depth > 0 && st.expect != aColon && (b == '}' && top.object || b == ']' && !top.object):
		st.depth--
		st.expect = aComma
	case st.expect == aComma && b == ',':
		st.enter(top)
	case st.expect == aColon && b == ':':
		st.expect = aValue
	case st.expect == aKey && b == '"':
		end, name := sc.jsonString(i, plain)
		st.expect, st.field = aColon, sc.m.meaning(name).inData.within(top.field)
		st.labels = listed(labelNames, name)
		if inherited := max(top.named, top.field); inherited > bareName && listed(wrapperNames, name) {
			st.field = inherited
		}
		return end
	case st.expect == aValue:
		return sc.jsonValue(st, i)
	default:
		return -1
	}
	return i + 1
}

// enter gets ready for a member of f.
func (st *jsonState) enter(f frame) {
	st.field, st.expect, st.labels = f.field, aValue, false
	if f.object {
		st.expect = aKey
	}
}

func (sc *scanner) jsonValue(st *jsonState, i int) int {
	if st.values++; st.values > maxValues {
		sc.m.fail(errTooMany)
	}
	s := sc.s
	st.expect = aComma
	if n := placeholderLen(s[i:]); s[i] == '[' && n > 0 {
		// A number was a known secret.
		sc.add(i, i+n, quote(s[i:i+n]))
		return i + n
	}
	switch s[i] {
	case '{', '[':
		if st.depth == maxDepth {
			sc.m.fail(errTooDeep)
			return -1
		}
		st.stack[st.depth] = frame{object: s[i] == '{', field: st.field}
		st.enter(st.stack[st.depth])
		st.depth++
		return i + 1
	case '"':
		end, text := sc.jsonString(i, st.field)
		if st.labels && st.depth > 0 {
			st.stack[st.depth-1].named = sc.m.meaning(text).inText
		}
		return end
	}
	end := skip(s, i, func(b byte) bool { return isAlnum(b) || inNumber(b) })
	literal := s[i:end]
	isNumber := count(literal, isDigit) > 0 && all(literal, inNumber)
	switch after := at(s, skip(s, end, isSpace)); {
	case after != 0 && !oneOf(after, ",]}"), !isNumber && literal != "true" && literal != "false" && literal != "null":
		return -1
	case isNumber && (st.field.personal() || len(literal) >= 12), literal != "null" && st.field == companyField:
		if masked := sc.m.inner(literal, st.field); masked != literal {
			sc.add(i, end, quote(masked))
		}
	case literal != "null" && st.field == healthField:
		sc.add(i, end, quote(removed(healthField)))
	}
	return end
}

// jsonString masks the string at i, and returns its end, or -1, and what it said.
func (sc *scanner) jsonString(i int, f field) (int, string) {
	end := stringEnd(sc.s, i)
	if end < 0 {
		return -1, ""
	}
	text := unquote(sc.s[i:end])
	clean := text
	if len(text) != end-i-2 {
		clean = sc.m.c.redact(text) // an escape can hide a secret
	}
	if clean = sc.m.inner(clean, f); clean != text {
		quoted := quote(clean)
		sc.add(i+1, end-1, quoted[1:len(quoted)-1])
	}
	return end, text
}
