package check

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

// project is the top folder of a checkout.
type project string

func (p project) has(name string) bool { return fspath.Exists(filepath.Join(string(p), name)) }

func (p project) read(name string) []byte {
	return store.ReadSmall(filepath.Join(string(p), name), 1<<20)
}

// hint is a file that points to a test command. If it has a pattern, the file must match it.
type hint struct{ file, pattern, command string }

// Suggest returns a likely check for the project in a folder, and the file that points to it, or
// else nothing. The command is never taken from the file, so it is safe to show and to save.
func Suggest(dir string) (line, from string) {
	p := project(dir)
	const makeTarget = `(?m)^(?:[\w.-]+ +)*test(?: +[\w.-]+)* *:(?:[^=]|$)`
	// What the project's own people wrote comes before a language's usual command.
	for _, h := range []hint{
		{"Makefile", makeTarget, "make test"}, {"GNUmakefile", makeTarget, "make test"}, {"makefile", makeTarget, "make test"},
		{"justfile", `(?m)^@?test\b[^:\n-]*:(?:[^=]|$)`, "just test"}, {"Taskfile.yml", `(?m)^  test:`, "task test"},
		{"go.mod", "", "go test ./..."}, {"Cargo.toml", `(?m)^\[workspace\]`, "cargo test --workspace"}, {"Cargo.toml", "", "cargo test"},
		{"manage.py", "django", p.python() + " manage.py test"}, {"bin/rails", "", p.either("spec", "bundle exec rspec", "bin/rails test")},
		{"package.json", "", p.npmTest()}, {"deno.json", "", "deno test"},
		{"pytest.ini", "", p.pytest()}, {"pyproject.toml", "", p.pytest()}, {"setup.py", "", p.pytest()}, {"tox.ini", "", "tox"},
		{"requirements.txt", "pytest", p.pytest()}, {"conftest.py", "", p.pytest()},
		{"gradlew", "", "./gradlew test"}, {"mvnw", "", "./mvnw test"}, {"pom.xml", "", "mvn test"}, {"build.sbt", "", "sbt test"},
		{".rspec", "", "bundle exec rspec"}, {"Rakefile", "", "bundle exec rake test"}, {"composer.json", `"test"\s*:`, "composer test"},
		{"mix.exs", "", "mix test"}, {"Package.swift", "", "swift test"}, {"build.zig", "", "zig build test"}, {"MODULE.bazel", "", "bazel test //..."},
		{"CMakeLists.txt", "", "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure"},
	} {
		if h.command != "" && p.has(h.file) && (h.pattern == "" || regexp.MustCompile(h.pattern).Match(p.read(h.file))) {
			return h.command, h.file
		}
	}
	return "", ""
}

func (p project) either(name, with, without string) string {
	if p.has(name) {
		return with
	}
	return without
}

// npmTest is empty unless package.json has a test script other than the one that `npm init` writes.
func (p project) npmTest() string {
	var manifest struct {
		PackageManager string
		Scripts        struct{ Test string }
	}
	if json.Unmarshal(p.read("package.json"), &manifest) != nil || manifest.Scripts.Test == "" || strings.Contains(manifest.Scripts.Test, "no test specified") {
		return ""
	}
	switch named, _, _ := strings.Cut(manifest.PackageManager, "@"); {
	case slices.Contains([]string{"npm", "pnpm", "yarn"}, named):
		return named + " test"
	case named == "bun" || p.has("bun.lock") || p.has("bun.lockb"):
		return "bun run test" // `bun test` would pass over the script
	}
	return p.either("pnpm-lock.yaml", "pnpm", p.either("yarn.lock", "yarn", "npm")) + " test"
}

func (p project) python() string {
	for _, tool := range [][2]string{
		{"uv.lock", "uv run python"}, {".venv", ".venv/bin/python"}, {"venv", "venv/bin/python"},
		// Poetry keeps an environment for each folder, and a check has a folder of its own.
		{"poetry.lock", "poetry install -q && poetry run python"},
	} {
		if p.has(tool[0]) {
			return tool[1]
		}
	}
	return "python3"
}

func (p project) pytest() string { return p.python() + " -m pytest" }
