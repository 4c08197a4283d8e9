package recall

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

// A cache is one JSON object, {"v":2,"packed":"…"}. It is cut apart and not
// parsed, since decoding megabytes of JSON would take most of a recall's time.
// The string is base64 of varints and sized strings:
//
//	terms, then each term, in order
//	entries, then for each: key, size, time of change, date, fault, uses, then each use
//	a CRC-32 of all that
//
// With encoding/gob, a recall over 10,000 tickets took a fifth more CPU: 35 ms.
const (
	// cacheVersion goes up whenever the layout or the terms of a page change.
	// A cache of any other version is rebuilt.
	cacheVersion = 2
	cacheTail    = "\"}\n"
	largestCache = 256 << 20
)

func cacheHead() []byte { return fmt.Appendf(nil, `{"v":%d,"packed":"`, cacheVersion) }

func save(path string, entries map[string]*entry, words *dictionary) error {
	// The file numbers its own terms, which leaves out those no longer used.
	used, ids, uses := make([]bool, len(words.terms)), make([]uint32, len(words.terms)), 0
	for _, e := range entries {
		uses += len(e.uses)
		for _, u := range e.uses {
			used[u.id()] = true
		}
	}
	listed := words.inOrder(used)
	packed := binary.AppendUvarint(make([]byte, 0, 16*len(listed)+48*len(entries)+3*uses), uint64(len(listed)))
	for i, id := range listed {
		ids[id], packed = uint32(i), appendText(packed, words.terms[id])
	}
	packed = binary.AppendUvarint(packed, uint64(len(entries)))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		e := entries[key]
		packed = appendText(packed, key)
		for _, n := range []int64{e.stamp.Size, e.stamp.Modified, e.date} {
			packed = binary.AppendUvarint(packed, uint64(n))
		}
		packed = binary.AppendUvarint(appendText(packed, e.fault), uint64(len(e.uses)))
		for _, u := range e.uses {
			packed = binary.AppendUvarint(packed, uint64(u.with(ids[u.id()])))
		}
	}
	packed = binary.BigEndian.AppendUint32(packed, crc32.ChecksumIEEE(packed))
	return store.WriteFile(path, append(base64.StdEncoding.AppendEncode(cacheHead(), packed), cacheTail...))
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// load reads both caches. One that is missing or damaged is left empty.
func (x *Index) load() {
	cards, _ := x.folder.Head(".", x.cards.file, largestCache)
	notes, _ := x.folder.Head(".", x.notes.file, largestCache)
	// The larger goes first, since the dictionary need not hash its first terms.
	caches, files := []*pageCache{&x.cards, &x.notes}, [][]byte{cards, notes}
	if len(notes) > len(cards) {
		slices.Reverse(caches)
		slices.Reverse(files)
	}
	for i, s := range caches {
		s.byKey, s.saved = decode(unwrap(files[i]), s == &x.cards, &x.words)
	}
}

// unwrap returns the packed bytes of an intact cache of this version, or nil.
func unwrap(data []byte) []byte {
	data, current := bytes.CutPrefix(data, cacheHead())
	data, whole := bytes.CutSuffix(data, []byte(cacheTail))
	if !current || !whole {
		return nil
	}
	packed, err := base64.StdEncoding.AppendDecode(nil, data)
	end := len(packed) - crc32.Size
	if err != nil || end < 0 || crc32.ChecksumIEEE(packed[:end]) != binary.BigEndian.Uint32(packed[end:]) {
		return nil
	}
	return packed[:end]
}

func decode(packed []byte, cards bool, words *dictionary) (entries map[string]*entry, ok bool) {
	r := reader{data: packed, text: string(packed)}
	terms, last := make([]string, r.size()), ""
	for i := range terms {
		if terms[i] = r.string(); terms[i] <= last {
			return map[string]*entry{}, false
		}
		last = terms[i]
	}
	ids, count := words.addSorted(terms), r.size()
	entries = make(map[string]*entry, count)
	for ; count > 0 && !r.failed; count-- {
		e := &entry{key: r.string(), card: cards, stamp: fspath.Stamp{Size: int64(r.number()), Modified: int64(r.number())}, date: int64(r.number()), fault: r.string()}
		e.uses = r.uses(ids)
		entries[e.key] = e
	}
	if r.failed {
		return map[string]*entry{}, false
	}
	return entries, true
}

// reader takes values from packed bytes, and never reads past their end.
type reader struct {
	data   []byte
	text   string // the same bytes, so that strings share one allocation
	at     int
	failed bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 {
		r.failed = true
		return 0
	}
	r.at += size
	return n
}

// size reads how many things follow, each of which takes at least a byte.
func (r *reader) size() int {
	n := r.number()
	if n > uint64(len(r.data)-r.at) {
		r.failed = true
		return 0
	}
	return int(n)
}

func (r *reader) string() string {
	size := r.size()
	r.at += size
	return r.text[r.at-size : r.at]
}

// uses reads an entry's uses, and gives them the dictionary's ids.
func (r *reader) uses(ids []uint32) []use {
	uses := make([]use, r.size())
	rest := r.data[r.at:]
	for i := range uses {
		n, size := binary.Uvarint(rest)
		if size <= 0 || int(use(n).id()) >= len(ids) {
			r.failed = true
			return nil
		}
		uses[i], rest = use(n).with(ids[use(n).id()]), rest[size:]
	}
	r.at = len(r.data) - len(rest)
	return uses
}
