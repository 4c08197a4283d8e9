package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"os"

	"jig/engine/sys/store"
)

const cacheVersion = 1

// cache is what a worker's last scan saw. Every object that it names is in
// the checkpoint Last. Without it, the next checkpoint reads every file.
//
// Its file has a line of JSON, the two trees of nodes, and a checksum. Every
// checkpoint reads and writes all the nodes, and for 20,000 files that takes
// encoding/gob over three times as long, or 20 ms more.
type cache struct {
	V    int
	Last Checkpoint
	// LogSize tells whether Last is still the newest line of the log.
	LogSize       int64
	Files, GitDir *node `json:"-"`
	// Gitlinks has the commit of each submodule, by its path.
	Gitlinks map[string]string `json:"-"`
	// RuleFiles holds the ignore rules that lie outside the worktree.
	RuleFiles                            []string
	RuleStamp, IndexStamp, PositionStamp uint64

	// stored is the file as it was read.
	stored []byte
}

func (w *Worker) readCache() *cache {
	data, _ := os.ReadFile(w.file(".cache"))
	c, end := &cache{stored: data}, max(0, len(data)-crc32.Size)
	header, nodes, _ := bytes.Cut(data[:end], []byte("\n"))
	if end == 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) || json.Unmarshal(header, c) != nil || c.V != cacheVersion {
		return &cache{V: cacheVersion, Files: &node{}, GitDir: &node{}}
	}
	d := nodeDecoder{data: nodes, text: string(nodes)}
	c.Files, c.GitDir, c.Gitlinks = d.node(&node{}), d.node(&node{}), map[string]string{}
	for range d.number() {
		path := d.string()
		c.Gitlinks[path] = d.string()
	}
	return c
}

func (w *Worker) writeCache(c *cache) {
	data := append(append(make([]byte, 0, len(c.stored)+4096), store.Marshal(c)...), '\n')
	data = binary.AppendUvarint(c.GitDir.encode(c.Files.encode(data)), uint64(len(c.Gitlinks)))
	for path, commit := range c.Gitlinks {
		data = appendString(appendString(data, path), commit)
	}
	data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	if !bytes.Equal(data, c.stored) {
		_ = store.WriteUnsynced(w.file(".cache"), data) // an older cache is still valid
	}
}

func (c *cache) omissions() []Omission {
	return append(c.Files.omissions("", false), c.GitDir.omissions(".git/", true)...)
}

func (n *node) flags() [3]*bool { return [...]*bool{&n.Matched, &n.Tracked, &n.Filtered} }

func (n *node) encode(data []byte) []byte {
	var flags uint64
	for i, flag := range n.flags() {
		if *flag {
			flags |= 1 << i
		}
	}
	for _, text := range [...]string{n.Name, n.ID, n.Visible, n.Gitlink} {
		data = appendString(data, text)
	}
	for _, number := range [...]uint64{uint64(n.Mode), uint64(n.Size), n.Stamp, uint64(n.Omitted), flags, uint64(len(n.Kids))} {
		data = binary.AppendUvarint(data, number)
	}
	for _, kid := range n.Kids {
		data = kid.encode(data)
	}
	return data
}

func appendString(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// nodeDecoder reads what encode wrote, once the checksum has matched. Its strings are slices of text.
type nodeDecoder struct {
	data []byte
	text string
	at   int
}

func (d *nodeDecoder) number() uint64 {
	number, size := binary.Uvarint(d.data[d.at:])
	d.at += size
	return number
}

func (d *nodeDecoder) string() string {
	size := int(d.number())
	d.at += size
	return d.text[d.at-size : d.at]
}

func (d *nodeDecoder) node(n *node) *node {
	n.Name, n.ID, n.Visible, n.Gitlink = d.string(), d.string(), d.string(), d.string()
	n.Mode, n.Size, n.Stamp, n.Omitted = uint32(d.number()), int64(d.number()), d.number(), Reason(d.number())
	flags := d.number()
	for i, flag := range n.flags() {
		*flag = flags&(1<<i) != 0
	}
	if kids := make([]node, d.number()); len(kids) > 0 {
		n.Kids = make([]*node, len(kids))
		for i := range kids {
			n.Kids[i] = d.node(&kids[i])
		}
	}
	return n
}
