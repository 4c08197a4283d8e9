package checkpoint

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The modes of git's tree entries.
const (
	modeDir     = 0o040000
	modeFile    = 0o100000
	modeLink    = 0o120000
	modeGitlink = 0o160000
)

// A checkpoint's whole tree says more in its modes than git's own trees do, and
// git passes over the extra bits. An ordinary folder is written as git would write
// it, so most trees are ones that the repository has already.
const (
	permissions = 0o6777
	// usualDir is what a folder's permissions are stored as a difference from.
	usualDir = 0o755
	// filtered marks a blob that is a Git LFS pointer to the file's content.
	filtered = 0o1000
	// modeOmitted marks what was there and was not saved. git follows no gitlink.
	modeOmitted = modeGitlink
)

// node is a file or a folder as a scan last saw it.
type node struct {
	Name string
	// Mode is the file system's, or zero before the first look.
	Mode uint32
	Size int64
	// Stamp is zero when the next scan must look again.
	Stamp uint64
	// ID is a file's blob or a folder's whole tree. Visible is a folder's tree
	// without what git ignores, or empty if that leaves nothing.
	ID, Visible string
	// Gitlink is the commit that the index has for a submodule.
	Gitlink string
	Omitted Reason
	// Matched is set if an ignore rule covers it, and Tracked if the index has it all the same.
	Matched, Tracked bool
	Filtered         bool
	// Kids are in the order of their names.
	Kids []*node

	// dirty is set when its folder's trees must be built again.
	dirty bool
}

// modeOf widens a file's mode, which macOS keeps in 16 bits.
func modeOf[T uint16 | uint32](mode T) uint32 { return uint32(mode) }

func (n *node) isDir() bool   { return n.Mode&unix.S_IFMT == unix.S_IFDIR }
func (n *node) isLink() bool  { return n.Mode&unix.S_IFMT == unix.S_IFLNK }
func (n *node) ignored() bool { return n.Matched && !n.Tracked }

// set changes one of a node's fields, and notes if that made a difference.
func set[T comparable](n *node, field *T, value T) {
	if *field != value {
		*field, n.dirty = value, true
	}
}

func (n *node) omit(why Reason) {
	set(n, &n.Omitted, why)
	n.Kids, n.ID, n.Visible = nil, "", ""
}

// files counts the saved files at and below n.
func (n *node) files() (count int) {
	if !n.isDir() && n.ID != "" {
		return 1
	}
	for _, kid := range n.Kids {
		count += kid.files()
	}
	return count
}

// omissions lists what is not saved below n, whose own path is prefix.
func (n *node) omissions(prefix string, ignored bool) (all []Omission) {
	for _, kid := range n.Kids {
		if kid.Omitted != saved {
			all = append(all, Omission{prefix + kid.Name, kid.Omitted, ignored || kid.ignored()})
		} else if kid.Kids != nil {
			all = append(all, kid.omissions(prefix+kid.Name+"/", ignored || kid.ignored())...)
		}
	}
	return all
}

// entry is one line of a tree.
type entry struct {
	name string
	mode uint32
	id   string
}

func (e entry) kind() uint32 { return e.mode & unix.S_IFMT }

// reason says why an entry was omitted. Its id is that digit, repeated.
func (e entry) reason() Reason {
	if e.mode != modeOmitted {
		return saved
	}
	return Reason(e.id[0] - '0')
}

// whole is the node's entry in the tree that restores it. digits is the length of an id.
func (n *node) whole(digits int) entry {
	switch {
	case n.Omitted != saved:
		return entry{n.Name, modeOmitted, strings.Repeat(strconv.Itoa(int(n.Omitted)), digits)}
	case n.isDir():
		return entry{n.Name, modeDir | n.Mode&permissions ^ usualDir, n.ID}
	case n.isLink():
		return entry{n.Name, modeLink, n.ID}
	case n.Filtered:
		return entry{n.Name, modeFile | n.Mode&permissions | filtered, n.ID}
	}
	return entry{n.Name, modeFile | n.Mode&permissions, n.ID}
}

// visible is the node's entry in the tree that diffs show, if it has one.
func (n *node) visible() (entry, bool) {
	switch {
	case n.Gitlink != "":
		return entry{n.Name, modeGitlink, n.Gitlink}, true
	case n.Omitted != saved || n.ignored():
		return entry{}, false
	case n.isDir():
		nested := slices.ContainsFunc(n.Kids, func(kid *node) bool { return kid.Name == ".git" })
		return entry{n.Name, modeDir, n.Visible}, n.Visible != "" && !nested
	}
	return entry{n.Name, gitMode(n.Mode), n.ID}, true
}

// gitMode reduces a file's mode to what git records.
func gitMode(mode uint32) uint32 {
	switch {
	case mode&unix.S_IFMT == modeLink:
		return modeLink
	case mode&0o100 != 0:
		return modeFile | 0o755
	}
	return modeFile | 0o644
}

// buildTrees stores the trees of each folder at or below n in which something has changed.
func (o objects) buildTrees(n *node, safe map[string]bool) (err error) {
	for _, kid := range n.Kids {
		if kid.isDir() && kid.Omitted == saved {
			if err := o.buildTrees(kid, safe); err != nil {
				return err
			}
		}
		n.dirty = n.dirty || kid.dirty
	}
	if !n.dirty && n.ID != "" {
		return nil
	}
	var whole, visible []entry
	digits := 2 * o.newHash().Size()
	for _, kid := range n.Kids {
		whole = append(whole, kid.whole(digits))
		if e, ok := kid.visible(); ok {
			visible = append(visible, e)
		}
	}
	n.dirty, n.Visible = true, ""
	if len(visible) > 0 {
		if n.Visible, err = o.putTree(visible, safe); err != nil {
			return err
		}
	}
	n.ID, err = o.putTree(whole, safe)
	return err
}

func (o objects) putTree(entries []entry, safe map[string]bool) (string, error) {
	key := func(e entry) string {
		if e.kind() == modeDir {
			return e.name + "/" // as git sorts a folder
		}
		return e.name
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(key(a), key(b)) })
	var data []byte
	for _, e := range entries {
		data = strconv.AppendUint(data, uint64(e.mode), 8)
		data = append(append(append(data, ' '), e.name...), 0)
		data, _ = hex.AppendDecode(data, []byte(e.id))
	}
	return o.put("tree", data, safe)
}

// parseTree reads a tree with its modes whole, which git's own listing would round.
func (o objects) parseTree(data []byte) (entries []entry, err error) {
	size := o.newHash().Size()
	for len(data) > 0 {
		header, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := strings.Cut(string(header), " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(rest) < size {
			return nil, fmt.Errorf("a tree in %s is damaged", o.dir)
		}
		entries = append(entries, entry{name, uint32(mode), hex.EncodeToString(rest[:size])})
		data = rest[size:]
	}
	return entries, nil
}
