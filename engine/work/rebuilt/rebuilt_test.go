package rebuilt

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyWhatToolsMakeAgainIsKnown(t *testing.T) {
	for _, c := range []struct {
		name, path string
		files      []string
		want       bool
	}{
		{"packages", "web/node_modules", []string{"web/node_modules/a/index.js"}, true},
		{"a file named like a folder", "node_modules", []string{"node_modules"}, false},
		{"bytecode", "a.pyc", []string{"a.pyc"}, true},
		{"a folder named like a file", "a.pyc", []string{"a.pyc/notes"}, false},
		{"a log", "debug.log", []string{"debug.log"}, false},
		{"Maven's output", "target", []string{"pom.xml", "target/a.jar"}, true},
		{"target alone", "target", []string{"target/labels.csv"}, false},
		{"build beside a Makefile", "build", []string{"Makefile", "build/a"}, false},
		{"Terraform's folder", ".terraform", []string{"main.tf", ".terraform/terraform.tfstate"}, false},
		{"a virtual environment", "env", []string{"env/pyvenv.cfg"}, true},
		{"env alone", "env", []string{"env/prod.yaml"}, false},
		{"a project that is its own environment", "lab", []string{"lab/pyvenv.cfg", "lab/requirements.txt"}, false},
		{"a tagged cache", "out", []string{"out/CACHEDIR.TAG"}, true},
		{"a tag further down", "data", []string{"data/cache/CACHEDIR.TAG"}, false},
		{"nothing", "node_modules", nil, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := t.TempDir()
			for _, file := range c.files {
				write(t, filepath.Join(root, file), cacheSignature+"\n")
			}
			if got := Known(filepath.Join(root, c.path) + "/"); got != c.want {
				t.Errorf("Known(%s) = %v, want %v", c.path, got, c.want)
			}
		})
	}
}

func TestATagWithoutTheSignatureProvesNothing(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "CACHEDIR.TAG"), "a note that is as long as the signature would be\n")
	if Known(dir) {
		t.Error("the folder counts as a cache")
	}
}

func TestASymlinkIsNotKnown(t *testing.T) {
	link := filepath.Join(t.TempDir(), "node_modules")
	if err := os.Symlink(t.TempDir(), link); err != nil {
		t.Fatal(err)
	}
	if Known(link) {
		t.Error("the link counts as rebuilt")
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
