package mask

import (
	"io/fs"
	"slices"
)

// prints is a ledger made ready for matching. It never changes, and nil matches nothing.
type prints struct {
	from fs.FileInfo
	key  []byte
	// windows are in order of their run.
	windows  []window
	byFilter map[uint16][]fingerprint
	// longestWord and longestPhrase are the longest spellings without and with a gap.
	longestWord, longestPhrase int
}

// window is one size of filter.
type window struct {
	size int
	// run is how many bytes with no gap must have passed for a spelling to end here.
	run int
	// weight is the hash's base to the power of size.
	weight uint64
	// filters has a bit for each spelling.
	filters *[1 << 10]uint64
}

func newPrints(l ledger, from fs.FileInfo) *prints {
	p := &prints{from: from, key: l.Key, byFilter: map[uint16][]fingerprint{}}
	for _, e := range l.Entries {
		for packed := range slices.Chunk(e.Prints, printSize) {
			p.add(unpack(packed))
		}
	}
	slices.SortFunc(p.windows, func(a, b window) int { return a.run - b.run })
	return p
}

func (p *prints) add(f fingerprint) {
	p.byFilter[f.filter] = append(p.byFilter[f.filter], f)
	size, run := windowOf(f.length), f.length
	if f.traits&traitPhrase != 0 {
		run, p.longestPhrase = 0, max(p.longestPhrase, f.length)
	} else {
		p.longestWord = max(p.longestWord, f.length)
	}
	i := slices.IndexFunc(p.windows, func(w window) bool { return w.size == size })
	if i < 0 {
		w := window{size: size, run: run, weight: 1, filters: new([1 << 10]uint64)}
		for range size {
			w.weight *= baseOf(p.key)
		}
		i, p.windows = len(p.windows), append(p.windows, w)
	}
	p.windows[i].run = min(p.windows[i].run, run)
	p.windows[i].filters[f.filter/64] |= 1 << (f.filter % 64)
}

func (p *prints) find(s string, edits []edit) []edit {
	if p == nil || len(p.windows) == 0 || len(s) < MinSecret {
		return edits
	}
	breaks := wraps(s)
	if len(breaks) == 0 {
		return append(edits, p.scan(s)...)
	}
	return append(edits, recolour(merged(p.scan(apply(s, breaks))), breaks)...)
}

// scan is Rabin-Karp for all windows at once: the hash of any window is the
// difference of two hashes of the text so far. It goes by blocks, so that each
// window has a tight loop, and skips a block whose words are too short for it.
func (p *prints) scan(s string) []edit {
	const block = 128
	var rolled [maxWindow + block]uint64
	m, base, run := matcher{prints: p, s: s}, baseOf(p.key), 0
	for from := 0; from < len(s); from += block {
		text := upTo(s[from:], block)
		copy(rolled[:maxWindow], rolled[block:])
		hashes, sum, longest := rolled[maxWindow:][:len(text)], rolled[maxWindow-1], 0
		for i := range len(text) {
			sum = sum*base + uint64(text[i])
			hashes[i] = sum
			if run++; isGap(text[i]) {
				run = 0
			}
			longest = max(longest, run)
		}
		for _, w := range p.windows {
			if w.run > longest {
				break
			}
			earlier := rolled[maxWindow-w.size:]
			for i := w.next(hashes, earlier, 0); i < len(hashes); i = w.next(hashes, earlier, i+1) {
				m.confirm(from+i+1, w.size, filterOf(hashes[i]-earlier[i]*w.weight))
			}
		}
	}
	return m.edits
}

// next returns the first place from i on that passes the filter, or len(hashes).
// Inlined, its loop would lose its registers.
//
//go:noinline
func (w window) next(hashes, earlier []uint64, i int) int {
	for earlier = earlier[:len(hashes)]; uint(i) < uint(len(hashes)); i++ {
		if f := filterOf(hashes[i] - earlier[i]*w.weight); w.filters[f/64]&(1<<(f%64)) != 0 {
			break
		}
	}
	return i
}

// matcher confirms what passes the filters in one text.
type matcher struct {
	*prints
	s      string
	edits  []edit
	hasher hasher
	// last was hashed to sum. A run of one byte can pass a filter at every step.
	last string
	sum  [macSize]byte
}

func (m *matcher) confirm(end, size int, filter uint16) {
	for _, f := range m.byFilter[filter] {
		start := end - f.length
		if start < 0 || windowOf(f.length) != size {
			continue
		}
		if m.hasher.mac == nil {
			m.hasher = newHasher(m.key)
		}
		if text := m.s[start:end]; text != m.last {
			m.last, m.sum = text, m.hasher.sum(text)
		}
		switch {
		case m.sum != f.mac || insidePlaceholder(m.s, start, end):
		case f.traits&traitEncoded != 0:
			m.edits = append(m.edits, edit{start, withPadding(m.s, end), redactedSecret})
		default:
			m.edits = append(m.edits, edit{start, end, redactedSecret})
		}
	}
}

// pending returns where s ends in what more bytes could make a secret. A
// fingerprint cannot tell, so that is the last word, or the last phrase.
func (p *prints) pending(s string) int {
	if p == nil {
		return len(s)
	}
	word := skipBack(s, len(s), func(b byte) bool { return !isGap(b) })
	return max(0, min(max(word, len(s)-p.longestWord), len(s)-p.longestPhrase))
}
