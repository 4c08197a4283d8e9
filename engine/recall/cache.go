package recall

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"jig/engine/store"
)

// A cache is one JSON object, {"v":1,"packed":"…"}. It is cut apart and not
// parsed, since decoding megabytes of JSON would take most of a recall's time.
// The string is base64 of varints and sized strings:
//
//	terms, then each term
//	entries, then for each: key, size, time of change, date, fault, uses, then each use
//	a CRC-32 of all that
const (
	// cacheVersion goes up whenever the layout or the terms of a page change.
	// A cache of any other version is rebuilt.
	cacheVersion = 1
	cacheTail    = "\"}\n"
	largestCache = 256 << 20
)

func cacheHead() []byte { return fmt.Appendf(nil, `{"v":%d,"packed":"`, cacheVersion) }

func save(path string, entries map[string]*entry, words *dictionary) error {
	// The file numbers its own terms, which leaves out those no longer used.
	ids := make([]uint32, len(words.terms))
	var listed, body []byte
	var count uint32
	body = binary.AppendUvarint(body, uint64(len(entries)))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		e := entries[key]
		body = appendText(body, key)
		for _, n := range []int64{e.stamp.size, e.stamp.changed, e.date} {
			body = binary.AppendUvarint(body, uint64(n))
		}
		body = binary.AppendUvarint(appendText(body, e.fault), uint64(len(e.uses)))
		for _, u := range e.uses {
			if ids[u.id()] == 0 {
				count++
				ids[u.id()], listed = count, appendText(listed, words.terms[u.id()])
			}
			body = binary.AppendUvarint(body, uint64(newUse(ids[u.id()]-1, u.count())))
		}
	}
	packed := slices.Concat(binary.AppendUvarint(nil, uint64(count)), listed, body)
	packed = binary.BigEndian.AppendUint32(packed, crc32.ChecksumIEEE(packed))
	return store.WriteFile(path, append(base64.StdEncoding.AppendEncode(cacheHead(), packed), cacheTail...))
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// load fills each shelf from its cache, or leaves it empty if that is no good.
func (x *Index) load(dir folder) {
	for _, s := range []*shelf{&x.cards, &x.notes} {
		data, _, _ := dir.read(".", s.cache, largestCache)
		s.byKey, s.saved = decode(unwrap(data), s == &x.cards, &x.words)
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
	ids := make([]uint32, r.size())
	if len(words.ids) == 0 {
		words.ids = make(map[string]uint32, len(ids))
	}
	for i := 0; i < len(ids) && !r.failed; i++ {
		term := r.string()
		if r.failed = r.failed || term == ""; !r.failed {
			ids[i] = words.id(term)
		}
	}
	count := r.size()
	entries = make(map[string]*entry, count)
	for ; count > 0 && !r.failed; count-- {
		e := &entry{key: r.string(), card: cards, stamp: stamp{int64(r.number()), int64(r.number())}, date: int64(r.number()), fault: r.string()}
		e.uses = make([]use, r.size())
		for i := range e.uses {
			u := use(r.number())
			if r.failed = r.failed || int(u.id()) >= len(ids); !r.failed {
				e.uses[i] = newUse(ids[u.id()], u.count())
			}
		}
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
