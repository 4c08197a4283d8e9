package mask

import (
	"slices"
	"strings"
)

// numeral is a run of digits in groups, as people write phone and card numbers.
type numeral struct {
	start  int
	plus   bool
	groups [10]group
	n      int
}

type group struct {
	// digits counts those of this group, and total those up to its end.
	digits, total, end int
	// before is the separator before it; in brackets, it is '('.
	before byte
}

// number masks the address or number that starts with the digit at i.
func (sc *scanner) number(i int) int {
	s := sc.s
	word, before := skip(s, i, isAlnum), at(s, i-1)
	if i < sc.identifierEnd || before == '_' || (before == '.' && isDigit(at(s, i-2)) || before == '-' && isAlnum(at(s, i-2))) && i > sc.floor+1 {
		return word
	}
	end := 0
	switch after := at(s, word); {
	case after == '.' && word-i <= 3:
		end = sc.ipv4(i)
	case after == ':' && (word-i == 3 || word-i == 4):
		end = sc.ipv6(i)
	}
	if end > 0 {
		return end
	}
	var num numeral
	num.read(s, i)
	for n := num.n; n > 0 && num.groups[n-1].total >= 7; n-- {
		if num.n = n; endsNumber(s, num.groups[n-1].end) {
			if end := sc.identify(&num); end > 0 {
				return end
			}
		}
	}
	return word
}

func (num *numeral) read(s string, i int) {
	num.start = i
	var before byte
	if at(s, i-1) == '+' && !isAlnum(at(s, i-2)) {
		num.plus = true
		num.start--
	}
	if at(s, num.start-1) == '(' && at(s, skip(upTo(s, i+6), i, isDigit)) == ')' {
		before = '('
		num.start--
	}
	for total := 0; num.n < len(num.groups); {
		end := skip(upTo(s, i+20), i, isDigit)
		total += end - i
		if end == i || total > 19 || before == '(' && at(s, end) != ')' {
			return
		}
		num.groups[num.n] = group{end - i, total, end, before}
		num.n++
		if i = end; before == '(' {
			i++
		}
		if before = at(s, i); oneOf(before, " -./") {
			i++
		}
		if at(s, i) == '(' {
			before = '('
			i++
		}
	}
}

// endsNumber reports whether the digits before i are not the start of something longer.
func endsNumber(s string, i int) bool {
	switch next := at(s, i+1); at(s, i) {
	case 'x':
		return isDigit(next)
	case '.', ':':
		return !isDigit(next)
	case '-':
		return !isAlnum(next) || hasWord(s, i, i+2, phoneWords)
	case '_':
		return false
	}
	return !isAlnum(at(s, i))
}

func (sc *scanner) identify(num *numeral) int {
	last := num.groups[num.n-1]
	start, end := num.start, last.end
	text := sc.s[start:end]
	switch {
	case !num.plus && (num.isDate() || num.n == 2 && last.before == '.'):
		return 0
	case last.total >= 12 && sc.isCard(num):
		return sc.add(num.groups[0].end-num.groups[0].digits, end, card(text))
	case last.total == 9 && !num.plus && sc.isSSN(num):
		return sc.add(start, end, removed(governmentField))
	case last.total <= 15 && sc.isPhone(num):
		if at(sc.s, end) == 'x' {
			end = skip(sc.s, end+1, isDigit)
		}
		return sc.add(start, end, sc.m.phone(text))
	}
	return 0
}

// has reports whether the groups from the given one on have these sizes.
func (num *numeral) has(from int, sizes ...int) bool {
	return slices.EqualFunc(num.groups[from:num.n], sizes, func(g group, size int) bool { return g.digits == size })
}

// joinedBy reports whether one of the separators stands between all the groups.
func (num *numeral) joinedBy(separators string) bool {
	for _, g := range num.groups[1:num.n] {
		if g.before != num.groups[1].before || !oneOf(g.before, separators) {
			return false
		}
	}
	return num.groups[0].before == 0
}

// isDate also takes a date that has more numbers after it.
func (num *numeral) isDate() bool {
	g := &num.groups
	if num.n < 3 || g[1].before != g[2].before || !oneOf(g[1].before, "-./") || g[1].digits > 2 || num.n > 3 && g[3].before == g[1].before {
		return false
	}
	return g[0].digits == 4 && g[2].digits <= 2 || g[0].digits <= 2 && g[2].digits == 4
}

func (sc *scanner) isSSN(num *numeral) bool {
	end := num.groups[num.n-1].end
	grouped := num.has(0, 3, 2, 4) && num.joinedBy("- .")
	if grouped && num.groups[1].before == '-' {
		return !strings.HasPrefix(sc.s[num.start:], "000-00")
	}
	return (grouped || num.n == 1) && sc.hasWordNear(ssnWords, num.start, end)
}

func (sc *scanner) isPhone(num *numeral) bool {
	first, last := num.groups[0], num.groups[num.n-1]
	lead := sc.s[first.end-first.digits : first.end]
	if num.plus && lead[0] != '0' {
		decimal := num.n == 2 && last.before == '.' && (last.digits < 9 || first.digits > 3)
		if last.total >= 8 && !decimal && !num.isDate() && (lead[0] != '1' || last.total == 11) {
			return true
		}
	}
	area := 0
	if lead == "1" || lead == "001" {
		area = 1
	}
	if num.has(area, 3, 3, 4) && (num.groups[area].before == '(' || oneOf(last.before, "-.")) {
		return !listed(machineNumbers, sc.wordBefore(num.start))
	}
	if num.has(0, 3, 3, 4) && sc.isSpacedInProse(num) {
		return true
	}
	return sc.isNationalPhone(num, lead)
}

// isSpacedInProse tells a North American number with spaces from a row of three figures.
func (sc *scanner) isSpacedInProse(num *numeral) bool {
	s, end := sc.s, num.groups[2].end
	text := s[num.start:end]
	dialable := num.joinedBy(" ") && !num.plus && text[0] >= '2' && text[1:3] != "00" && text[4] >= '2'
	return dialable && at(s, num.start-1) == ' ' && isLower(at(s, num.start-2)) && !isDigit(at(s, skip(s, end, isBlank))) &&
		!listed(machineNumbers, sc.wordBefore(num.start))
}

// isQuantity reports whether a number has a unit, or is an access log's status and size.
func (sc *scanner) isQuantity(num *numeral) bool {
	s, end := sc.s, num.groups[num.n-1].end
	unit := skip(upTo(s, end+2), end, isBlank)
	return listed(units, strings.ToLower(s[unit:skip(upTo(s, unit+8), unit, isLetter)])) ||
		num.n == 2 && num.groups[0].digits == 3 && strings.HasSuffix(s[:num.start], `" `)
}

func (sc *scanner) isNationalPhone(num *numeral, lead string) bool {
	last := num.groups[num.n-1]
	for _, g := range num.groups[min(2, num.n):num.n] {
		if g.digits < 2 || g.before == '/' {
			return false
		}
	}
	// Seconds since 1970 have ten digits and start with a 1, and no national number does.
	if last.total > 12 && !strings.HasPrefix(lead, "00") || num.n == 1 && last.total == 10 && lead[0] == '1' || oneOf(at(sc.s, num.start-1), "$/") {
		return false
	}
	if listed(machineNumbers, sc.wordBefore(num.start)) || sc.isQuantity(num) {
		return false
	}
	// Little else has an area code in brackets.
	if area := num.groups[0]; area.before == '(' && area.digits >= 2 && num.n >= 3 && last.digits >= 3 && last.before != '.' {
		return true
	}
	countable := num.n == 1 && last.total < 10 && lead[0] != '0'
	if countable && isBlank(at(sc.s, num.start-1)) && isBlank(at(sc.s, num.start-2)) && !strings.Contains(sc.s[max(0, num.start-nearBytes):num.start], ":") {
		return false // in a column
	}
	return sc.hasWordNear(phoneWords, num.start, last.end) || num.n > 1 && sc.hasWordNear(vaguePhoneWords, num.start, last.end) ||
		!countable && (sc.hasWordNear(countedPhoneWords, num.start, last.end) || sc.hasForeignPhoneWord(num.start))
}

func (sc *scanner) hasForeignPhoneWord(start int) bool {
	before := sc.s[max(0, start-nearBytes):start]
	if all(before, func(b byte) bool { return b < 0x80 }) {
		return false
	}
	return mentions(before, strings.Fields(foreignPhoneWords)...)
}
