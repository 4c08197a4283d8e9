// Package rebuilt recognises ignored files and folders that tools make again,
// such as node_modules. Whatever it does not recognise may be the only copy
// of someone's work, so a name that people also use proves nothing alone.
package rebuilt

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"jig/engine/sys/fspath"
)

// folders have names that only one tool uses, for what it can make again.
var folders = []string{
	"node_modules", "bower_components", ".next", ".nuxt", ".svelte-kit", ".astro", ".angular",
	".docusaurus", ".turbo", ".parcel-cache", ".sass-cache", ".nyc_output",
	"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".pytype", ".tox", ".nox",
	".gradle", ".dart_tool", ".stack-work", "dist-newstyle", "elm-stuff", ".zig-cache", "zig-cache",
	".elixir_ls", "CMakeFiles",
}

// outputs are folders with ordinary names. Each is a tool's own only beside
// one of that tool's project files.
var outputs = map[string][]string{
	"target":  {"Cargo.toml", "pom.xml", "build.sbt"},
	"build":   {"build.gradle", "build.gradle.kts", "pubspec.yaml"},
	"_build":  {"mix.exs", "dune-project", "rebar.config"},
	".build":  {"Package.swift"},
	"zig-out": {"build.zig"},
}

// Files that a compiler or a linter leaves, by name and by extension.
var (
	files      = []string{".eslintcache", ".stylelintcache"}
	extensions = []string{".pyc", ".pyo", ".tsbuildinfo"}
)

// Known reports whether tools are known to make path again. path is absolute,
// and names a file or folder that git ignores. A symlink is never known, nor
// is anything that cannot be examined. It costs a few stats, and lists no
// folder.
func Known(path string) bool {
	path = filepath.Clean(path)
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	name := filepath.Base(path)
	if !info.IsDir() {
		return info.Mode().IsRegular() && (slices.Contains(files, name) || slices.Contains(extensions, filepath.Ext(name)))
	}
	return slices.Contains(folders, name) ||
		holdsAny(filepath.Dir(path), outputs[name]...) ||
		isTaggedCache(path) ||
		isVirtualEnv(path)
}

// cacheSignature starts every CACHEDIR.TAG, by that file's specification.
const cacheSignature = "Signature: 8a477f597d28d172789f06886806bc55"

func isTaggedCache(dir string) bool {
	// Without O_NONBLOCK, a FIFO of that name would hang the caller.
	tag, err := os.OpenFile(filepath.Join(dir, "CACHEDIR.TAG"), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer tag.Close()
	start := make([]byte, len(cacheSignature))
	_, err = io.ReadFull(tag, start)
	return err == nil && string(start) == cacheSignature
}

// isVirtualEnv recognises a Python environment by its pyvenv.cfg. One that
// was made in a project's own folder, with `python -m venv .`, does not count.
func isVirtualEnv(dir string) bool {
	return holdsAny(dir, "pyvenv.cfg") &&
		!holdsAny(dir, ".git", "pyproject.toml", "setup.py", "requirements.txt")
}

func holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return fspath.Exists(filepath.Join(dir, name)) })
}
