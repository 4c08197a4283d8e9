package enginetest

import (
	"os"

	"jig/engine/guard/sandbox"
)

// A test's engine takes the test program for jig, so its sandbox may start that.
func init() {
	if len(os.Args) > 1 && os.Args[1] == sandbox.InsideCommand {
		os.Exit(sandbox.Inside(os.Args[2:]))
	}
}
