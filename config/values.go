package config

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func (d *decoder) text(n *node) string {
	if !d.is(n, aText) {
		return ""
	}
	return n.text
}

// word is text that may not be blank, since an empty field matches everything.
// Stray spaces would make it match nothing.
func (d *decoder) word(n *node) string {
	if !d.is(n, aText) {
		return ""
	}
	word := strings.TrimSpace(n.text)
	if word == "" {
		d.fault(n, "is empty; give it a value or remove it")
	}
	return word
}

// phrase is the words of a command. Pasted from a web page they may be joined by
// no-break spaces, and a deny would then never match.
func (d *decoder) phrase(n *node) string {
	return strings.ReplaceAll(d.word(n), noBreakSpace, " ")
}

func (d *decoder) oneOf(n *node, valid ...string) string {
	if n.shape == aText && slices.Contains(valid, n.text) {
		return n.text
	}
	got := n.shape.String()
	if n.shape == aText {
		got = strconv.Quote(shorten(n.text))
	}
	d.fault(n, `is %s; write one of "%s"`, got, strings.Join(valid, `", "`))
	return ""
}

// number reads a whole number from 1 to most.
func (d *decoder) number(n *node, most int) int { return d.within(n, 1, most) }

func (d *decoder) within(n *node, least, most int) int {
	if n.shape != anInteger {
		d.fault(n, "is %s; write a whole number from %d to %d", n.shape, least, most)
		return 0
	}
	value, err := strconv.ParseInt(n.text, 0, 32)
	// Go would read 010 as eight; TOML and JSON forbid it.
	digits := strings.TrimLeft(n.text, "+-")
	padded := len(digits) > 1 && digits[0] == '0' && !strings.ContainsAny(digits[1:2], "xob")
	if err != nil || padded || int(value) < least || int(value) > most {
		d.fault(n, "is %s; write a whole number from %d to %d", shorten(n.text), least, most)
	}
	return int(value)
}

// words calls each for every good item of a list of text.
func (d *decoder) words(list *node, each func(word string, item *node)) {
	if list.shape != aList {
		d.fault(list, `is %s; write a list, as in ["a", "b"]`, list.shape)
		// One value without its brackets can still protect something.
		if list.shape == aText && d.policy && list.text != "" {
			each(list.text, list)
		}
		return
	}
	for _, item := range list.children {
		item.key = list.key
		if word := d.word(item); word != "" {
			each(word, item)
		}
	}
}

// list is never nil, so that an empty one can be told from none.
func (d *decoder) list(n *node) []string {
	words := []string{}
	d.words(n, func(word string, _ *node) { words = append(words, word) })
	return words
}

func (d *decoder) flag(n *node) bool {
	value, _ := strconv.ParseBool(n.text)
	return d.is(n, aBool) && value
}

// address never repeats a bad value, since a URL can be a secret.
func (d *decoder) address(n *node) string {
	text := d.word(n)
	if u, err := url.Parse(text); text != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
		d.fault(n, "is not a web address; start it with https://")
	}
	return text
}

func (d *decoder) folder(n *node) string {
	path := d.text(n)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		d.fault(n, "is a relative path; start it with / or ~/")
	}
	return filepath.Clean(path)
}

func (d *decoder) command(list *node) (argv []string) {
	if list.shape == aList {
		for _, item := range list.children {
			item.key = list.key
			argv = append(argv, d.text(item))
		}
	}
	if len(argv) == 0 || argv[0] == "" {
		d.fault(list, `is not a command; list the program and its arguments, as in ["./orders", "--json"]`)
		return nil
	}
	return argv
}

func (d *decoder) shortLine(n *node, text string, most int) string {
	if utf8.RuneCountInString(text) > most || strings.ContainsFunc(text, unicode.IsControl) {
		d.fault(n, "is not a short line; write at most %d characters, with no line break", most)
	}
	return text
}

func (d *decoder) label(n *node) string { return d.shortLine(n, d.word(n), 40) }
func (d *decoder) line(n *node) string  { return d.shortLine(n, d.word(n), 200) }
func (d *decoder) hint(n *node) string  { return d.shortLine(n, d.text(n), 200) }
func (d *decoder) lower(n *node) string { return strings.ToLower(d.word(n)) }

// texts reads a table of text whose keys are the author's own.
func (d *decoder) texts(table *node, read func(*node) string) map[string]string {
	all := map[string]string{}
	d.named(table, func(n *node) { all[n.key] = read(n) })
	return all
}

// choices reads a list of some of the valid words.
func (d *decoder) choices(list *node, valid []string) []string {
	chosen := []string{}
	d.words(list, func(_ string, item *node) { chosen = append(chosen, d.oneOf(item, valid...)) })
	return chosen
}
