package shell

import (
	"cmp"
	"slices"
	"strings"
)

// The values of "prints". They let a substitution or a pipe be followed.
const (
	// printsName is one word without a slash, such as a date.
	printsName = "name"
	// printsJob is the id of a process that the agent may stop.
	printsJob = "job"
	// printsPaths is paths below those that the call lists or reads.
	printsPaths = "paths"
	// printsInput is standard input as it is, and printsLines some lines of it.
	printsInput = "input"
	printsLines = "lines"
	// printsRoot is the top of the project.
	printsRoot = "root"
	// printsSettings is shell text that only sets variables.
	printsSettings = "settings"
	printsUnknown  = "unknown"
)

// temporaryName stands for the name that mktemp chooses.
const temporaryName = "tmp.XXXXXXXXXX"

// printed returns what a call writes to its standard output, with gaps.
func (w *walker) printed(name string, c call, a *arguments, part Part) string {
	if name == "tee" {
		for _, file := range part.Files {
			w.noteWrite(file.Path, w.stdin)
		}
		return cmp.Or(w.stdin, anything)
	}
	if w.stdout == nil {
		return ""
	}
	switch name {
	case "cd", "true", "false", ":", "test", "[", "export", "read", "exit", "sleep", "mkdir":
		return ""
	case "echo":
		return echoed(c.args[1:])
	case "printf":
		return w.formatted(c.args[1:])
	case "pwd":
		return cmp.Or(c.env.dir, anything) + "\n"
	case "mktemp":
		return w.temporary(c, a)
	case "dirname", "basename", "realpath", "which":
		return pathTool(name, a.operands, c.env.dir)
	case "find":
		return w.foundText(c)
	}
	return w.printedByTable(a, part)
}

func (w *walker) printedByTable(a *arguments, part Part) string {
	switch a.settings.get(keyPrints) {
	case printsName:
		if !slices.ContainsFunc(a.operands, func(o word) bool { return computed(o.text) || strings.Contains(o.text, "/") }) {
			return someName
		}
	case printsJob:
		return w.job(a, part)
	case printsSettings:
		return ":" + standIn
	case printsRoot:
		if part.Dir == w.scope.Cwd {
			return part.Dir + standIn
		}
	case printsInput:
		if len(a.operands) == 0 {
			return cmp.Or(w.stdin, anything)
		}
	case printsLines:
		if len(part.Files) == 0 && w.spend(len(w.stdin)) && strings.Contains(w.stdin, standIn) {
			return w.stdin
		}
	case printsPaths:
		return w.listing(part)
	}
	return anything
}

// listing returns stand-ins for the paths below those that a part looks at.
func (w *walker) listing(part Part) string {
	var b strings.Builder
	for _, file := range part.Files {
		switch {
		case file.Computed:
			return anything
		case hasGlob(file.Path):
			b.WriteString(file.Path + standIn + "\n")
		default:
			b.WriteString(file.Path + "/" + someName + standIn + "\n")
		}
	}
	if part.Dir != w.scope.Cwd && b.Len() == 0 {
		return cmp.Or(part.Dir, anything) + "/" + someName + standIn + "\n"
	}
	return cmp.Or(b.String(), "./"+someName+standIn+"\n")
}

func echoed(args []word) string {
	for len(args) > 0 && list("-n -e -E -ne -en").has(args[0].text) {
		args = args[1:]
	}
	// Some shells read backslashes without -e, and that reading hides less.
	return unescape(strings.Join(texts(args), " ")) + "\n"
}

// formatted follows printf as far as %s goes.
func (w *walker) formatted(args []word) string {
	if args = withoutOptions(args); len(args) == 0 {
		return ""
	}
	pieces := strings.Split(unescape(args[0].text), "%s")
	if strings.Contains(strings.Join(pieces, ""), "%") {
		return anything
	}
	var b strings.Builder
	for rest := args[1:]; w.spend(len(args[0].text) + 1); {
		for i, piece := range pieces {
			if i > 0 && len(rest) > 0 {
				b.WriteString(rest[0].text)
				rest = rest[1:]
			}
			b.WriteString(piece)
		}
		if len(rest) == 0 || len(pieces) == 1 {
			break
		}
	}
	return b.String()
}

// temporary returns a stand-in for the path that mktemp makes.
func (w *walker) temporary(c call, a *arguments) string {
	dir, name := w.variable("TMPDIR", c.env), temporaryName
	if _, set := c.env.get("TMPDIR"); !set && w.scope.Temp == "" {
		dir = "/tmp"
	}
	chosen := slices.Concat(a.valuesOf("-p", false), a.valuesOf("--tmpdir", false))
	if len(chosen) > 0 {
		dir = chosen[0].text
	}
	if len(a.operands) > 0 {
		if name = a.operands[0].text; len(chosen) == 0 && !a.has("-t") && !a.has("--tmpdir") {
			return name + standIn
		}
	}
	return dir + "/" + name + standIn
}

func pathTool(name string, operands []word, dir string) string {
	if len(operands) == 0 {
		return anything
	}
	file := operands[0]
	switch base := baseName(file.text); {
	case name == "basename" && exact(file.text) && len(operands) == 1:
		return base
	case name == "basename":
		return someName
	case computed(file.text) || len(operands) > 1:
		return anything
	case name == "which":
		return anything + "/" + base
	case name == "realpath":
		return cmp.Or(absolute(file.text, dir), anything) + standIn
	default:
		parent := strings.TrimSuffix(strings.TrimRight(file.text, "/"), base)
		if parent == "/" || parent == "" && strings.HasPrefix(file.text, "/") {
			return "/"
		}
		return file.with(cmp.Or(strings.TrimSuffix(parent, "/"), ".")).text
	}
}
