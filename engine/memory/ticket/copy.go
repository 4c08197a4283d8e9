package ticket

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

const (
	// idFile tells a folder from one that has taken its place, whose files are not later versions of its own.
	idFile    = ".copy-id"
	idLength  = 16
	indexPath = EvidenceDir + "/" + indexFile
	// conflictMark is in the name of a version that another has displaced.
	conflictMark = ".conflict-"
	longestName  = 200
	hashLength   = 24
	mostLeft     = 100
)

// Copy is a ticket's folder on one machine. Ticket is that of this machine.
type Copy interface {
	// Changes lists the files at the top of the folder, and those below that have changed since a listing.
	Changes(since Mark) (Listing, error)
	// Read leaves out the files that have gone.
	Read(names []string) ([]File, error)
	// Write keeps, under another name, whatever it displaces but a file's Replaces.
	Write(files []File) error
}

// Mark says how far a listing went. The zero Mark asks for everything.
type Mark struct {
	ID string `json:"id"`
	// Changed is a change time by the folder's own clock, and Index an offset in the evidence index.
	Changed int64 `json:"changed"`
	Index   int64 `json:"index"`
}

// Listing has no file that is empty or still its template, since that holds nothing to keep.
type Listing struct {
	Mark  Mark
	Files []File
	// Index has the lines that were added to the evidence index.
	Index []byte
	// Left names some of what cannot be copied.
	Left []string
	// count and size are those of all files, listed or not.
	count, size int
}

// File is one version of a file. Its Name is from the ticket's folder.
type File struct {
	Name     string
	Hash     string `json:",omitempty"`
	Size     int    `json:",omitempty"`
	Modified time.Time
	Data     []byte `json:",omitempty"`
	// Replaces is the hash of the version that this one follows.
	Replaces string `json:",omitempty"`
}

// travels reports whether a file is copied as a whole. ticket.json holds one machine's paths, and the index goes by lines.
func travels(name string) bool {
	folder, base := path.Split(name)
	odd := func(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) }
	return slices.Contains([]string{"", EvidenceDir + "/", historyDir + "/"}, folder) &&
		base != "" && base[0] != '.' && len(base) <= longestName && !strings.ContainsFunc(base, odd) &&
		!slices.ContainsFunc([]string{bindingsFile, indexPath, EvidenceDir, historyDir}, func(own string) bool { return strings.EqualFold(own, name) })
}

// hashOf is "" for a file that holds nothing to keep.
func hashOf(data []byte) string {
	if slices.Contains([]string{"", page.NotesTemplate, planTemplate, emptyChecks}, string(data)) {
		return ""
	}
	return store.ShortHash(string(data), hashLength)
}

func (d dir) stampOf(name string) fspath.Stamp {
	var info unix.Stat_t
	_ = unix.Fstatat(d.fd, name, &info, unix.AT_SYMLINK_NOFOLLOW) // one that has gone has the zero stamp
	return fspath.StampFrom(&info)
}

// Stamp changes when a file at the top of the folder does, or one is added below. It is zero with no folder.
func (t Ticket) Stamp() (sum uint64) {
	_ = t.in(func(d dir) error {
		names, now := []string{indexPath}, time.Now()
		all, _ := d.list(mostListed)
		for _, item := range all {
			names = append(names, item.Name())
		}
		for _, name := range names {
			if stamp := d.stampOf(name); name[0] != '.' && stamp.SettledBy(now) {
				sum += stamp.Hash()
			} else if name[0] != '.' {
				sum += uint64(now.UnixNano())
			}
		}
		return nil
	})
	return sum
}

// Touch has whoever follows the ticket read it again.
func (t Ticket) Touch() { dir{fd: unix.AT_FDCWD}.touch(t.Path, time.Now()) }

// Changes implements Copy.
func (t Ticket) Changes(since Mark) (l Listing, err error) {
	err = t.in(func(d dir) error {
		if err := d.create(idFile, []byte(random(idLength))); err != nil {
			return err
		}
		id, err := d.head(idFile, idLength)
		if err != nil {
			return err
		}
		if l.Mark = since; since.ID != string(id) {
			l.Mark = Mark{ID: string(id)}
		}
		// A file that is written during the listing is newer than this, by the folder's own clock.
		d.touch(idFile, time.Now())
		from, began := l.Mark.Changed, d.stampOf(idFile).Changed
		l.Mark.Changed = began
		return errors.Join(l.add(d, "", 0), l.addFolder(d, historyDir, from), l.addFolder(d, EvidenceDir, from))
	})
	return l, err
}

func (l *Listing) addFolder(d dir, name string, from int64) error {
	sub, err := d.sub(name)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			l.Left = append(l.Left, name)
		}
		return nil
	}
	defer sub.close()
	if name == EvidenceDir {
		l.addIndex(sub)
	}
	return l.add(sub, name+"/", from)
}

func (l *Listing) add(d dir, prefix string, from int64) error {
	all, err := d.list(100 * mostListed)
	for _, item := range all {
		name := prefix + item.Name()
		if item.Name()[0] == '.' || slices.Contains([]string{bindingsFile, indexPath, EvidenceDir, historyDir}, name) {
			continue
		}
		stamp := d.stampOf(item.Name())
		l.count, l.size = l.count+1, l.size+int(min(stamp.Size, largestFile))
		if stamp.Changed < from {
			continue
		}
		switch data, err := optional(d.read(item.Name())); {
		case err != nil || !travels(name):
			if len(l.Left) < mostLeft {
				l.Left = append(l.Left, name)
			}
		case hashOf(data) != "":
			l.Files = append(l.Files, File{Name: name, Hash: hashOf(data), Size: len(data), Modified: time.Unix(0, stamp.Modified)})
		}
	}
	return err
}

func (l *Listing) addIndex(evidence dir) {
	f, size, err := evidence.open(indexFile, unix.O_RDONLY)
	if err != nil { // the files are copied all the same, and Detail says what is wrong with it
		return
	}
	defer f.Close()
	if l.Mark.Index > size {
		l.Mark.Index = 0
	}
	data, _ := io.ReadAll(io.NewSectionReader(f, l.Mark.Index, largestFile))
	l.Index = data[:bytes.LastIndexByte(data, '\n')+1]
	l.Mark.Index += int64(len(l.Index))
}

// beside calls use with the folder that holds a file, and the file's name there.
func (d dir) beside(name string, use func(d dir, base string) error) error {
	folder, base := path.Split(name)
	switch {
	case !travels(name) && name != indexPath:
		return fmt.Errorf("%.80q is not a file of a ticket", name)
	case folder == "":
		return use(d, base)
	}
	return d.inside(path.Dir(name), func(sub dir) error { return use(sub, base) })
}

// Read implements Copy.
func (t Ticket) Read(names []string) (files []File, err error) {
	err = t.in(func(top dir) (err error) {
		for _, name := range names {
			err = errors.Join(err, top.beside(name, func(d dir, base string) error {
				e, _ := d.stat(base)
				data, err := optional(d.read(base))
				if hashOf(data) != "" {
					files = append(files, File{Name: name, Modified: e.changed, Data: data})
				}
				return err
			}))
		}
		return err
	})
	return files, err
}

// Write implements Copy. The index gains the lines that it lacks. A draft with no Data has been filed elsewhere.
func (t Ticket) Write(files []File) error {
	return t.locked(func(top dir) error {
		for _, f := range files {
			err := top.beside(f.Name, func(d dir, base string) error {
				switch {
				case f.Name == indexPath:
					return d.mergeIndex(f.Data)
				case f.Name == page.DraftFile && len(f.Data) == 0:
					_, err := optional(nil, d.retire(base))
					return err
				}
				return d.replace(base, f)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// replace exchanges a file for another version, and so can look at what it has
// displaced. Agents and editors take no lock, and may have written at the last moment.
func (d dir) replace(name string, f File) error {
	if e, exists := d.stat(name); exists && !e.plain {
		return d.fail(name, ErrOddFile)
	}
	temp, err := d.stage(f.Data, path.Dir(f.Name) != EvidenceDir)
	if err != nil {
		return err
	}
	// Which of the notes, the draft and the card is the newest says how a ticket stands.
	if f.Modified.Unix() > 0 && f.Modified.Before(time.Now()) {
		d.touch(temp, f.Modified)
	}
	if unix.Linkat(d.fd, temp, d.fd, name, 0) == nil {
		d.remove(temp)
		return nil
	}
	if _, exists := d.stat(name); !exists { // some file systems have no hard links
		return d.rename(temp, name)
	}
	if err := d.swap(temp, name); err != nil {
		d.remove(temp)
		return err
	}
	defer d.sync()
	displaced, err := d.read(temp)
	if err == nil && slices.Contains([]string{"", f.Replaces, hashOf(f.Data)}, hashOf(displaced)) {
		d.remove(temp)
		return nil
	}
	ext := terms.Head(path.Ext(name), 16)
	return d.rename(temp, terms.Head(strings.TrimSuffix(name, ext), longestName/2)+conflictMark+random(6)+ext)
}

func (d dir) mergeIndex(lines []byte) error {
	have, err := optional(d.tail(indexFile, 2*largestFile))
	known := map[string]bool{}
	for line := range strings.Lines(string(have)) {
		known[line] = true
	}
	var fresh strings.Builder
	for line := range strings.Lines(string(lines)) {
		if _, ok := readIndexLine(line); ok && !known[line] && len(have)+fresh.Len()+len(line) <= largestFile {
			known[line] = true
			fresh.WriteString(line)
		}
	}
	if err != nil || fresh.Len() == 0 {
		return err
	}
	return d.index(fresh.String())
}

// conflicts names the versions that Write has set aside, until a person deletes them.
func (d dir) conflicts() error {
	var names []string
	all, _ := d.list(mostListed)
	for _, item := range all {
		if strings.Contains(item.Name(), conflictMark) {
			names = append(names, terms.OneLine(item.Name()))
		}
	}
	if slices.Sort(names); names == nil {
		return nil
	}
	return fmt.Errorf("two machines changed the same file, and jig kept both versions; take what you need from %s, then delete that", terms.Shorten(strings.Join(names, ", "), 300))
}
