package cli

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"jig/assets"
)

func TestEveryJSONOutputIsPromised(t *testing.T) {
	page, _ := fs.ReadFile(assets.Docs, "docs/compatibility.md")
	walk(rootCommand(), func(cmd *cobra.Command) {
		if use := code(cmd.CommandPath() + " --json"); cmd.Flags().Lookup("json") != nil && !strings.Contains(string(page), use) {
			t.Errorf("compatibility.md does not say what %s prints", use)
		}
	})
}
