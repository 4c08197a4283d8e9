package plugin

import (
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestALargeAnswerIsNeverDecodedAsATree(t *testing.T) {
	numbers := "[" + strings.Repeat("1,", 500_000) + "1]"
	output := models.ToolResult{JSON: []byte(`{"result":` + numbers + `,"facts":{"rows":7,"all":` + numbers + `}}`)}
	var result Result
	var err error
	allocated := testkit.Allocated(func() { result, err = unwrap(output) })
	if err != nil || result.Text != numbers || len(result.Facts) != 1 || allocated > len(output.JSON) {
		t.Errorf("got %d bytes and the facts %v (%v), and allocated %d", len(result.Text), result.Facts, err, allocated)
	}
}
