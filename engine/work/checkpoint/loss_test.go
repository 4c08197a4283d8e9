package checkpoint

import (
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

// loss reads a path, with "**/" before a last step that matches at any depth.
func loss(text string, spares models.Spared) []models.Loss {
	return []models.Loss{{Path: strings.Replace(text, "**/", "", 1), Glob: strings.Contains(text, "*"), Deep: strings.Contains(text, "**/"), Spares: spares}}
}

func TestACheckpointLacksOnlyWhatALossWouldReach(t *testing.T) {
	s := newSample(t)
	s.sh(`mkdir -p data/raw node_modules; echo x | tee node_modules/x data/raw/a.csv > src/a.pyc
		for f in src/big.bin debug.log data/dump; do head -c 3000000 /dev/zero > $f; done`)
	saved := s.save(TurnStart)
	for text, want := range map[string]string{
		".": "data", "src": "src/big.bin", "src/*.bin": "src/big.bin", "data/raw/a.csv": "data", "**/*.csv": "data", "d*": "data",
		"src/a.go": "", "src/*.go": "", "data/new.csv": "", "**/*.pyc": "", "node_modules": "", "debug.log": "", "dat": "",
	} {
		lacked, _ := s.Lacks(saved, loss(text, models.SparesNothing))
		testkit.Equal(t, text, lacked.Path, want)
	}
	lacked, _ := s.Lacks(saved, loss(".", models.SparesIgnored))
	testkit.Equal(t, "when ignored files are spared", lacked.Path, "src/big.bin")
}

func TestWhatIsUncommitted(t *testing.T) {
	s := newSample(t)
	s.sh(`echo dist/ >> .gitignore; mkdir docs data dist node_modules __pycache__ notes; echo x | tee docs/clean docs/staged docs/gone > /dev/null
		git init -q lib; (cd lib; echo x > clean; git add .; git commit -qm X; echo y > new)
		git add .gitignore docs; git commit -qm Docs; echo y > docs/staged; git add docs; rm docs/gone; echo edited >> src/a.go; : > empty
		echo x | tee data/labels.csv dist/app.js node_modules/x __pycache__/a.pyc notes/todo .env run.log cover.out`)
	uncommitted := func(root, text string, spares models.Spared) string {
		found, err := Uncommitted(t.Context(), s.git, root, loss(text, spares))
		testkit.Must(t, err)
		return found
	}
	for text, want := range map[string]string{
		"src": "src/a.go", "src/*.go": "src/a.go", "**/a.go": "src/a.go", "notes": "notes/todo", ".env": ".env", "data": "data", "lib": "lib", "lib/new": "lib/new",
		"README.md": "", "docs": "", "missing": "", "empty": "", "run.log": "", "cover.out": "", "lib/clean": "",
		"dist": "", "dist/app.js": "", "node_modules": "", "node_modules/x": "", "__pycache__": "", "**/*.pyc": "",
	} {
		testkit.Equal(t, text, uncommitted(s.root, text, models.SparesNothing), want)
	}
	testkit.Contains(t, uncommitted(s.root, "data/labels.csv", models.SparesNothing), "data")
	testkit.Equal(t, "what an abort discards", uncommitted(s.root, ".", models.SparesUntracked), "docs/staged")

	plain := testkit.Dir(t)
	testkit.Write(t, plain+"/notes/todo", "x")
	testkit.Write(t, plain+"/build/a", "x")
	testkit.Equal(t, "outside a repository", uncommitted(plain, "*", models.SparesNothing), "notes")
}
