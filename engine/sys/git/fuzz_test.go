package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzAValueReadsBackFromConfigAndFromGitsListing(f *testing.F) {
	f.Add(" a \"b\" #c\\\n\t;", "[core\nbare\n[a \"b\"] c = \"")
	file := filepath.Join(f.TempDir(), "config")
	f.Fuzz(func(t *testing.T, value, before string) {
		if strings.Contains(value, "\x00") {
			return
		}
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value)
		_ = os.WriteFile(file, []byte(before+"\n[Remote \"a.b\"]\n\tURL = \""+quoted+"\" ; a comment\n"), 0o600)
		listing := "local\x00file:config\x00remote.a.b.url\n" + value + "\x00"
		for _, settings := range []Settings{readSettings(file), parseListing(listing, "/")} {
			if got := settings.Get("remote.a.b.url"); got != value {
				t.Errorf("got %q", got)
			}
		}
		_ = parseListing(before, "/").Remotes()
	})
}

func FuzzAPushGoesOnlyWhereItsWordsSay(f *testing.F) {
	f.Add("-c a.b=c -C x push -fu -o y --force-with-lease=z --no-veri origin +a:b -- -d")
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, " ")
		args, err := parsePush(append([]string{"git"}, words...))
		if err == nil && !slices.Contains(words, "push") {
			t.Error("it is taken for a push")
		}
		for _, spec := range args.refspecs {
			if !slices.Contains(words, spec) || !slices.Contains(words, args.remote) || parseRefspec(spec).force != strings.HasPrefix(spec, "+") {
				t.Errorf("got %+v", args)
			}
		}
	})
}
