package notify

import (
	"testing"

	"jig/config"
	"jig/engine/sys/testkit"
)

// Only other programs read this log, so what counts is that it is still written alike.
func TestAVersion1NotificationIsWrittenAsItWas(t *testing.T) {
	s := sender(t)
	testkit.Must(t, s.Send(t.Context(), config.Notify{}, logged(t, "testdata/v1.jsonl")[0]))
	if got := testkit.Read(t, s.File); got != testkit.Read(t, "testdata/v1.jsonl") {
		t.Errorf("got %s", got)
	}
}
