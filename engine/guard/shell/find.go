package shell

import (
	"slices"
	"strings"
)

// allNames stands for every file, and someNames for those that a test picks.
const allNames, someNames = "*", "?" + someName

// search is a call of find, whose arguments are a language of their own.
type search struct {
	roots []word
	// names are the globs that what is found must match, one or another.
	names   []string
	deletes bool
	// reshapes is set when it prints something other than paths.
	reshapes bool
	outputs  []word
	commands [][]word
}

func parseSearch(args []word) search {
	var s search
	for len(args) > 0 && list("-H -L -P -E -x -s").has(args[0].text) {
		args = args[1:]
	}
	for len(args) > 0 && !strings.HasPrefix(args[0].text, "-") && args[0].text != "(" && args[0].text != "!" {
		s.roots, args = append(s.roots, args[0]), args[1:]
	}
	if len(s.roots) == 0 {
		s.roots = []word{literal(".")}
	}
	s.parseExpression(args)
	return s
}

func (s *search) parseExpression(args []word) {
	// Names narrow the search only if each side of every -o has one.
	named, narrowed := false, true
	for i := 0; i < len(args); i++ {
		negated := i > 0 && list("! -not").has(args[i-1].text)
		switch text, rest := args[i].text, args[i+1:]; {
		case text == "-delete":
			s.deletes = true
		case text == "-o" || text == "-or":
			named, narrowed = false, narrowed && named
		case list("-exec -execdir -ok -okdir").has(text):
			end := slices.IndexFunc(rest, func(a word) bool { return a.text == ";" || a.text == "+" })
			if end < 0 {
				end = len(rest)
			}
			s.commands, s.reshapes = append(s.commands, rest[:end]), true
			i += end
		case list("-empty -regex -iregex -inum -samefile -xtype -lname -size").has(text) && !negated && !named:
			s.names, named = append(s.names, someNames), true
		case len(rest) == 0:
		case list("-fprint -fprint0 -fprintf -fls").has(text):
			s.outputs = append(s.outputs, rest[0])
		case text == "-printf":
			s.reshapes = true
		case list("-name -iname -path -ipath -wholename").has(text) && !negated && !skips(rest[1:]):
			s.names, named = append(s.names, strings.ReplaceAll(baseName(rest[0].text), anything, someName)), true
			i++
		}
	}
	if !named || !narrowed {
		s.names = []string{allNames}
	}
}

// skips reports whether the words after a test leave out what it matches.
func skips(rest []word) bool {
	return len(rest) > 1 && rest[0].text == "-prune" && list("-o -or").has(rest[1].text)
}

// found returns stand-ins for the paths that a search finds.
func (w *walker) found(s search) (paths []word) {
	for _, root := range s.roots {
		for _, name := range s.names {
			if !w.spend(wordCost + len(root.text) + len(name)) {
				return nil
			}
			paths = append(paths, word{strings.TrimSuffix(root.text, "/") + "/" + name + standIn, root.raw + "/" + display(name)})
		}
	}
	return paths
}

func (w *walker) foundText(c call) string {
	s := parseSearch(c.args[1:])
	if s.reshapes {
		return anything
	}
	return strings.Join(texts(w.found(s)), "\n") + "\n"
}

// searchFiles returns the files that find itself touches.
func (w *walker) searchFiles(c call) (files []File) {
	s := parseSearch(c.args[1:])
	for _, root := range s.roots {
		files = w.addFile(files, root, c.env.dir, Lists, true)
	}
	for _, file := range s.outputs {
		files = w.addFile(files, file, c.env.dir, Writes, false)
	}
	if s.deletes {
		for _, file := range w.found(s) {
			files = w.addLost(files, file, c.env.dir, Deletes, s.names[0] == allNames)
		}
	}
	return files
}

func (w *walker) findActions(c call) {
	s := parseSearch(c.args[1:])
	for _, command := range s.commands {
		for _, file := range w.found(s) {
			w.program(c.withArgs(w.substitute(command, "{}", file)))
		}
	}
}

// fdActions follows fd's -x, which takes the rest of the words.
func (w *walker) fdActions(c call, a *arguments) {
	i := slices.IndexFunc(c.args, func(a word) bool { return list("-x -X --exec --exec-batch").has(a.text) })
	if i < 0 {
		return
	}
	s := search{roots: []word{literal(".")}, names: []string{someName}}
	if before := splitArguments(c.withArgs(c.args[:i]), a.settings, ""); len(before.operands) > 1 {
		s.roots = before.operands[1:]
	}
	for _, file := range w.found(s) {
		w.runOn(c.withArgs(c.args[i+1:]), "{}", file)
	}
}
