// Package ticket keeps a folder for each ticket: notes, plan, checks, evidence
// and, once it is closed, a card.
//
// People, agents and several workers all write there. So no link below the
// tickets folder is followed, only plain files are read, and only up to a
// limit. A file that cannot be understood is reported and never overwritten.
package ticket

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"jig/config"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/store"
)

// The names in a ticket's folder, besides those in package page.
const (
	planFile     = "plan.md"
	checksFile   = "checks.json"
	bindingsFile = "ticket.json"
	workflowFile = "workflow.json"
	EvidenceDir  = "evidence"
	historyDir   = "history"
	indexFile    = "index.md"
)

const (
	planTemplate = "## Plan\n\n<!-- The steps, in order. Tick each as it is done: - [x] -->\n"
	indexHead    = "# Evidence\n\n"
	// largestFile is the most that is read of any file.
	largestFile = 4 << 20
)

// ErrUnknown is the error for a key that has no folder.
var ErrUnknown = errors.New("there is no such ticket")

// Folder is the folder that holds all tickets.
type Folder string

// FolderOf returns the configured folder, or the default. It need not exist.
func FolderOf(dirs store.Dirs, memory config.Memory) Folder {
	return Folder(cmp.Or(memory.Folder, filepath.Join(dirs.Data, "tickets")))
}

// Unreadable explains an error in reading the folder.
func (f Folder) Unreadable(err error) error {
	return fmt.Errorf("cannot read the tickets folder (%w); mend it, or set memory.folder to another", err)
}

// Empty reports whether the folder holds nothing, or is not there.
func (f Folder) Empty() bool {
	d, err := os.Open(string(f))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer d.Close()
	_, err = d.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

// Head returns up to limit bytes of a plain file in a ticket's folder or, for
// the key ".", in the tickets folder itself.
func (f Folder) Head(key, name string, limit int64) ([]byte, error) {
	d, err := openDir(string(f) + "/" + key) // not joined, since f may be a link
	if err != nil {
		return nil, err
	}
	defer d.close()
	return d.head(name, limit)
}

// Redact returns text without its secrets. People and agents may write anything
// in a ticket, so whatever jig copies from there goes through one.
type Redact func(text string) (string, error)

// Ticket is one ticket's folder. It holds nothing open, and is safe for
// concurrent use by any number of processes.
type Ticket struct {
	Key string
	// Path is the folder.
	Path string
}

// At returns the ticket of a key without looking whether it exists.
func (f Folder) At(key string) (Ticket, error) {
	if err := page.CheckKey(key); err != nil {
		return Ticket{}, err
	}
	return Ticket{key, filepath.Join(string(f), key)}, nil
}

// Open returns a ticket that exists, or an error that is ErrUnknown.
func (f Folder) Open(key string) (Ticket, error) {
	t, err := f.At(key)
	if err != nil {
		return t, err
	}
	return t, t.in(func(dir) error { return nil })
}

// Make returns a ticket, making whatever it lacks. It changes no file.
func (f Folder) Make(key string) (Ticket, error) {
	t, err := f.At(key)
	if err == nil {
		err = store.MakeDir(t.Path)
	}
	if err != nil {
		return t, err
	}
	return t, t.in(func(d dir) error {
		d.sweep()
		// Notes can be kept without these two, and whatever writes there reports a fault.
		_ = d.inside(historyDir, func(dir) error { return nil })
		_ = d.inside(EvidenceDir, func(evidence dir) error { return evidence.create(indexFile, []byte(indexHead)) })
		return errors.Join(
			d.create(page.NotesFile, []byte(page.NotesTemplate)),
			d.create(planFile, []byte(planTemplate)),
			d.create(bindingsFile, []byte(emptyBindings)),
		)
	})
}

// File returns the path of a file in the ticket's folder.
func (t Ticket) File(name string) string { return filepath.Join(t.Path, name) }

// in calls use with the ticket's folder open.
func (t Ticket) in(use func(dir) error) error {
	d, err := openDir(t.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w as %s; check the key", ErrUnknown, t.Key)
	}
	if err != nil {
		return err
	}
	defer d.close()
	return use(d)
}

// locked is in, with every other jig process kept from changing the ticket.
func (t Ticket) locked(use func(dir) error) error {
	return t.in(func(d dir) error {
		if err := d.lock(); err != nil {
			return err
		}
		return use(d)
	})
}

// optional takes a missing file for an empty one.
func optional(data []byte, err error) ([]byte, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
