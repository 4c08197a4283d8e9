package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

// A tree is searched for .env and key files in two ways. Every command looks
// at the folders nearest the top, and at the files known from before. A whole
// search runs beside a command, or before it if the last is too old to trust.
const (
	foundDir        = "found"
	findingsVersion = 1
	quickEntries    = 400
	searchEntries   = 500_000
	searchTime      = 2 * time.Second
	searchEvery     = time.Minute
	searchExpires   = time.Hour
)

// findings is what is known of one tree.
type findings struct {
	Version  int       `json:"v"`
	Tree     string    `json:"tree,omitempty"`
	Searched time.Time `json:"searched"`
	// Files is keyed by paths relative to the tree.
	Files map[string]finding `json:"files"`
}

type finding struct {
	// Stamp changes when the file does.
	Stamp string `json:"stamp"`
	// Visible marks a file that holds nothing that git would not show anyway.
	Visible bool `json:"visible,omitempty"`
	// Blob is set for a tracked file, and Loose for one that `git add -A` would take.
	Blob  string `json:"blob,omitempty"`
	Loose bool   `json:"loose,omitempty"`
}

// skippedFolders hold other people's files, or a build's.
var skippedFolders = []string{".git", "node_modules", "vendor", "site-packages", ".venv", "venv", ".tox", "__pycache__", "target", ".terraform", ".cache", ".gradle"}

// walk looks at about budget entries of a tree, nearest the top first.
func (s Spec) walk(ctx context.Context, tree string, budget int) (files []string) {
	const folderCost, topEntries = 8, 5000
	queue := []string{"."}
	for ; len(queue) > 0 && budget > 0 && ctx.Err() == nil; queue = queue[1:] {
		dir, limit := queue[0], budget
		if dir == "." {
			limit = max(limit, topEntries)
		}
		entries := firstEntries(filepath.Join(tree, dir), limit)
		budget -= folderCost + len(entries)
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !entry.IsDir() && models.IsSecretFile(name):
				files = append(files, filepath.Join(dir, name))
			case entry.IsDir() && !slices.Contains(skippedFolders, name) && filepath.Join(tree, dir, name) != s.Root:
				queue = append(queue, filepath.Join(dir, name))
			}
		}
	}
	return files
}

func (s Spec) findingsFile(tree string) string {
	return filepath.Join(s.Scratch, foundDir, digest(tree)+".json")
}

// quickSearch looks at a tree's top folders and at the files known from before. It
// returns the secret files, and whether a whole search is due.
func (s Spec) quickSearch(ctx context.Context, tree string) (files map[string]finding, due bool) {
	var known findings
	if store.ReadJSON(s.findingsFile(tree), findingsVersion, &known) != nil {
		known = findings{}
	}
	age := time.Since(known.Searched).Abs()
	if age > searchExpires {
		return s.search(ctx, tree, known.Files), false
	}
	paths := s.walk(ctx, tree, quickEntries)
	if files = s.classify(ctx, tree, paths, known.Files, false); !maps.Equal(files, known.Files) {
		s.remember(ctx, tree, findings{findingsVersion, tree, known.Searched, files})
	}
	return files, age > searchEvery
}

func (s Spec) search(ctx context.Context, tree string, known map[string]finding) map[string]finding {
	limited, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	paths := s.walk(limited, tree, searchEntries)
	files := s.classify(ctx, tree, paths, known, true)
	s.remember(ctx, tree, findings{findingsVersion, tree, time.Now(), files})
	return files
}

func (s Spec) remember(ctx context.Context, tree string, f findings) {
	if data, err := json.Marshal(f); err == nil && ctx.Err() == nil {
		_ = writeUnsynced(s.findingsFile(tree), data) // the next command searches again
	}
}

// classify decides about paths and the known files. It asks git only about those
// that have changed, unless told to look afresh.
func (s Spec) classify(ctx context.Context, tree string, paths []string, known map[string]finding, afresh bool) map[string]finding {
	files, changed := map[string]finding{}, map[string][]string{}
	for _, path := range slices.AppendSeq(paths, maps.Keys(known)) {
		if _, done := files[path]; done {
			continue
		}
		now, err := fspath.StampOf(filepath.Join(tree, path))
		if absent(err) || err == nil && now.Mode&syscall.S_IFMT != syscall.S_IFREG {
			continue
		}
		files[path] = known[path]
		if err != nil {
			continue
		}
		stamp := fmt.Sprint(now.Hash())
		if afresh || stamp != known[path].Stamp {
			files[path] = finding{Stamp: stamp}
			repo := nearestRepository(tree, filepath.Dir(path))
			changed[repo] = append(changed[repo], strings.TrimPrefix(path, repo+"/"))
		}
	}
	for repo, names := range changed {
		dir := filepath.Join(tree, repo)
		blobs, err := s.index(ctx, dir, names...)
		for _, name := range names {
			path := filepath.Join(repo, name)
			blob, listed := blobs[name]
			f := finding{Stamp: files[path].Stamp, Blob: blob, Loose: listed && blob == ""}
			before, seen := known[path]
			f.Visible = blob != "" && (s.agentsOwn(tree, before, seen) || !isLink(dir, name) && holdsBlob(dir, name, blob)) || certificate(dir, name)
			if err != nil && s.GitDir != "" { // ask again next time
				f, f.Stamp = before, ""
			}
			files[path] = f
		}
	}
	return files
}

// agentsOwn reports whether changes to a tracked file are the agent's work, which
// must reach its commits. Adding a hidden file to git never makes it so.
func (s Spec) agentsOwn(tree string, before finding, seen bool) bool {
	return tree == s.Root && (before.Visible && before.Blob != "" || !seen && s.Root != s.Checkout)
}

// nearestRepository finds the submodule that holds dir, or ".".
func nearestRepository(tree, dir string) string {
	for dir != "." && !fspath.Exists(filepath.Join(tree, dir, ".git")) {
		dir = filepath.Dir(dir)
	}
	return dir
}

func isLink(dir, name string) bool {
	_, err := os.Readlink(filepath.Join(dir, name))
	return err == nil
}

// certificate reports whether a .pem file holds only what is public.
func certificate(dir, name string) bool {
	if filepath.Ext(name) != ".pem" {
		return false
	}
	data, _ := readIn(dir, name)
	return bytes.Contains(data, []byte("-----BEGIN ")) && !bytes.Contains(data, []byte("PRIVATE KEY"))
}
