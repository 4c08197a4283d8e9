package config

import (
	"encoding/binary"
	"slices"
)

// Pack is the part of a manifest that Load needs, already parsed, so that a hook
// pays for no TOML. Dormant holds everywhere, and Active only in the profile.
type Pack struct{ Dormant, Active string }

// Pack packs what could be read of the manifest.
func (m *Manifest) Pack() Pack {
	var dormant, active []byte
	for n := range m.root.children() {
		switch fold(n.key) {
		case "protectedpaths", "mask":
			dormant = n.pack(dormant, nil)
		case "rules", "classify", "environments", "shell", "secrets", "instructions", "defaults":
			active = n.pack(active, nil)
		case "tools", "gates", "watches":
			active = n.pack(active, [][]string{nil, {"environment", "effect", "actions", "atleast", "always", "selfmasks", "when"}})
		}
	}
	return Pack{string(dormant), string(active)}
}

// The bytes that start a node, beside its shape, and that end its children.
const (
	packTorn = 0x40
	packEnd  = 0xff
)

// pack appends a node. only lists, for each level below it, the keys to keep.
func (n *node) pack(to []byte, only [][]string) []byte {
	head := byte(n.shape)
	if n.torn {
		head |= packTorn
	}
	to = binary.LittleEndian.AppendUint32(append(to, head), uint32(n.line))
	to = AppendText(AppendText(to, n.key), n.text)
	for child := range n.children() {
		if len(only) == 0 {
			to = child.pack(to, nil)
		} else if only[0] == nil || slices.Contains(only[0], fold(child.key)) {
			to = child.pack(to, only[1:])
		}
	}
	return append(to, packEnd)
}

// AppendText appends text after its length.
func AppendText(to []byte, text string) []byte {
	return append(binary.LittleEndian.AppendUint32(to, uint32(len(text))), text...)
}

// CutText undoes AppendText, and copies nothing. Of damaged data, both results are empty.
func CutText(data string) (text, rest string) {
	if len(data) < 4 || uint64(cutNumber(data)) > uint64(len(data)-4) {
		return "", ""
	}
	end := 4 + int(cutNumber(data))
	return data[4:end], data[end:]
}

func cutNumber(data string) uint32 {
	return uint32(data[0]) | uint32(data[1])<<8 | uint32(data[2])<<16 | uint32(data[3])<<24
}

// unpack makes the root of the nodes in data.
func unpack(data string) *node {
	const smallest = 14
	nodes := make([]node, 1, 1+len(data)/smallest/2)
	open := []*node{&nodes[0]}
	root := open[0]
	for len(data) > 0 && len(open) > 0 {
		if data[0] == packEnd || len(data) < smallest {
			data, open = data[1:], open[:len(open)-1]
			continue
		}
		if len(nodes) == cap(nodes) {
			nodes = make([]node, 0, 32) // growing would move those that are linked
		}
		nodes = append(nodes, node{shape: shape(data[0] &^ packTorn), torn: data[0]&packTorn != 0, line: int32(cutNumber(data[1:]))})
		n, parent := &nodes[len(nodes)-1], open[len(open)-1]
		n.key, data = CutText(data[5:])
		n.text, data = CutText(data)
		parent.adopt(n)
		open = append(open, n)
	}
	return root
}
