package testkit

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

// Option asks Main for more than a pid namespace.
type Option string

const (
	// Offline runs the tests as an ordinary user whose only network is loopback.
	Offline Option = "offline"
	// MayMount lets the tests mount file systems that nobody else sees.
	MayMount Option = "may-mount"
)

// grantedVariable lists the options that the tests got.
const grantedVariable = "JIG_TEST_GRANTED"

// Read before any test empties the environment.
var granted = os.Getenv(grantedVariable)

// Granted reports whether Main could provide an option. Some systems have no
// namespaces, and some give them no rights.
func Granted(o Option) bool { return strings.Contains(granted, string(o)) }

// Main is the TestMain of every package that can start or signal a process. It
// runs the tests and exits. On Linux they get a pid namespace of their own
// wherever one can be made, so no signal of theirs can reach the machine, and
// they fail if they leave a process behind.
func Main(m interface{ Run() int }, options ...Option) {
	isolate(options)
	os.Exit(m.Run())
}

// Pid parses a process id that a program printed. It fails the test on one that
// must not be signalled, so the result is safe in a shell's kill too.
func Pid(t testing.TB, text string) int {
	t.Helper()
	pid, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || pid <= 1 {
		t.Fatalf("%q is not the id of a test's process", text)
	}
	return int(pid)
}
