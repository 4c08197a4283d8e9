package leaks

import (
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// Offline, a real agent can reach nothing but the scripted model.
func TestMain(m *testing.M) { rig.Main(m, testkit.Offline) }
