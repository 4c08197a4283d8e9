// Package plugintest installs plugins for tests, as a person who said yes would.
package plugintest

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"jig/assets"
	"jig/config"
	"jig/engine/extend/plugin"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// Files maps the names in a plugin's folder to their content.
type Files map[string]string

// Example returns the plugin in the manual.
func Example(t testing.TB) Files {
	t.Helper()
	page, err := fs.ReadFile(assets.Docs, "docs/plugins.md")
	testkit.Must(t, err)
	files := Files{}
	for _, block := range regexp.MustCompile("(?ms)^`([a-z.]+)`:\n\n```[a-z]+\n(.*?)^```").FindAllStringSubmatch(string(page), -1) {
		files[block[1]] = block[2]
	}
	return files
}

// Write makes a plugin's folder. A file that starts with #! can be run.
func Write(t testing.TB, name string, files Files) (folder string) {
	t.Helper()
	folder = filepath.Join(testkit.Dir(t), name)
	for file, content := range files {
		if testkit.Write(t, filepath.Join(folder, file), content); strings.HasPrefix(content, "#!") {
			testkit.Must(t, os.Chmod(filepath.Join(folder, file), 0o700))
		}
	}
	return folder
}

// Install adds and approves a plugin, and returns its installed folder.
func Install(t testing.TB, dirs store.Dirs, name string, files Files) string {
	t.Helper()
	offer, err := plugin.Store{Dirs: dirs}.Fetch(t.Context(), Write(t, name, files), "/")
	testkit.Must(t, err)
	defer offer.Close()
	testkit.Must(t, offer.Accept(t.Context()))
	return offer.Listing.Folder
}

// Manifest is a plugin with no other file.
func Manifest(text string) Files { return Files{config.ManifestFile: text} }

// DirsIn returns jig's folders for a home with no XDG variables.
func DirsIn(home string) store.Dirs {
	dirs, _ := store.Locate(func(name string) string { return map[string]string{"HOME": home}[name] })
	return dirs
}
