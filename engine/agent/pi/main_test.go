package pi

import (
	"testing"

	"jig/engine/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
