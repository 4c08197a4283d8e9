package testkit

import (
	"os"
	"testing"
)

// ObeyFileModes skips a test of file permissions when it runs as root.
func ObeyFileModes(t testing.TB) {
	t.Helper()
	if os.Getuid() == 0 {
		Skip(t, "root passes every permission check: run the tests as an ordinary user")
	}
}
