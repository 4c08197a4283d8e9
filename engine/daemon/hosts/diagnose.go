package hosts

import (
	"cmp"
	"fmt"
	"strings"

	"jig/config"
	"jig/engine/daemon/hosting"
	"jig/engine/sys/chars"
	"jig/engine/sys/proc"
)

// dialError says why a host cannot be reached, and after a semicolon, the fix.
type dialError struct {
	text string
	// lasting is set if trying again soon would do no good. needsJig is set if a copy of this program would mend it.
	lasting, needsJig bool
}

func (e *dialError) Error() string { return e.text }

func otherJig(name string, entry config.Host, has string) error {
	again := proc.Quote(entry.SSH)
	if entry.SSH == "" {
		again = "-- " + proc.Line(entry.Command)
	}
	return &dialError{text: fmt.Sprintf("%s %s; run `jig hosts add --install %s %s` to copy this one there", name, has, name, again), needsJig: true}
}

// diagnose words what ssh, or a shell on the host, has said. loggedIn is set if that shell ran.
func diagnose(name string, entry config.Host, loggedIn bool, code int, said string) error {
	const notFound = 127
	has := func(text string) bool { return strings.Contains(said, text) }
	lines := strings.Split(strings.TrimSpace(said), "\n")
	last, byHand := cmp.Or(chars.Clip(strings.TrimSpace(lines[len(lines)-1]), 200), fmt.Sprint("exit code ", code)), "ssh "+proc.Quote(entry.SSH)
	if entry.SSH == "" {
		byHand = proc.Line(entry.Command) + " sh"
	}
	lasting := func(format string, args ...any) error {
		return &dialError{text: fmt.Sprintf(format, args...), lasting: true}
	}
	switch {
	case isDiskFull(said):
		return diskFull(name)
	case loggedIn && code == notFound:
		return otherJig(name, entry, "has no jig")
	case loggedIn && has(`unknown command "`+hosting.Command):
		return otherJig(name, entry, "has a jig from before there were hosts")
	case loggedIn && has("jig: "):
		return lasting("jig on %s refuses (%s); log in with `%s`, and run `jig doctor`", name, strings.TrimPrefix(last, "jig: "), byHand)
	case loggedIn:
		return &dialError{text: fmt.Sprintf("jig did not start on %s (%s); see that its login scripts print little, read nothing and start no other shell", name, last)}
	case has("REMOTE HOST IDENTIFICATION HAS CHANGED"):
		return lasting("the key of %s has changed, so someone may be posing as it; find out why before you go on, and `%s` then says how to replace the old key", name, byHand)
	case has("Host key verification failed"):
		return lasting("ssh does not know the key of %s yet; run `%s` once, and check the fingerprint that it shows", name, byHand)
	case has("Permission denied"), has("Too many authentication failures"):
		return lasting("%s refused the login; give it your key with `ssh-copy-id`, or load that with `ssh-add`, until `%s` asks nothing", name, byHand)
	case has("Could not resolve hostname"):
		return &dialError{text: fmt.Sprintf("ssh finds no machine at %q for %s; check the spelling, your network and your ssh config", entry.SSH, name)}
	}
	return &dialError{text: fmt.Sprintf("%s cannot be reached (%s); check that `%s` works", name, last, byHand)}
}
