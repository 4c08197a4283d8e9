// Package hints carries what MCP servers say of their tools from the proxies
// that hear it to the hook. Hints can loosen a decision, so they count only
// while their proxy lives, and only in the project that it was started in.
package hints

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

const version = 1

// A proxy has two files, named PROJECT.SERVER.RANDOM and these.
const (
	listSuffix = ".json"
	lockSuffix = ".lock"
)

// maxServer is how much of a server's name goes into a file's.
const maxServer = 64

type list struct {
	V      int                     `json:"v"`
	Server string                  `json:"server"`
	Tools  map[string]models.Hints `json:"tools"`
}

// Name returns what rules call a server's tool.
func Name(server, tool string) string { return "mcp__" + server + "__" + tool }

// Find returns the hints of a tool named mcp__server__tool in the worktree or
// project folder root, or nil if no proxy there knows the tool.
func Find(dirs store.Dirs, root, tool string) *models.Hints {
	rest, ok := strings.CutPrefix(tool, "mcp__")
	if !ok {
		return nil
	}
	entries, _ := os.ReadDir(folder(dirs))
	project, rest := digest(root), normalName(rest)
	var found *models.Hints
	for _, entry := range entries {
		stem, isList := strings.CutSuffix(entry.Name(), listSuffix)
		parts := strings.Split(stem, ".")
		if !isList || len(parts) != 3 || parts[0] != project || !strings.HasPrefix(rest, parts[1]) {
			continue
		}
		stem = filepath.Join(folder(dirs), stem)
		if !store.Held(stem + lockSuffix) {
			continue
		}
		var l list
		if err := store.ReadJSON(stem+listSuffix, version, &l); err != nil {
			return nil // it may be the stricter one
		}
		for name, stated := range l.Tools {
			if normalName(l.Server+"__"+name) == rest {
				found = Stricter(found, stated)
			}
		}
	}
	return found
}

// Stricter joins two accounts of one tool, of which the first may be nil. To
// state nothing is strictest: only a rule with the exact name allows such a tool.
func Stricter(a *models.Hints, b models.Hints) *models.Hints {
	switch {
	case a == nil:
		return &b
	case *a == models.Hints{} || b == models.Hints{}:
		return &models.Hints{}
	}
	return &models.Hints{ReadOnly: a.ReadOnly && b.ReadOnly, Destructive: a.Destructive || b.Destructive, OpenWorld: a.OpenWorld || b.OpenWorld}
}

// Publisher is where one proxy posts its hints. It is not safe for concurrent use.
type Publisher struct {
	Dirs store.Dirs
	Root string

	stem   string
	unlock func()
}

// Publish replaces the server's hints. After an error, none of them count.
func (b *Publisher) Publish(server string, tools map[string]models.Hints) error {
	err := b.lock(server)
	if err == nil {
		err = store.WriteJSON(b.stem+listSuffix, list{version, server, tools})
	}
	if err != nil {
		b.Close()
	}
	return err
}

// Close takes the hints down.
func (b *Publisher) Close() {
	if b.unlock != nil {
		remove(b.stem)
		b.unlock()
		b.unlock = nil
	}
}

func (b *Publisher) lock(server string) (err error) {
	if b.unlock != nil {
		return nil
	}
	dir := folder(b.Dirs)
	if err := store.MakeDir(dir); err != nil {
		return err
	}
	removeStale(dir)
	server = normalName(server)
	b.stem = filepath.Join(dir, digest(b.Root)+"."+server[:min(len(server), maxServer)]+"."+rand.Text())
	b.unlock, err = store.Lock(context.Background(), b.stem+lockSuffix)
	return err
}

// removeStale deletes what killed proxies left. It goes by lists, which are written
// only once their lock is held.
func removeStale(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if stem, ok := strings.CutSuffix(filepath.Join(dir, entry.Name()), listSuffix); ok && !store.Held(stem+lockSuffix) {
			remove(stem)
		}
	}
}

func remove(stem string) {
	_ = os.Remove(stem + listSuffix)
	_ = os.Remove(stem + lockSuffix)
}

func folder(dirs store.Dirs) string { return filepath.Join(dirs.State, "hints") }

func digest(root string) string { return store.ShortHash(fspath.Real(root), 16) }

// normalName makes one name of the spellings that agents have for it: each replaces
// its own set of odd characters with underscores.
func normalName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
}
