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
	filters  [1 << 10]uint64
	byFilter map[uint16][]fingerprint
	// longestWord and longestPhrase are the longest spellings without and with a space.
	longestWord, longestPhrase int
}

// window is one size of filter.
type window struct {
	size int
	// run is how many bytes with no space must have passed for a spelling to end here.
	run int
	// weight is the hash's base to the power of size.
	weight uint64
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
	p.filters[f.filter/64] |= 1 << (f.filter % 64)
	p.byFilter[f.filter] = append(p.byFilter[f.filter], f)
	w := window{size: windowOf(f.length), run: f.length, weight: 1}
	if f.traits&traitSpaced != 0 {
		w.run, p.longestPhrase = 0, max(p.longestPhrase, f.length)
	} else {
		p.longestWord = max(p.longestWord, f.length)
	}
	if i := slices.IndexFunc(p.windows, func(other window) bool { return other.size == w.size }); i >= 0 {
		p.windows[i].run = min(p.windows[i].run, w.run)
		return
	}
	for range w.size {
		w.weight *= baseOf(p.key)
	}
	p.windows = append(p.windows, w)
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
// difference of two hashes of the text so far, the last 64 of which are kept.
func (p *prints) scan(s string) []edit {
	var (
		recent [2 * maxWindow]uint64
		rolled uint64
		run    int
	)
	m, base, windows := matcher{prints: p, s: s}, baseOf(p.key), p.windows
	for i := range len(s) {
		rolled = rolled*base + uint64(s[i])
		recent[i&63] = rolled
		if run++; isGap(s[i]) {
			run = 0
			continue
		}
		for j := range windows {
			w := &windows[j]
			if w.run > run {
				break
			}
			if f := filterOf(rolled - recent[(i-w.size)&63]*w.weight); p.filters[f/64]&(1<<(f%64)) != 0 {
				m.confirm(i+1, w.size, f)
			}
		}
	}
	return m.edits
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
