package mask

import (
	"slices"

	"jig/engine/sys/fspath"
)

// stride is how many bytes are hashed before each window goes over them.
const stride = 128

// fingerprintIndex is the fingerprint file, indexed for matching. It never changes, and nil matches nothing.
type fingerprintIndex struct {
	from fspath.Stamp
	key  []byte
	// words and phrases are the windows of the spellings without and with a word break, smallest first.
	words, phrases             []window
	byFilter                   map[uint16][]fingerprint
	longestWord, longestPhrase int
}

// window is one size of filter.
type window struct {
	// shortest is the length of its shortest spelling.
	size, shortest int
	// weight is the hash's base to the power of size.
	weight uint64
	// filters has a bit for each spelling.
	filters *[1 << 10]uint64
}

func newFingerprintIndex(l storedFingerprints, from fspath.Stamp) *fingerprintIndex {
	p := &fingerprintIndex{from: from, key: l.Key, byFilter: map[uint16][]fingerprint{}}
	for _, e := range l.Entries {
		for packed := range slices.Chunk(e.Prints, printSize) {
			p.add(unpack(packed))
		}
	}
	return p
}

func (p *fingerprintIndex) add(f fingerprint) {
	p.byFilter[f.filter] = append(p.byFilter[f.filter], f)
	if f.traits&traitPhrase != 0 {
		p.phrases, p.longestPhrase = p.widen(p.phrases, f), max(p.longestPhrase, f.length)
	} else {
		p.words, p.longestWord = p.widen(p.words, f), max(p.longestWord, f.length)
	}
}

// widen lets f through the window of its size.
func (p *fingerprintIndex) widen(windows []window, f fingerprint) []window {
	size := windowOf(f.length)
	i, found := slices.BinarySearchFunc(windows, size, func(w window, size int) int { return w.size - size })
	if !found {
		w := window{size: size, shortest: f.length, weight: 1, filters: new([1 << 10]uint64)}
		for range size {
			w.weight *= baseOf(p.key)
		}
		windows = slices.Insert(windows, i, w)
	}
	windows[i].shortest = min(windows[i].shortest, f.length)
	windows[i].filters[f.filter/64] |= 1 << (f.filter % 64)
	return windows
}

func (p *fingerprintIndex) find(s string, edits []edit) []edit {
	if p == nil || len(s) < MinSecret {
		return edits
	}
	breaks := wraps(s)
	if len(breaks) == 0 {
		return append(edits, p.scan(s)...)
	}
	return append(edits, recolour(merged(p.scan(apply(s, breaks))), breaks)...)
}

// scan looks for words in each word that is long enough, and for phrases in all of s.
func (p *fingerprintIndex) scan(s string) []edit {
	m := matcher{fingerprintIndex: p, s: s}
	if len(p.phrases) > 0 {
		m.roll(0, len(s), p.phrases)
	}
	for start := 0; start < len(s) && len(p.words) > 0; {
		end := skip(s, start, func(b byte) bool { return !isWordBreak(b) })
		if end-start >= p.words[0].shortest {
			m.roll(start, end, p.words)
		}
		start = end + 1
	}
	return m.edits
}

// roll is Rabin-Karp for all windows at once: the hash of any window is the
// difference of two hashes of the text so far.
func (m *matcher) roll(start, end int, windows []window) {
	base := baseOf(m.key)
	for from := start; from < end; from += stride {
		if from > start {
			copy(m.rolled[:maxWindow], m.rolled[stride:])
		}
		text := upTo(m.s[from:end], stride)
		hashes, sum := m.rolled[maxWindow:][:len(text)], m.rolled[maxWindow-1]
		for i := range len(text) {
			sum = sum*base + uint64(text[i])
			hashes[i] = sum
		}
		for _, w := range windows {
			if w.shortest > end-start {
				break
			}
			earlier, first := m.rolled[maxWindow-w.size:], max(0, start+w.shortest-1-from)
			for i := w.next(hashes, earlier, first); i < len(hashes); i = w.next(hashes, earlier, i+1) {
				m.confirm(from+i+1, w.size, filterOf(hashes[i]-earlier[i]*w.weight))
			}
		}
	}
}

// next returns the first place from i on that passes the filter, or one past the end.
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

// matcher is the state of a scan of one text.
type matcher struct {
	*fingerprintIndex
	s      string
	edits  []edit
	hasher hasher
	// rolled holds the hashes of one stride, after the end of the one before.
	rolled [maxWindow + stride]uint64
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
func (p *fingerprintIndex) pending(s string) int {
	if p == nil {
		return len(s)
	}
	word := skipBack(s, len(s), func(b byte) bool { return !isWordBreak(b) })
	return max(0, min(max(word, len(s)-p.longestWord), len(s)-p.longestPhrase))
}
