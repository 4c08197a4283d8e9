package program

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"jig/engine/sys/store"
)

const (
	version = 1
	// maxHashed bounds what is read before each call.
	maxHashed = 1 << 30
)

// Fingerprint is all that an approval covers. The zero value approves nothing.
type Fingerprint struct {
	V      int    `json:"v"`
	Folder string `json:"folder"`
	Dir    string `json:"dir"`
	Tools  []Mark `json:"tools"`
}

// Mark is one tool's part of a Fingerprint.
type Mark struct {
	Name string `json:"name"`
	// Definition is a hash, since a command can carry a token.
	Definition string `json:"definition"`
	Program    File   `json:"program,omitzero"`
	Files      []File `json:"files,omitempty"`
	// Problem is why the tool cannot run.
	Problem string `json:"problem,omitempty"`
}

// File is a file by its path and content. Size and time say nothing here.
type File struct {
	Path string `json:"path"`
	// Target is where the links in Path lead.
	Target string `json:"target"`
	SHA256 string `json:"sha256"`
}

func (f File) String() string {
	if path := filepath.Clean(f.Path); f.Path != "" && path != f.Target {
		return path + " → " + f.Target
	}
	return f.Target
}

// Approved returns what was approved for a folder, as store.Approvals.Find does, or the zero Fingerprint.
func Approved(in store.Approvals, folder, dir string) (f Fingerprint, err error) {
	if err := in.Find(folder, dir, version, &f); err != nil {
		return Fingerprint{}, err
	}
	return f, nil
}

// Approve stores the fingerprint as approved.
func (f Fingerprint) Approve(in store.Approvals) error { return in.Save(f.Folder, f.Dir, f) }

// Sum is the same for two fingerprints only if nothing differs.
func (f Fingerprint) Sum() string { return hashOf(f) }

func hashOf(values ...any) string {
	text, _ := json.Marshal(values) // plain data always encodes
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func (f Fingerprint) mark(name string) (Mark, bool) {
	if i := slices.IndexFunc(f.Tools, func(m Mark) bool { return m.Name == name }); i >= 0 {
		return f.Tools[i], true
	}
	return Mark{}, false
}

// pin returns where the program of the same definition was found.
func (f Fingerprint) pin(now Mark) string {
	if was, _ := f.mark(now.Name); was.Definition == now.Definition {
		return was.Program.Path
	}
	return ""
}

// Changes says in words how now differs from f. It is nil if it does not.
func (f Fingerprint) Changes(now Fingerprint) (changes []string) {
	if f.Folder != now.Folder {
		changes = append(changes, fmt.Sprintf("the folder is %s, and was %s", now.Folder, f.Folder))
	}
	if f.Dir != now.Dir {
		changes = append(changes, fmt.Sprintf("the working directory is %s, and was %s", now.Dir, f.Dir))
	}
	for _, m := range now.Tools {
		if was, known := f.mark(m.Name); !known {
			changes = append(changes, "tool "+m.Name+" is new")
		} else if change := was.change(m); change != "" {
			changes = append(changes, "tool "+m.Name+": "+change)
		}
	}
	for _, was := range f.Tools {
		if _, kept := now.mark(was.Name); !kept {
			changes = append(changes, "tool "+was.Name+" was removed")
		}
	}
	return changes
}

func (m Mark) change(now Mark) string {
	switch {
	case m.Definition != now.Definition:
		return "its command or timeout has changed"
	case m.Problem == "" && now.Problem != "":
		return now.Problem
	case m.Problem != "" && now.Problem == "":
		return "it could not run, and now runs " + now.Program.String()
	case m.Program.Path != now.Program.Path || m.Program.Target != now.Program.Target:
		return fmt.Sprintf("its program is %s, and was %s", now.Program, m.Program)
	case m.Program != now.Program:
		return fmt.Sprintf("the content of %s has changed", now.Program)
	}
	for i, file := range now.Files {
		switch {
		case i < len(m.Files) && m.Files[i] == file:
		case i < len(m.Files) && m.Files[i].String() == file.String():
			return fmt.Sprintf("the content of %s has changed", file)
		case len(now.Files) >= len(m.Files):
			return fmt.Sprintf("an argument now names %s", file)
		default:
			return fmt.Sprintf("an argument no longer names %s", m.Files[i])
		}
	}
	if len(m.Files) > len(now.Files) {
		return fmt.Sprintf("an argument no longer names %s", m.Files[len(now.Files)])
	}
	return ""
}

// hasher reads each file once in one Resolve, and remembers nothing after it.
type hasher struct {
	ctx  context.Context
	seen map[string]File
}

func (h hasher) file(path string) (File, error) {
	if file, ok := h.seen[path]; ok {
		return file, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return File{}, err
	}
	// O_NONBLOCK, in case it has just become a FIFO.
	f, err := os.OpenFile(target, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return File{}, fmt.Errorf("%s cannot be read, so jig cannot tell when it changes; check its permissions", path)
	}
	defer f.Close()
	defer context.AfterFunc(h.ctx, func() { _ = f.Close() })()
	tooLarge := errors.New(path + " is over 1 GiB, too large to check before each call; let the tool open it by itself")
	if info, err := f.Stat(); err == nil && info.Size() > maxHashed {
		return File{}, tooLarge
	}
	sum := sha256.New()
	if n, err := io.Copy(sum, io.LimitReader(f, maxHashed+1)); err != nil {
		return File{}, err
	} else if n > maxHashed {
		return File{}, tooLarge
	}
	h.seen[path] = File{path, target, hex.EncodeToString(sum.Sum(nil))}
	return h.seen[path], nil
}
