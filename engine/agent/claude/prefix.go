package claude

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// No hook can change what a failed command printed, so commands are started
// through a script that this variable names. Unlike a rewritten command, that
// keeps cd and the user's own deny rules working.
const (
	prefixVariable = "CLAUDE_CODE_SHELL_PREFIX"
	prefixFile     = "jig-shell"
)

// writePrefix writes the script. Hooks and MCP servers are started through it
// too, and it tells the model's commands by what Claude Code puts round them.
func writePrefix(file, jig string) error {
	return store.WriteProgram(file, fmt.Appendf(nil, `#!/bin/sh
# Written by jig, which runs Claude Code's shell commands to clean their output.
case $1 in *'pwd -P >|'* | */shell-snapshots/*) exec %s %s %s "$1" ;; esac
exec /bin/sh -c "$1"
`, proc.Quote(jig), agent.RunCommand, name))
}

// Split implements agent.Prefixed. The line restores a snapshot of the user's
// shell, evals the command, and saves the folder that it ended in.
func (Agent) Split(text string) (agent.Line, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	var quoted *syntax.Word
	if err == nil && len(file.Stmts) > 0 {
		quoted = lastEval(file.Stmts[len(file.Stmts)-1])
	}
	command, ok := unquote(text, quoted)
	if !ok {
		return agent.Line{}, errors.New("this version of Claude Code starts commands in a way that jig does not know, so it was not run; upgrade jig")
	}
	line := agent.Line{Before: text[:quoted.Pos().Offset()], Command: command, After: text[quoted.End().Offset():]}
	for _, shell := range []string{"bash", "zsh"} {
		if strings.Contains(line.Before, "/snapshot-"+shell+"-") {
			line.Shell = shell
		}
	}
	return line, nil
}

// lastEval returns the argument of the last eval in a chain of &&.
func lastEval(stmt *syntax.Stmt) *syntax.Word {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		if word := lastEval(cmd.Y); word != nil {
			return word
		}
		return lastEval(cmd.X)
	case *syntax.CallExpr:
		if len(cmd.Args) == 2 && cmd.Args[0].Lit() == "eval" {
			return cmd.Args[1]
		}
	}
	return nil
}

// unquote reads a word in single quotes, in which a quote is written "'". A
// command that is one plain word, such as make, has no quotes.
func unquote(line string, word *syntax.Word) (string, bool) {
	if word == nil {
		return "", false
	}
	var text strings.Builder
	for _, part := range word.Parts {
		// From the line itself, since the parser drops carriage returns.
		switch piece := line[part.Pos().Offset():part.End().Offset()]; {
		case piece[0] == '\'':
			text.WriteString(piece[1 : len(piece)-1])
		case piece == `"'"` || piece == `\'`:
			text.WriteByte('\'')
		case !strings.ContainsAny(piece, "\"$`\\(*?[{~"):
			text.WriteString(piece)
		default:
			return "", false
		}
	}
	return text.String(), true
}
