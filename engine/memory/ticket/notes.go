package ticket

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket/page"
)

const (
	// maxNow is the size past which Now is trimmed, to keptNow.
	maxNow  = 1 << 10
	keptNow = 768
	pointer = "Earlier lines of Now moved to "
	// asideFile is the notes from before the last trim. An editor that had
	// them open may still write there, so they are watched and not deleted.
	asideFile = ".notes.before"
)

// asideMark is the modification time that jig gives asideFile. Any other time
// means that somebody has written to it since.
func asideMark() time.Time { return time.Unix(1e9, 0) }

// Notes reads the notes. A missing file reads as an empty one.
func (t Ticket) Notes() (notes page.Notes, err error) {
	err = t.in(func(d dir) error {
		data, err := optional(d.read(page.NotesFile))
		notes = page.ReadNotes(data)
		return err
	})
	return notes, err
}

// TrimNow returns the notes, having moved what overflows Now to a file in
// history, whose path from the ticket's folder it also returns. While Now fits,
// that costs one stat more than Notes. Agents take no lock to edit, yet no line
// is lost: an edit that crosses the trim undoes it, or is kept in history.
func (t Ticket) TrimNow() (notes page.Notes, moved string, err error) {
	err = t.in(func(d dir) error {
		data, err := optional(d.read(page.NotesFile))
		if err != nil { // of notes that are too long to trim, the start is still worth having
			data, _ = d.head(page.NotesFile, longestShown)
		}
		if notes = page.ReadNotes(data); err != nil || !overflows(notes) && !d.writtenAside() {
			return err
		}
		if err := d.lock(); err != nil {
			return err
		}
		if moved, err = d.trim(); err != nil {
			return err
		}
		data, err = optional(d.read(page.NotesFile))
		notes = page.ReadNotes(data)
		return err
	})
	return notes, moved, err
}

// overflows reports whether Now is too long, in notes that can be written back.
func overflows(n page.Notes) bool {
	return n.Unclean == nil && len(strings.TrimSpace(n.Now.Body.Of(n.Text))) > maxNow
}

func (d dir) writtenAside() bool {
	e, _ := d.stat(asideFile)
	return e.plain && !e.changed.Equal(asideMark())
}

func (d dir) trim() (moved string, err error) {
	if d.writtenAside() {
		if err := d.retire(asideFile); err != nil {
			return "", err
		}
	}
	before, err := optional(d.read(page.NotesFile))
	notes := page.ReadNotes(before)
	if err != nil || !overflows(notes) {
		return "", err
	}
	head, rest, tail := splitNow(notes)
	if moved, err = d.remember([]byte(rest)); err != nil {
		return "", err
	}
	after := head + pointer + moved + tail
	if err := d.write(asideFile, []byte(after)); err != nil {
		return "", err
	}
	if now, _ := d.read(page.NotesFile); !bytes.Equal(now, before) {
		d.remove(asideFile)
		return "", d.inside(historyDir, func(history dir) error {
			history.remove(path.Base(moved))
			return nil
		})
	}
	return d.swapIn(before, []byte(after), moved)
}

// swapIn exchanges the notes with the trimmed ones. Whatever is displaced can
// then be compared with what was read, which a plain rename would destroy.
func (d dir) swapIn(before, after []byte, moved string) (string, error) {
	if err := d.swap(asideFile, page.NotesFile); err != nil {
		d.remove(asideFile)
		return "", err
	}
	defer d.sync()
	displaced, err := d.markAside()
	if err == nil && bytes.Equal(displaced, before) {
		return moved, nil
	}
	// The edit goes back. It is copied too, since its author may already have
	// read the trimmed notes, and be about to save those over it.
	if len(displaced) > 0 {
		_, err = d.remember(displaced)
	}
	d.touch(asideFile, time.Now())
	if err := errors.Join(err, d.swap(asideFile, page.NotesFile)); err != nil {
		return "", err
	}
	if displaced, err = d.markAside(); err != nil || !bytes.Equal(displaced, after) {
		return "", d.retire(asideFile)
	}
	return "", nil
}

// markAside reads the file after marking it, so that a write is either in what
// was read or spoils the mark.
func (d dir) markAside() ([]byte, error) {
	d.touch(asideFile, asideMark())
	return d.read(asideFile)
}

// retire moves a file itself to history, so that later writes to it are kept too.
func (d dir) retire(name string) error {
	return d.inside(historyDir, func(history dir) error {
		return d.fail(name, unix.Renameat(d.fd, name, history.fd, history.freeName()))
	})
}

func (d dir) touch(name string, at time.Time) {
	stamp := unix.NsecToTimespec(at.UnixNano())
	_ = unix.UtimesNanoAt(d.fd, name, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
}

func (d dir) swap(a, b string) error {
	if exchange(d.fd, a, b) == nil {
		return nil
	}
	// A file system that cannot exchange: b still never goes missing.
	temp := tempPrefix + random(10) + tempSuffix
	if err := unix.Linkat(d.fd, b, d.fd, temp, 0); err != nil {
		return d.fail(b, err)
	}
	defer d.remove(temp)
	if err := d.rename(a, b); err != nil {
		return err
	}
	return d.rename(temp, a)
}

// remember writes a new file in history.
func (d dir) remember(data []byte) (file string, err error) {
	err = d.inside(historyDir, func(history dir) error {
		name := history.freeName()
		file = path.Join(historyDir, name)
		return history.write(name, data)
	})
	return file, err
}

func (d dir) freeName() string {
	for at := time.Now(); ; at = at.Add(time.Millisecond) {
		if _, taken := d.stat(fileTime(at) + ".md"); !taken {
			return fileTime(at) + ".md"
		}
	}
}

// splitNow divides the notes round the lines of Now that move. The pointer goes
// between head and tail. An earlier pointer moves too, so history is a chain.
func splitNow(n page.Notes) (head, rest, tail string) {
	body := n.Now.Body.Of(n.Text)
	eol := cmp.Or(lineEnd(n.Now.Heading.Of(n.Text)), "\n")
	start := len(body) - len(strings.TrimLeft(body, "\r\n"))
	end, fenced := start, false
	for at := start; at < len(body); {
		line, _, _ := strings.Cut(body[at:], eol[len(eol)-1:])
		if at += len(line) + 1; at-start > keptNow || strings.HasPrefix(line, pointer) {
			break
		}
		if text := strings.TrimSpace(line); strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") {
			fenced = !fenced
		}
		if !fenced { // half a code block would swallow the headings below it
			end = min(at, len(body))
		}
	}
	head, rest = n.Text[:n.Now.Body.Start+end], body[end:]
	if strings.TrimSpace(body[:end]) == "" {
		// The first line alone is too long. It moves whole, and its start stays too.
		first, _, _ := strings.Cut(strings.TrimSpace(rest), eol[len(eol)-1:])
		head += terms.Head(strings.Trim(first, "`~\r"), keptNow) + "…" + eol
	}
	if tail = eol; n.Now.Body.End < len(n.Text) {
		tail += eol + n.Text[n.Now.Body.End:]
	}
	return head, rest, tail
}

func lineEnd(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }
