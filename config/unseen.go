package config

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// UnseenCharacter explains why a shell line may have failed, if it has a character that looks like
// a space or like nothing, as text from a web page often does. Otherwise it returns "".
func UnseenCharacter(key, line string) string {
	i := strings.IndexFunc(line, func(r rune) bool {
		return r == '\r' || r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
	})
	if i < 0 {
		return ""
	}
	r, _ := utf8.DecodeRuneInString(line[i:])
	name := "an invisible character"
	if r == '\u00a0' || r == '\u202f' {
		name = "a no-break space"
	}
	where := "at its start"
	if words := strings.Fields(line[:i]); len(words) > 0 {
		where = fmt.Sprintf("after %q", words[len(words)-1])
	}
	return fmt.Sprintf("%s has %s (%U) %s, which the shell takes for part of a word; type it again with plain spaces", key, name, r, where)
}
