package markdown

import (
	"strings"
	"testing"
)

func TestOnlyProseIsLeftAndEveryOffsetHolds(t *testing.T) {
	for page, want := range map[string][2]string{
		"a\n```sh\nb\n```\nc":                    {"a c", "a c"},
		"a\r~~~\rb\r~~~\rc":                      {"a c", "a c"},
		"- a\n  ```\n  b\n  ```\n\n\nc\n\n    d": {"- a c", "- a c"},
		"a <!-- b --> `<!--` c\n<!--\nd\n--> e":  {"a `<!--` c e", "a `<!--` c e"},
		"a\n```\nb":                              {"a", "a ``` b"},
		"a\n<!--\nb":                             {"a", "a <!-- b"},
	} {
		for i, forgiving := range []bool{false, true} {
			if got := Prose(page, forgiving); len(got) != len(page) || strings.Join(strings.Fields(got), " ") != want[i] {
				t.Errorf("%q, forgiving %t: got %q", page, forgiving, got)
			}
		}
	}
}
