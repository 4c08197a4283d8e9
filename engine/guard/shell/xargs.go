package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// xargs runs its command on the items of its input. parallel is read alike.
func (w *walker) xargs(name string, c call, a *arguments) {
	command, input := a.operands, cmp.Or(w.stdin, anything)
	if i := slices.IndexFunc(command, func(a word) bool { return a.text == ":::" }); i >= 0 {
		command, input = command[:i], strings.Join(texts(command[i+1:]), "\n")
	}
	if a.hasAny("-a --arg-file -d --delimiter") || !w.spend(len(input)) {
		input = anything
	}
	mark := ""
	if a.hasAny("-i --replace") || name == "parallel" {
		mark = "{}"
	}
	for _, value := range slices.Concat(a.valuesOf("-I", false), a.valuesOf("-J", false), a.valuesOf("--replace", false)) {
		mark = value.text
	}
	runs := a.xargsRuns(input, mark != "", name == "parallel" || a.hasAny("-0 --null"))
	w.withStdin("", func() {
		for _, items := range runs {
			switch {
			case len(command) == 0 && name == "xargs":
				w.print(input)
			case len(command) == 0 && len(items) > 0:
				w.childShell(c, items[0].text, nil) // each line is a command
			case mark == "" || len(items) == 0:
				w.program(c.withArgs(slices.Concat(command, items)))
			default:
				w.runOn(c.withArgs(command), mark, items[0])
			}
		}
	})
}

// xargsRuns divides input into the items of each run. With marked, a run gets one
// whole line, and with verbatim, quotes and blanks mean nothing.
func (a *arguments) xargsRuns(input string, marked, verbatim bool) (runs [][]word) {
	for line := range strings.Lines(input) {
		items := []word{{strings.TrimSuffix(line, "\n"), "{}"}}
		if !verbatim {
			items = xargsItems(strings.TrimSpace(line), !marked)
		}
		if len(items) > 0 && items[0].text != "" {
			runs = append(runs, items)
		}
	}
	all := slices.Concat(runs...)
	if len(all) > 0 && (marked || a.has("-L")) {
		return runs
	}
	for _, count := range slices.Concat(a.valuesOf("-n", false), a.valuesOf("--max-args", false)) {
		if n, _ := strconv.Atoi(count.text); n > 0 && len(all) > 0 {
			return slices.Collect(slices.Chunk(all, n))
		}
	}
	return [][]word{all}
}

// xargsItems reads a line's quotes and backslashes as xargs does.
func xargsItems(line string, split bool) (items []word) {
	var item []byte
	var quote byte
	for i := 0; i <= len(line); i++ {
		switch {
		case i == len(line) || split && quote == 0 && (line[i] == ' ' || line[i] == '\t'):
			if len(item) > 0 {
				items, item = append(items, word{string(item), "{}"}), nil
			}
		case quote != 0 && line[i] == quote:
			quote = 0
		case quote == 0 && (line[i] == '"' || line[i] == '\''):
			quote = line[i]
		case quote == 0 && line[i] == '\\' && i+1 < len(line):
			i++
			fallthrough
		default:
			item = append(item, line[i])
		}
	}
	return items
}

// runOn runs a command with item in place of mark, or at its end if it has none.
func (w *walker) runOn(c call, mark string, item word) {
	if len(c.args) == 0 {
		return
	}
	if !slices.ContainsFunc(c.args, func(a word) bool { return strings.Contains(a.text, mark) }) {
		c.args = slices.Concat(c.args, []word{literal(mark)})
	}
	// parallel hands its words to a shell.
	joins := slices.ContainsFunc(c.args, func(a word) bool { return list("; && || |").has(a.text) })
	if c.args = w.substitute(c.args, mark, item); len(c.args) > 0 && (joins || strings.Contains(c.args[0].text, " ")) {
		w.childShell(c, strings.Join(texts(c.args), " "), nil)
		return
	}
	w.program(c)
}

func (w *walker) substitute(command []word, mark string, item word) []word {
	args := slices.Clone(command)
	for i, arg := range args {
		if !w.spend(wordCost + len(arg.text) + strings.Count(arg.text, mark)*len(item.text)) {
			return nil
		}
		args[i].text = strings.ReplaceAll(arg.text, mark, item.text)
	}
	return args
}
