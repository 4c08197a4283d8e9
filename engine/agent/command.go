package agent

import (
	"errors"
	"fmt"
	"strings"

	"jig/engine/sys/proc"
)

// RunCommand is the hidden jig command that an agent's shell commands go
// through, to be confined and to have their output cleaned.
const RunCommand = "_run"

// Wrap returns the shell line that has jig run a command for the named agent.
func Wrap(jig, name, command string) string {
	return proc.Quote(jig) + " " + RunCommand + " " + name + " " + proc.Quote(command)
}

// Unwrap undoes Wrap, and returns any other line as it is. It is for reports
// that follow BeforeCall: there, a line that looks wrapped is the model's own.
func Unwrap(name, line string) string {
	_, quoted, found := strings.Cut(line, " "+RunCommand+" "+name+" ")
	command := quoted
	if len(quoted) >= 2 && quoted[0] == '\'' {
		command = strings.ReplaceAll(quoted[1:len(quoted)-1], `'\''`, "'")
	}
	if !found || proc.Quote(command) != quoted {
		return line
	}
	return command
}

// HookLine is the shell line of a hook. Agents let a call through when its hook
// is missing or killed, so the line ends with a word and the given exit code.
func HookLine(jig, name string, failure int) string {
	return fmt.Sprintf("%s%s%d; }", proc.Quote(jig), hookMark(name), failure)
}

// IsHookLine tells the hooks that any jig has written from the user's.
func IsHookLine(name, line string) bool { return strings.Contains(line, hookMark(name)) }

func hookMark(name string) string {
	return " hook " + name + ` || { echo "jig hook failed" >&2; exit `
}

// Installed returns nil if an agent's program is in PATH, and else says how to get it.
func Installed(name, how string) error {
	_, err := proc.Look(name)
	if errors.Is(err, proc.ErrNotFound) {
		return fmt.Errorf("%s is not in PATH; %s, or try `jig demo`", name, how)
	}
	return err
}
