package sandbox

import (
	"slices"
	"strings"
	"unicode"

	"jig/engine/sys/chars"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// assigning matches a name and the value that is spelled out for it, wherever that stands.
	assigning = chars.Pattern(`(\w+):?=(?:'([^'\n]*)'|"([^"$\x60\\\n]*)"|([^\s'"$\x60\\;&|()<>{}]*))`)
	// setStatement matches the same in fish, in its file of universal variables, and in csh.
	setStatement = chars.Pattern(`(?m)(?:\b(?:set|setenv|SETUVAR)(?:[ \t]+-[\w-]+)*[ \t]+)(\w+)[ \t:]+((?:'[^']*'|"[^"]*"|\([^\n]*\)|[^\r\n;'"])+)`)
)

// withoutSecrets returns a script that does not set the variables that the sandbox drops.
// What only a function, an alias or a comment sets goes if it is spelled out and
// looks like a secret, so that a library's own `token=$1` still works.
func (s Spec) withoutSecrets(name, text string) string {
	fish := strings.Contains(name, "fish")
	if !fish && slices.ContainsFunc(strings.Split(text, "\n"), s.maySetSecret) {
		text = s.withoutAssignments(name, text)
	}
	var shown strings.Builder
	for line := range strings.Lines(text) {
		if s.maySetSecret(line) {
			line = s.withoutLiterals(line)
		}
		shown.WriteString(line)
	}
	if !fish && !strings.Contains(text, "setenv") {
		return shown.String()
	}
	return setStatement().ReplaceAllStringFunc(shown.String(), s.withoutSetting)
}

// maySetSecret spares most files a parser, and most lines a regular expression.
func (s Spec) maySetSecret(line string) bool {
	for before, rest, ok := strings.Cut(line, "="); ok; before, rest, ok = strings.Cut(rest, "=") {
		before = strings.TrimRight(before, ":+")
		name := before[len(strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })):]
		if dropped(name, strings.Trim(rest, "'\" \r\n"), s.Config.Env) {
			return true
		}
	}
	return false
}

// isSecret takes words under a name in lower case for a library's own, as in tokens="plain extended".
func (s Spec) isSecret(name, value string) bool {
	return (name == strings.ToUpper(name) || strings.ContainsAny(value, "0123456789")) && len(SecretValues([]string{name + "=" + value}, s.Config)) > 0
}

func (s Spec) withoutLiterals(line string) string {
	at := assigning().FindStringSubmatchIndex(line)
	if at == nil {
		return line
	}
	from, to := max(at[4], at[6], at[8]), max(at[5], at[7], at[9])
	// A quoted value may be a command with assignments of its own, as an alias's is.
	if value := line[from:to]; strings.Contains(value, " ") && s.maySetSecret(value) || !s.isSecret(line[at[2]:at[3]], value) {
		to = from
	}
	return line[:from] + s.withoutLiterals(line[to:])
}

func (s Spec) withoutSetting(statement string) string {
	parts := setStatement().FindStringSubmatch(statement)
	head, name, value := strings.TrimSuffix(statement, parts[2]), parts[1], strings.Trim(parts[2], `'" `)
	command, _, _ := strings.Cut(head, " "+name)
	exports := strings.Contains(command, "x") || command == "setenv"
	if exports && dropped(name, value, s.Config.Env) || !strings.ContainsAny(value, "$(") && s.isSecret(name, value) {
		return strings.Replace(head, " "+name, " "+hiddenVariable, 1) + "1"
	}
	return statement
}

const hiddenVariable = "JIG_HIDDEN"

// withoutAssignments takes them out everywhere but in functions. It takes a script that it cannot parse one line at a time.
func (s Spec) withoutAssignments(name, text string) string {
	language := syntax.LangBash
	if strings.HasPrefix(name, ".z") || strings.HasSuffix(name, ".zsh") {
		language = syntax.LangZsh
	}
	file, err := syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(text), "")
	if err != nil {
		lines := slices.Collect(strings.Lines(text))
		for i := 0; len(lines) > 1 && i < len(lines); i++ {
			if line := lines[i]; strings.Contains(line, "export ") || isUpperAssignment(line) {
				lines[i] = s.withoutAssignments(name, line)
			}
		}
		return strings.Join(lines, "")
	}
	var assigned []*syntax.Assign
	syntax.Walk(file, func(n syntax.Node) bool {
		a, ok := n.(*syntax.Assign)
		if !ok || a.Name == nil || a.Value == nil || a.Name.Value == hiddenVariable {
			_, function := n.(*syntax.FuncDecl)
			return !function
		}
		if dropped(a.Name.Value, strings.Trim(text[a.Value.Pos().Offset():a.Value.End().Offset()], `'"`), s.Config.Env) {
			assigned = append(assigned, a)
		}
		return false
	})
	for _, a := range slices.Backward(assigned) {
		text = text[:a.Pos().Offset()] + hiddenVariable + "=1" + text[a.End().Offset():]
	}
	return text
}

func isUpperAssignment(line string) bool {
	name, _, assigns := strings.Cut(line, "=")
	return assigns && name == strings.ToUpper(name)
}
