package spill_test

import (
	"testing"

	"jig/engine/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
