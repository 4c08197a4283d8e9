package mask

import "strings"

// field is what a name says of its value.
type field uint8

const (
	plain field = iota
	// identifier is a field such as orderId, whose digits mean nothing.
	identifier
	// describing is a field such as phoneType, which takes nothing from its parent.
	describing
	// person and thing say what a bare name inside them is the name of.
	person
	thing

	// From here on a value is personal, if it looks like one of that field.
	bareName
	emailField
	userField
	contactField
	cardField
	placeField
	tokenField

	// From here on everything inside a value is personal too.
	nameField
	phoneField
	companyField
	addressField
	geoField
	birthField
	governmentField
	bankField
	codeField
	healthField
	credentialField
)

func (f field) personal() bool { return f >= bareName }

// within returns what a member's field means inside its parent's.
func (f field) within(parent field) field {
	switch {
	case parent == companyField:
		return parent
	case f == bareName && (parent == person || parent == userField || parent == contactField || parent == cardField):
		return nameField
	case f == bareName && parent == thing:
		return plain
	case f == plain && parent == cardField:
		return parent
	case f == plain && parent == bareName:
		return bareName
	case parent >= nameField && (f == plain || f == person || f == thing || f == bareName):
		return parent
	}
	return f
}

// meaning holds two readings of a name. Free text has names in it by accident,
// so there only the last word that counts is read.
type meaning struct{ inText, inData field }

const maxName = 64

func (m *masker) meaning(name string) meaning {
	if len(name) > maxName || name == "" {
		return meaning{}
	}
	known, ok := m.names[name]
	if !ok {
		if len(m.names) > 4096 {
			clear(m.names)
		}
		known = m.readName(name)
		m.names[strings.Clone(name)] = known
	}
	return known
}

func (m *masker) readName(name string) meaning {
	if m.company[normalName(name)] || m.company[normalName(name[strings.LastIndexByte(name, '.')+1:])] {
		return meaning{companyField, companyField}
	}
	words := wordsOf(name)
	if len(words) == 0 {
		return meaning{}
	}
	if f := classify(words); f != plain {
		return meaning{f, f}
	}
	for n := len(words) - 1; n > 0; n-- {
		if n == 1 && listed(wholePhoneNames, words[0]) {
			break
		}
		if f := classify(words[:n]); f >= nameField || f == emailField && len(words) == 2 && listed(" to from cc bcc ", words[1]) {
			return meaning{plain, f}
		}
	}
	return meaning{}
}

// normalName drops a name's case and separators.
func normalName(name string) string {
	return only(strings.ToLower(name), func(b byte) bool { return isAlnum(b) || b >= 0x80 })
}

// wordsOf splits homePhone2, HOME_PHONE and home-phone alike.
func wordsOf(name string) (words []string) {
	for i := 0; i < len(name); {
		if !isLetter(name[i]) {
			i++
			continue
		}
		end := skip(name, i, isUpper)
		switch {
		case end-i <= 1:
			end = skip(name, end, isLower)
		case at(name, end) == 's' && !isLower(at(name, end+1)):
			end++
		case isLower(at(name, end)):
			end--
		}
		words, i = append(words, strings.ToLower(name[i:end])), end
	}
	return words
}

func classify(words []string) field {
	last := words[len(words)-1]
	before := ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	if f := byPhrase(before + last); f != plain {
		return f
	}
	if len(words) > 2 {
		if f := byPhrase(words[len(words)-3] + before + last); f != plain {
			return f
		}
	}
	switch {
	case before == "" && listed(wholePhoneNames, last):
		return phoneField
	case listed(numberWords, last) && listed(phoneNumberOwners, before):
		return phoneField
	case listed(numberWords, last) && listed(identifierOwners, before), listed(identifierWords, last):
		return identifier
	case listed(describingWords, last):
		return describing
	case before != "" && listed(" details info data ", last) && listed(people, before):
		return person
	case before != "" && (listed(numberWords, last) || listed(neutralWords, last)):
		if f := classify(words[:len(words)-1]); f.personal() && (f != userField && f != bareName || !listed(numberWords, last)) {
			return f
		}
		return plain
	}
	return byWord(before, last)
}

func byWord(before, last string) field {
	switch last {
	case "name", "names":
		return nameOf(before)
	case "address", "addresses", "addr":
		if listed(machineWords, before) {
			return plain
		}
		return addressField
	case "token":
		if listed(pagingWords, before) {
			return identifier
		}
		return tokenField
	}
	for _, word := range [...]string{last, strings.TrimSuffix(last, "s")} {
		if f := byPhrase(word); f != plain {
			return f
		}
		switch {
		case listed(people, word):
			return person
		case listed(things, word):
			return thing
		}
	}
	if strings.HasSuffix(last, "id") && !strings.HasSuffix(last, "aid") && !strings.HasSuffix(last, "alid") {
		return identifier
	}
	return plain
}

func nameOf(owner string) field {
	switch {
	case owner == "":
		return bareName
	case listed(people, owner) || listed(nameParts, owner):
		return nameField
	case owner == "display":
		return bareName
	}
	return plain
}
