package rig

import (
	"strings"
	"testing"

	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

// WithKey is a line that the model must read, but for its secret.
func WithKey(label string) string { return label + " uses " + Planted + "\n" }

// ToldCleaned checks that the model read each line of WithKey, and never its secret.
func ToldCleaned(t testing.TB, model *scripted.Model, labels ...string) {
	t.Helper()
	sent := strings.Join(model.Requests(), "\n")
	for _, label := range labels {
		testkit.Equal(t, "the model read of "+label, strings.Contains(sent, label+" uses [redacted:"), true)
	}
	if before, _, leaked := strings.Cut(sent, Planted[4:20]); leaked {
		t.Errorf("a request holds the secret, after …%s", before[max(0, len(before)-600):])
	}
}

// NeverSent checks that no request held a text.
func NeverSent(t testing.TB, model *scripted.Model, text string) {
	t.Helper()
	testkit.Equal(t, "a request held "+text, strings.Contains(strings.Join(model.Requests(), "\n"), text), false)
}
