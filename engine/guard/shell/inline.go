package shell

import (
	"slices"
	"strings"

	"jig/engine/sys/chars"
)

// This file finds the commands that source in another language spells out. It
// does not parse the language: if the source starts programs at all, what it
// hands to system() and its like is a command, and so is any other string or list
// of strings that reads as a known one. That finds a command in a variable, or
// behind a helper function, too.

const (
	// starters are the functions and modules that start programs.
	starters list = "system popen Popen subprocess pexpect exec execl execlp execv execvp execSync execFile execFileSync " +
		"spawn spawnSync spawnlp spawnvp execa execaSync execaCommand Open3 shell_exec passthru proc_open " +
		"create_subprocess_shell create_subprocess_exec"
	// runners start a program only in source that also has one of the starters.
	runners list = "run call check_call check_output getoutput getstatusoutput capture2 capture3"
	// textFunctions are the functions whose strings are text to show or to look for.
	textFunctions list = "print puts log info warn warning error debug die echo write exit raise Exception Error " +
		"replace replaceAll sub gsub includes startswith startsWith in"
)

// sourceToken is a string, a name or one mark of punctuation.
type sourceToken struct {
	text   string
	quoted bool
	// runs is set for a string that the language itself runs, as Ruby does backticks.
	runs bool
}

// sources returns the source that an interpreter is given on the line, or in a file that the line writes.
func (w *walker) sources(c call, a *arguments) []string {
	sources := texts(a.pick(keyCode))
	if a.settings.get(keyCode) != "" && len(a.operands) > 0 && a.operands[0].text != "-" {
		if text, ok := w.contents(a.operands[0], c.env.dir); ok {
			sources = append(sources, text)
		}
	}
	return sources
}

// inlineCommands judges the commands in source that a call hands to an interpreter.
func (w *walker) inlineCommands(name string, c call, source string) {
	if !w.spend(4 * len(source)) {
		return
	}
	tokens := lexSource(source, !list("python pypy py ruby perl php rscript julia elixir").has(name))
	starts := slices.ContainsFunc(tokens, func(t sourceToken) bool { return !t.quoted && starters.has(t.text) })
	for i := 0; i < len(tokens); i++ {
		t, caller := tokens[i], callerOf(tokens[:i])
		// A regular expression and a database have an exec too.
		sure := t.runs || runners.has(caller) || starters.has(caller) && (caller != "exec" || strings.Contains(source, "child_process"))
		switch {
		case t.text == "kill" && !t.quoted:
			if pid := slices.IndexFunc(tokens[i:min(i+6, len(tokens))], isPid); pid > 0 {
				w.program(c.withArgs([]word{literal("kill"), literal(tokens[i+pid].text)}))
			}
		case !t.quoted, !t.runs && (!starts || textFunctions.has(caller)):
		case t.runs || strings.Contains(t.text, " "):
			w.likelyScript(c, t.text, sure)
		default:
			i += w.likelyCall(c, tokens[i:], sure)
		}
	}
}

// likelyCall judges a list of strings as a program and its arguments, and returns
// how many more tokens that took. Unless sure is set, the program must be a known one.
func (w *walker) likelyCall(c call, tokens []sourceToken, sure bool) int {
	argv, used := sourceList(tokens)
	if len(argv) == 0 || !exact(argv[0].text) || len(argv) > 1 && argv[1].text == someName || !sure && (len(argv) < 2 || !w.isCommand(argv, false)) {
		return 0
	}
	w.withStdin("", func() { w.program(c.withArgs(argv)) })
	return used - 1
}

// isPid tells a process id from a signal's number.
func isPid(t sourceToken) bool { return len(t.text) > 2 && isNumber(t.text) }

// callerOf returns the function whose first argument starts after these tokens, or some other text.
func callerOf(before []sourceToken) string {
	for _, t := range slices.Backward(before[max(0, len(before)-4):]) {
		if t.quoted {
			break
		}
		if !list("( [ f").has(t.text) {
			return t.text
		}
	}
	return ""
}

// sourceList reads `"git", ["push", remote]` as words. An item that is no plain
// string is taken for some name.
func sourceList(tokens []sourceToken) (argv []word, used int) {
	var item []sourceToken
	depth := 0
	add := func() {
		if len(item) == 2 && item[0].text == "f" {
			item = item[1:]
		}
		if len(item) == 1 && item[0].quoted {
			argv = append(argv, literal(item[0].text))
		} else if len(item) > 0 {
			argv = append(argv, literal(someName))
		}
		item = nil
	}
	for ; used < min(len(tokens), 256); used++ {
		switch t := tokens[used]; {
		case t.quoted:
			item = append(item, t)
		case depth == 0 && (t.text == "," || t.text == "[" && item == nil):
			add()
		case depth == 0 && (t.text == "=" || t.text == ":" || t.text == "{"): // named options follow
			return argv, used
		case depth == 0 && list(") ] } ;").has(t.text):
			add()
			return argv, used
		default:
			depth += strings.Count("([{", t.text) - strings.Count(")]}", t.text)
			item = append(item, t)
		}
	}
	add()
	return argv, used
}

const stringLiterals = `"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`"

var (
	// hashTokens splits up a language whose comments start with #, and slashTokens one with //.
	hashTokens    = chars.Pattern(`#.*|` + stringLiterals + `|(?:\bq[xwq]?|%[xwWqQ])(?:\([^)]*\)|\{[^}]*\}|\[[^]]*\]|/[^/\n]*/)|\$#?\w+|\w+|\S`)
	slashTokens   = chars.Pattern(`//.*|/\*(?s:.*?)\*/|` + stringLiterals + `|\w+|\S`)
	interpolation = chars.Pattern(`[$#]\{[^}]*\}|\{[\w.\[\]()]+\}|%s`)
)

// lexSource splits source up, without its comments. slashed is set for
// JavaScript and its kin, where comments start with slashes and backticks run nothing.
func lexSource(source string, slashed bool) (tokens []sourceToken) {
	pattern := hashTokens()
	if slashed {
		pattern = slashTokens()
	}
	source = strings.NewReplacer(anything, "%s", someName, "%s", standIn, "").Replace(source)
	for _, text := range pattern.FindAllString(source, -1) {
		end := text[len(text)-1:]
		t := sourceToken{quoted: true}
		switch {
		case text[0] == '#' && !slashed || len(text) > 1 && text[0] == '/':
			continue
		case len(text) == 1 || !strings.ContainsAny(end, "\"'`)}]/"):
			t = sourceToken{text: text}
		case len(text) >= 6 && (strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, "'''")):
			t.text = text[3 : len(text)-3]
		case text[0] == 'q' || text[0] == '%':
			t.text, t.runs = text[strings.IndexAny(text, "({[/")+1:len(text)-1], text[1] == 'x'
		default:
			tagged := len(tokens) > 0 && tokens[len(tokens)-1].text == "$"
			t.text, t.runs = unquote(text[1:len(text)-1], `"'\`), end == "`" && (!slashed || tagged)
		}
		if t.quoted {
			t.text = interpolation().ReplaceAllLiteralString(t.text, someName)
		}
		tokens = append(tokens, t)
	}
	return tokens
}
