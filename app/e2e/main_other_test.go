//go:build !linux

package e2e

import (
	"os"
	"testing"

	"jig/app/e2e/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }
