package bench

import (
	"fmt"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/testkit"
	"jig/engine/watch"
	"jig/engine/watch/kinds"
	"jig/models"
)

// openWatches stores n watches on files that never appear, as `jig watch add` would.
func openWatches(b *testing.B, m *rig.Machine, n int) {
	b.Helper()
	shelf, known := watch.Shelf{State: m.State()}, watch.Kinds{kinds.File{}}
	for i := range n {
		request := models.NewWatch{Kind: "file", Spec: fmt.Appendf(nil, `{"path":"build/part-%d"}`, i)}
		w, _, err := known.Draft(b.Context(), request, m.Repo, func(text string) (string, error) { return text, nil })
		testkit.Must(b, err)
		_, err = shelf.Add(w)
		testkit.Must(b, err)
	}
}
