package mask

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
)

// certainty says how sure it is that a name and a value belong together.
type certainty uint8

const (
	inProse certainty = iota // it failed for user: ann
	inPair                   // user=ann, or user: ann on a line of its own
	inData                   // JSON, or a table's column
)

// value returns the placeholder for a field's value. If the value does not look
// like one of that field, ok is false, and the caller should scan it as text.
func (m *masker) value(f field, text string, where certainty) (masked string, ok bool) {
	v := strings.TrimSpace(text)
	if v == "" || placeholderLen(v) == len(v) {
		return text, true
	}
	if f != companyField && (len(v) <= 9 && listed(emptyValues, strings.ToLower(v)) || where != inData && isNoValue(v)) {
		return "", false
	}
	if !fits(f, v, where) {
		return "", false
	}
	switch f {
	case emailField:
		return m.hashed("email", v), true
	case bareName, nameField:
		return m.hashed("name", v), true
	case userField:
		if strings.Contains(v, "@") {
			return m.hashed("email", v), true
		}
		return m.hashed("user", v), true
	case contactField, companyField:
		return m.hashed("personal", v), true
	case phoneField:
		return m.phone(v), true
	case cardField:
		return card(v), true
	}
	return removed(f), true
}

func removed(f field) string {
	return [...]string{
		addressField: "[removed:address]", geoField: "[removed:geo]", placeField: "[removed:geo]",
		birthField:      "[removed:birth-date]",
		governmentField: "[removed:government-id]", bankField: "[removed:bank-id]", codeField: "[removed:card-code]",
		healthField: "[removed:health]", credentialField: "[removed:credential]", tokenField: "[removed:credential]",
	}[f]
}

// isNoValue recognises code and blanks where a value would be.
func isNoValue(v string) bool {
	return strings.HasPrefix(v, "${") || strings.HasPrefix(v, "$(") || oneOf(v[0], "<{") || v[0] == '$' && count(v, isDigit) == 0 && all(v[1:], isSnake) ||
		len(v) == 2 && v[0] == '%' || strings.IndexFunc(v, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) < 0
}

func fits(f field, v string, where certainty) bool {
	digits, oneWord := count(v, isDigit), !strings.ContainsAny(v, " \t")
	switch f {
	case emailField:
		return where == inData
	case bareName:
		return isPersonsName(v, where)
	case nameField:
		return where == inData || !strings.ContainsAny(v, "(=/")
	case userField:
		return where == inData && digits < len(v) || oneWord && !isDigit(v[0]) && !strings.ContainsAny(v, "(/") && !listed(systemUsers, v)
	case contactField, healthField:
		return where != inProse
	case phoneField:
		return digits >= 4 && digits <= 20 && count(v, isLetter) <= 8 && (where == inData || digits >= 7)
	case cardField:
		return digits >= 12 && digits <= 19 && count(v, isLetter) == 0
	case addressField:
		return (!oneWord || !isMachineAddress(v)) && (where == inData || digits > 0)
	case geoField:
		return digits > 0 && (where == inData || strings.Contains(v, ".") && digits >= 4 && count(v, isLetter) <= 2)
	case placeField:
		point := strings.IndexByte(v, '.')
		return point > 0 && point <= 4 && skip(v, point+1, isDigit) > point+4 && count(v, isLetter) == 0
	case birthField, governmentField, bankField, codeField:
		return where == inData || digits >= 3
	case tokenField:
		return where == inData || v[0] != '/' && len(v) >= 4 && (where == inPair || digits > 0)
	}
	return f.personal()
}

func isMachineAddress(v string) bool {
	return strings.ContainsAny(v, ":/@.") || strings.HasPrefix(v, "0x") || v == "localhost"
}

// isPersonsName judges a field that is only called name, as a pod's or a firm's is too.
func isPersonsName(v string, where certainty) bool {
	words := strings.Fields(upTo(v, 80))
	if len(words) > 5 || len(words) == 1 && where != inData {
		return false
	}
	for i, word := range words {
		word = strings.Trim(word, ".,")
		lower := strings.ToLower(word)
		particle := i > 0 && i < len(words)-1 && listed(" van von der den de del da di du la le bin ibn al el ", word)
		if word == "" || isLower(word[0]) && !particle || listed(businessWords, lower) || listed(jobWords, lower) ||
			strings.IndexFunc(word, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) && !strings.ContainsRune("-'’.", r) }) >= 0 {
			return false
		}
	}
	// One word in capitals is a constant, and one with a second capital a type.
	return len(words) > 1 || count(v, isUpper) <= 1
}

// hashed stands for a value without giving it away. Equal values get equal hashes for a day.
func (m *masker) hashed(category, value string) string {
	if m.mac == nil {
		key, err := m.c.key()
		if err != nil {
			m.fail(err)
			return unparseable
		}
		m.mac = hmac.New(sha256.New, key)
	}
	if strings.ContainsAny(value, " \t\n") {
		value = strings.Join(strings.Fields(value), " ")
	}
	m.mac.Reset()
	m.scratch = append(append(append(m.scratch[:0], category...), 0), strings.ToLower(value)...)
	m.mac.Write(m.scratch)
	m.scratch = m.mac.Sum(m.scratch[:0])
	return category + "#" + hex.EncodeToString(m.scratch[:hashDigits/2])
}

func (m *masker) phone(text string) string {
	if extension := strings.IndexAny(text, "xX#"); extension > 0 && count(text[:extension], isDigit) >= 7 {
		text = text[:extension]
	}
	digits := only(strings.Replace(text, "(0)", "", 1), isDigit)
	if len(digits) > 10 {
		digits = strings.TrimPrefix(digits, "00")
	}
	if len(digits) == 11 {
		digits = strings.TrimPrefix(digits, "1")
	}
	// The last four of a short number would be most of it.
	if len(digits) < 7 {
		return m.hashed("phone", digits)
	}
	return m.hashed("phone", digits) + "-" + digits[len(digits)-4:]
}

func card(text string) string {
	digits := only(text, isDigit)
	return cardPrefix + digits[len(digits)-4:]
}
