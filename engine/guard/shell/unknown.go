package shell

import (
	"slices"
	"strings"
)

const (
	// maxSearched is how many of an unknown program's words are looked up in the table.
	maxSearched = 16
	// maxSubcommands is how deep its subcommands may go, as in "tool flags delete".
	maxSubcommands = 3

	destroyingVerbs list = "delete del destroy drop purge wipe erase remove rm truncate terminate nuke prune " +
		"uninstall deprovision decommission teardown revoke expunge obliterate"
	// lookingVerbs take any word as their topic, as in "tool search delete".
	lookingVerbs list = "help test tests spec search grep find query explain man docs doc show list ls get describe lint check"
	// everydayWords are programs in the table, but far more often a tool's own subcommand.
	everydayWords list = "at batch cap dep port snap security screen service mail slack mount route ip host defaults history " +
		"wall gist keyring script test true false set unset export local read wait type help hash link install task " +
		"source file stat sync last top free join split sort diff patch rename expand format column dir bundle " +
		"k mc lt ab np b2 ed ex hey w su lp : . ["
	// proseOptions take a text for people, whatever word it starts with.
	proseOptions list = "-m --message --msg --title --body --text --description --comment --subject --prompt --query --pattern --grep --name"
)

// unknown describes a program that is not in the table. It may be a wrapper, so
// a command among its arguments is judged too.
func (w *walker) unknown(c call) {
	w.spend(searchCost)
	part := c.part()
	part.Unknown, part.Opaque = true, true
	part.Files = w.mentions(c, c.args[1:])
	if strings.Contains(c.args[0].text, "/") {
		part.Files = w.addMention(part.Files, c.args[0], c.env.dir)
	}
	start := w.commandStart(c.args)
	// "tool deploy" names a task as plainly as "deploy.sh" does.
	task := len(c.args) > 1 && !strings.ContainsAny(c.args[1].text, "/. ") && isNamedToShip(c.args[1].text)
	if task {
		part.Action += " " + c.args[1].String()
	}
	if task || isNamedToShip(c.args[0].text) {
		part.Risk = namedToShip
	} else if words := destroyingSubcommand(c.args[1:min(start+1, len(c.args))]); words != nil {
		part.Action, part.Risk = part.Action+" "+strings.Join(words, " "), namedToDestroy
	}
	w.withInvocation(invocation{part.Argv[0], splitArguments(c, nil, "")}, func() {
		w.emit(part)
		w.capture(func() {
			w.quotedCommands(c, c.args[:start])
			w.program(c.withArgs(c.args[start:]))
		})
	})
	w.print(anything)
}

// commandStart returns where a known command starts among a call's words, or their number.
func (w *walker) commandStart(args []word) int {
	for i := 1; i < len(args); i++ {
		if marked := args[i-1].text == "--"; (marked || i <= maxSearched) && w.isCommand(args[i:], marked) {
			return i
		}
	}
	return len(args)
}

// isCommand reports whether words that might be anything read as a known command.
// marked says that the caller has said so, with "--".
func (w *walker) isCommand(args []word, marked bool) bool {
	file := args[0].text
	if !exact(file) || file == "" || file[0] == '-' || strings.ContainsAny(file, " \n=") || !w.spend(searchCost) {
		return false
	}
	if strings.Contains(file, "/") && !strings.Contains(file, "bin/") {
		return marked && strings.HasSuffix(file, ".sh") && isNamedToShip(file)
	}
	name, entry := w.findProgram(file)
	switch {
	case entry == nil:
		return false
	case marked || strings.Contains(file, "/"):
		return true
	case everydayWords.has(name) || file != strings.ToLower(file):
		return false
	}
	// A name alone is mostly a topic, as in "./test.sh mysql".
	return len(args) > 1 || w.stdin != "" || entry.settings.get(keyRisk) != ""
}

// quotedCommands follows the arguments that hold a whole line, as in --exec "git push".
func (w *walker) quotedCommands(c call, args []word) {
	for i := 1; i < min(len(args), maxSearched+1); i++ {
		option, text := args[i-1].text, args[i].text
		if name, value, ok := strings.Cut(text, "="); ok && strings.HasPrefix(name, "-") {
			option, text = name, value
		}
		if !proseOptions.has(option) {
			w.likelyScript(c, text, false)
		}
	}
}

// likelyScript follows a text that may be prose, if it is valid shell and,
// unless sure is set, starts like a known command. It is not a risk for having
// gaps, as text given to a shell is.
func (w *walker) likelyScript(c call, text string, sure bool) {
	if !w.spend(len(text)) {
		return
	}
	text = strings.NewReplacer(anything, "${_}", someName, "_", standIn, "").Replace(text)
	var words []word
	for field := range strings.FieldsSeq(text) {
		if len(words) > 0 || !strings.Contains(field, "=") {
			words = append(words, literal(field))
		}
		if len(words) == 2 {
			break
		}
	}
	isGap := func(a word) bool { return strings.Trim(a.text, "${_}") == "" }
	if slices.ContainsFunc(words, isGap) || !sure && (len(words) < 2 || !w.isCommand(words, false)) {
		return
	}
	if _, err := parse(text); err == nil || Refused(err) {
		w.withStdin("", func() { w.childShell(c, text, nil) })
	}
}

// destroyingSubcommand returns the leading words of a call if the last of them
// is a verb such as "delete", "delete-bucket" or "db:drop".
func destroyingSubcommand(args []word) (words []string) {
	depth := 0
	for i, arg := range args[:min(len(args), maxSearched)] {
		text := strings.ToLower(arg.text)
		// What follows an option may be its value, so it proves nothing unless it is the verb.
		loose := i > 0 && strings.HasPrefix(args[i-1].text, "-") && !strings.Contains(args[i-1].text, "=")
		isWord := text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-_:") == ""
		switch {
		case text == "--" || !loose && lookingVerbs.has(text) || depth == maxSubcommands:
			return nil
		case strings.HasPrefix(text, "-"):
		case isWord && isDestroying(text) && (!loose || !proseOptions.has(args[i-1].text)):
			return append(words, arg.text)
		case loose:
		case !isWord:
			return nil
		default:
			words, depth = append(words, arg.text), depth+1
		}
	}
	return nil
}

func isDestroying(subcommand string) bool {
	groups := strings.Split(subcommand, ":")
	verb, _, _ := strings.Cut(strings.ReplaceAll(groups[len(groups)-1], "_", "-"), "-")
	return destroyingVerbs.has(verb) && !slices.ContainsFunc(groups, lookingVerbs.has)
}

func (w *walker) mentions(c call, args []word) (files []File) {
	for _, arg := range args {
		files = w.addMention(files, arg, c.env.dir)
	}
	return files
}
