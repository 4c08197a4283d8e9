package ram

import (
	"testing"

	"jig/engine/sys/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
