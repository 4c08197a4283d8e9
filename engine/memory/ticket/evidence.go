package ticket

import (
	"bytes"
	"cmp"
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
	"jig/models"
)

const (
	// maxEvidence is how much of a tool's result is kept.
	maxEvidence = 8 << 10
	// maxPasted is the most that can be pasted.
	maxPasted = 48 << 10
	maxLabel  = 40
	maxAction = 32
	// indexRead is how much of the end of the index is read: some 2,500 lines.
	indexRead = 256 << 10
	// evidenceRead is how much of the newest evidence a card or a query draws on.
	evidenceRead = 2 << 20
	// mostGists is how many files a list of the evidence reads.
	mostGists = 100
)

// SaveEvidence keeps a tool's result, which must already be cleaned, and
// returns its name in the evidence folder. An empty result is not kept, nor an
// action that is more than a word. Since this follows every call, it takes no
// lock and does not wait for the disk.
func (t Ticket) SaveEvidence(tool, action, text string) (name string, err error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	if len(text) > maxEvidence {
		kept := terms.Head(text, maxEvidence)
		text = fmt.Sprintf("%s\n[cut at %d KB: %d more bytes]\n", kept, maxEvidence>>10, len(text)-len(kept))
	}
	odd := func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) && r != '-' && r != '_' }
	if len(action) > maxAction || strings.ContainsFunc(action, odd) {
		action = ""
	}
	tool = cmp.Or(slug(tool), "tool")
	return t.keep(tool, tool, action, text, false)
}

// checkPasted comes before cleaning, so that what is too long is refused at once.
func checkPasted(label, text string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" -_", r)
	}
	switch {
	case strings.TrimSpace(label) == "" || utf8.RuneCountInString(label) > maxLabel || strings.ContainsFunc(label, odd):
		return fmt.Errorf("%.60q is not a label: use 1 to %d letters, digits, spaces, '-' and '_'", label, maxLabel)
	case strings.TrimSpace(text) == "":
		return errors.New("there is no text to save")
	case len(text) > maxPasted:
		return fmt.Errorf("the text is %d bytes, and the limit is %d KB: save only the part that matters", len(text), maxPasted>>10)
	}
	return nil
}

// SavePasted keeps text whole, as clean returns it, and returns its name in the
// evidence folder.
func (t Ticket) SavePasted(label, text string, clean Redact) (name string, err error) {
	if err := checkPasted(label, text); err != nil {
		return "", err
	}
	if text, err = clean(text); err != nil {
		return "", err
	}
	if label, err = clean(label); err != nil {
		return "", err
	}
	return t.keep("pasted-"+cmp.Or(slug(label), "text"), "pasted", "", text, true)
}

// slug keeps what is safe in a file name and a line of the index.
func slug(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return terms.Head(strings.Join(words, "-"), 80)
}

func (t Ticket) keep(title, tool, action, text string, durable bool) (string, error) {
	now := time.Now()
	name := fileTime(now) + "-" + title + "-" + random(8) + ".txt"
	err := t.in(func(d dir) error {
		return d.inside(EvidenceDir, func(evidence dir) error {
			if err := evidence.put(name, []byte(text), durable); err != nil {
				return err
			}
			return evidence.index(fmt.Sprintf("- %s | %s | %s | %s\n", isoTime(now), tool, cmp.Or(action, "-"), name))
		})
	})
	if err != nil {
		return "", err
	}
	return name, nil
}

// index appends a line in one write, which the kernel keeps whole.
func (d dir) index(line string) error {
	if err := d.create(indexFile, []byte(indexHead)); err != nil {
		return err
	}
	f, size, err := d.open(indexFile, unix.O_RDWR|unix.O_APPEND)
	if err != nil {
		return err
	}
	var last [1]byte
	if n, _ := f.ReadAt(last[:], size-1); n == 1 && last[0] != '\n' {
		line = "\n" + line
	}
	_, err = f.WriteString(line)
	return errors.Join(err, f.Close())
}

// evidence calls use with the evidence folder, if there is one.
func (t Ticket) evidence(use func(dir) error) error {
	return t.in(func(d dir) error {
		evidence, err := d.sub(EvidenceDir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		defer evidence.close()
		return use(evidence)
	})
}

// Evidence lists the end of the index, the newest first.
func (t Ticket) Evidence() (all []models.Evidence, err error) {
	err = t.evidence(func(d dir) error {
		data, err := optional(d.tail(indexFile, indexRead))
		for line := range strings.Lines(string(data)) {
			if e, ok := readIndexLine(line); ok {
				all = append(all, e)
			}
		}
		slices.Reverse(all)
		for i, e := range all[:min(len(all), mostGists)] {
			data, _ := d.head(path.Base(e.File), maxEvidence) // reading it says why it has none
			all[i].Gist = gist(string(data))
		}
		return err
	})
	return all, err
}

// gist returns a result's first error or first line. A list needs that to tell
// results apart, since the index does not record the command.
func gist(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return terms.Shorten(terms.OneLine(cmp.Or(terms.FirstError(text), line)), terms.MaxErrorLine)
}

func (d dir) tail(name string, limit int64) ([]byte, error) {
	f, size, err := d.open(name, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.NewSectionReader(f, max(0, size-limit), limit))
	return bytes.TrimPrefix(data, []byte(bom)), err
}

func readIndexLine(line string) (e models.Evidence, ok bool) {
	fields := strings.Split(strings.TrimLeft(line, "-* \t"), "|")
	if len(fields) != 4 {
		return e, false
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	at, err := time.Parse(time.RFC3339, fields[0])
	return models.Evidence{Time: at, Tool: fields[1], Action: strings.Trim(fields[2], "-"), File: fields[3]}, err == nil
}

// ReadEvidence returns a file that the index names, or the start of a long one.
func (t Ticket) ReadEvidence(name string) (text string, err error) {
	name = strings.TrimPrefix(name, EvidenceDir+"/")
	if name == "" || strings.Contains(name, "/") {
		return "", fmt.Errorf("%.80q is not a file in the evidence folder", name)
	}
	err = t.evidence(func(d dir) error {
		data, err := d.head(name, 2*maxPasted)
		text = string(data)
		return err
	})
	return text, err
}

// evidenceText joins the newest files, up to about limit bytes. It goes by the
// folder, since a person may drop a log there without indexing it.
func (t Ticket) evidenceText(limit int) (string, error) {
	var text strings.Builder
	err := t.evidence(func(d dir) error {
		all, err := d.list(100 * mostListed)
		slices.SortFunc(all, func(a, b fs.DirEntry) int { return strings.Compare(b.Name(), a.Name()) })
		for _, item := range all {
			if name := item.Name(); text.Len() < limit && name != indexFile && name[0] != '.' {
				if data, _ := d.head(name, 2*maxPasted); len(data) > 0 {
					text.Write(append(data, '\n'))
				}
			}
		}
		return err
	})
	return text.String(), err
}
