package mask

import "strings"

// key is a name before a : or an =, in a query string, a log line, YAML, or JSON that is broken.
type key struct {
	field field
	where certainty
	// first is set when nothing but indentation is before it; quote, when it is in quotes.
	first bool
	quote byte
}

// sampled is how much of a value with no quotes is read to judge it.
const sampled = 96

// keyBefore reads the name before the separator at sep.
func (sc *scanner) keyBefore(sep int) (k key, ok bool) {
	from := max(0, sep-2*maxName)
	s := sc.s[from:sep]
	end := skipBack(s, len(s), isBlank)
	if b := at(s, end-1); isQuote(b) || b == ']' {
		k.quote = b
		end = skipBack(s, end-1, func(b byte) bool { return b == '\\' })
	}
	start := skipBack(s, end, isDotted)
	// In \nname=, the n is not the name's.
	if start > 0 && oneOf(s[start-1], `\%`) {
		start = min(end, start-1+max(1, escapeLen(s, start-1)))
	}
	if count(s[start:end], isLetter) == 0 || at(s, start-1) == '/' {
		return k, false
	}
	k.field = sc.m.meaning(s[start:end]).inText
	// A label can be several words: Date of birth.
	for words, lead := 1, start; words < 3 && sc.s[sep] == ':' && at(s, lead-1) == ' ' && isLetter(at(s, lead-2)); words++ {
		lead = skipBack(s, lead-1, isLetter)
		if f := sc.m.meaning(s[lead:end]).inText; f != k.field && (f != plain || k.field != bareName || startsLine(s, lead)) {
			k.field, start = f, lead
		}
	}
	k.first = from == 0 && startsLine(s, start)
	// As in a container's environment, the line before may name the value.
	if name, ok := strings.CutPrefix(strings.TrimLeft(sc.label, " -"), "name: "); k.first && ok && s[start:end] == "value" {
		if f := sc.m.meaning(strings.Trim(name, `"'`)).inText; f > bareName {
			k.field = f
		}
	}
	if k.first || k.quote != 0 || sc.s[sep] == '=' || oneOf(at(s, skipBack(s, start, isBlank)-1), "{,(") {
		k.where = inPair
	}
	if k.first {
		k.field = k.field.within(sc.parent)
		if sc.parent >= nameField {
			k.where = inData
		}
	}
	return k, true
}

func startsLine(s string, i int) bool {
	return skipBack(s, i, func(b byte) bool { return oneOf(b, " \t-*+<>\"'") }) == 0
}

// pair masks the value after the separator at sep, if the name before it is personal.
func (sc *scanner) pair(sep int) int {
	s := sc.s
	start := sep + 1
	switch after := at(s, start); {
	case after == s[sep] || oneOf(at(s, sep-1), ":=!<>") || s[sep] == ':' && (after == '/' || after == '='):
		return 0
	case s[sep] == ':' && isDigit(at(s, sep-1)) && isDigit(after):
		return 0
	case after == '>':
		start++
	}
	k, ok := sc.keyBefore(sep)
	if !ok || !k.field.personal() && k.field != identifier {
		return 0
	}
	if s[sep] == ':' || isBlank(at(s, sep-1)) {
		start = skip(s, start, isBlank)
	}
	if k.field == identifier {
		sc.identifierEnd = max(sc.identifierEnd, skip(upTo(s, start+maxName), start, func(b byte) bool { return isDotted(b) || isQuote(b) }))
		return 0
	}
	return sc.pairValue(k, sep, start)
}

func (sc *scanner) pairValue(k key, sep, start int) int {
	s := sc.s
	if placeholderLen(s[start:]) > 0 || oneOf(at(s, start), "{[") {
		return 0
	}
	if open := skip(upTo(s, start+8), start, func(b byte) bool { return b == '\\' }); isQuote(at(s, open)) {
		k.where = max(k.where, inPair)
		if k.quote != 0 {
			k.where = inData
		}
		end := closingQuote(s, open+1, s[start:open+1])
		if masked, ok := sc.m.value(k.field, s[open+1:end], k.where); ok {
			return sc.add(open+1, end, masked)
		}
		return 0
	}
	if isCode(s, k, sep, start) {
		return 0
	}
	end, masked := sc.bareValue(upTo(s, start+sampled), k, sep, start)
	if end > start+sampled/2 {
		end = bareEnd(s, start, k, s[sep])
		if whole, ok := sc.m.value(k.field, s[start:end], k.where); ok {
			masked = whole
		}
	}
	if end == 0 {
		return 0
	}
	// What was a number in JSON has become a text.
	if k.quote == '"' && at(s, sep-2) != '\\' {
		masked = quote(masked)
	}
	return sc.add(start, end, masked)
}

// bareValue returns the end of the value at start and what stands for it, or 0.
func (sc *scanner) bareValue(s string, k key, sep, start int) (int, string) {
	end := bareEnd(s, start, k, s[sep])
	value := s[start:end]
	if s[sep] == '=' && (k.field == nameField || k.field == bareName) {
		value = strings.ReplaceAll(value, "+", " ")
	}
	if masked, ok := sc.m.value(k.field, value, k.where); ok && masked != value {
		return end, masked
	}
	return 0, ""
}

// isCode recognises a program's text where a value with no quotes would be:
// a call, a member after an assignment, or a word after a quoted name.
func isCode(s string, k key, sep, start int) bool {
	end := skip(upTo(s, start+maxName), start, func(b byte) bool { return isSnake(b) || b == '.' })
	word := s[start:end]
	if !isLetter(at(word, 0)) || count(word, isDigit) > 0 {
		return false
	}
	spaced := s[sep] == '=' && start > sep+1
	return at(s, end) == '(' || k.quote != 0 && k.quote != ']' && !k.first || spaced && (strings.Contains(word, ".") || oneOf(at(s, end), ";["))
}

// closingQuote finds the end of a quoted value. One that is never closed ends with the line.
func closingQuote(s string, i int, mark string) int {
	for ; i < len(s); i++ {
		if strings.HasPrefix(s[i:], mark) {
			// YAML and SQL double a quote to escape it.
			if mark != "'" || at(s, i+1) != '\'' {
				return i
			}
			i++
		} else if s[i] == '\\' {
			i++
		}
	}
	return len(s)
}

// bareEnd finds the end of a value with no quotes, from what its field can hold.
func bareEnd(s string, start int, k key, sep byte) int {
	end := skip(s, start, inBareWord)
	switch f := k.field; {
	case f == phoneField || f == cardField || (f == geoField || f == placeField) && sep == ':':
		end = skip(s, start, func(b byte) bool {
			return isDigit(b) || oneOf(b, "+-.() ") || b == ',' && f != phoneField && f != cardField
		})
		if isLetter(at(s, end)) && isDigit(at(s, end-1)) && s[end] != 'x' || at(s, end) == '%' {
			return start
		}
		if at(s, end) == 'x' {
			end = skip(s, end+1, isDigit)
		}
		return max(start, skipBack(s, end, func(b byte) bool { return !isDigit(b) }))
	case k.first && sep == ':' && k.quote == 0 && !strings.Contains(s[end:], "="):
		return max(start, skipBack(s, len(s), func(b byte) bool { return oneOf(b, " \t,;") }))
	case f == credentialField || f == tokenField:
		end = skip(s, start, func(b byte) bool { return b > ' ' && !oneOf(b, "&\"\\") })
		return max(start, skipBack(s, end, func(b byte) bool { return oneOf(b, ",;)]}'") }))
	case f == userField || f == emailField || f == geoField || f == codeField:
		return end
	}
	return moreWords(s, start, end, k.field)
}

func inBareWord(b byte) bool { return b > ' ' && !oneOf(b, "&;,\"`\\)]}|") }

// moreWords extends a value while the words look like those of a name, a street or a date.
func moreWords(s string, start, end int, f field) int {
	for words := 0; words < 8 && end > start; words++ {
		next := end
		if at(s, next) == ',' && f >= addressField {
			next++
		}
		b := at(s, next+1)
		if at(s, next) != ' ' || !isUpper(b) && b < 0x80 && (!isDigit(b) || f < companyField) {
			break
		}
		stop := skip(s, next+1, inBareWord)
		if strings.ContainsAny(s[next:stop], "=:") {
			break
		}
		end = stop
	}
	return end
}
