package panel

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/extend/program"
	"jig/engine/sys/testkit"
)

func FuzzAManifestIsWholeOrItsErrorNamesTheFile(f *testing.F) {
	f.Add([]byte(`{"title":"A","tools":{"l":{"command":["./l"],"timeout":2}},"views":[{"kind":"table","tool":"l","args":{},"rows":"a.b","columns":["a"],"refresh":5,"keys":[{"key":"r","tool":"l"}]}]}`))
	f.Add([]byte(`{"tools":{"l":{"command":["./l"]}},"views":[{"kind":"table","tool":"l"}]}`))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		testkit.Must(t, os.WriteFile(filepath.Join(folder, ManifestName), data, 0o600))
		m, err := Load(folder)
		if err != nil && !strings.Contains(err.Error(), ManifestName) {
			t.Errorf("got %v", err)
		}
		for _, d := range m.Tools {
			if len(d.Command) == 0 || d.Command[0] == "" || d.Timeout < 0 {
				t.Errorf("accepted %+v", d)
			}
		}
		for _, v := range m.Views {
			if v.Tool != "" && !slices.ContainsFunc(m.Tools, func(d program.Definition) bool { return d.Name == v.Tool }) {
				t.Errorf("accepted a view of the missing tool %q", v.Tool)
			}
		}
	})
}
