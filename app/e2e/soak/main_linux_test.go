package soak

import (
	"os"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// TestMain lets the test binary play each worker's agent.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == puppetCommand {
		obey(os.Args[2])
		return
	}
	rig.Main(m, testkit.Offline, testkit.MayMount)
}
