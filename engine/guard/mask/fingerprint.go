package mask

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"slices"
	"strings"
)

// A packed fingerprint is its length (4 bytes), filter (2), traits (1) and HMAC.
const (
	macSize   = 16
	printSize = 7 + macSize
	maxWindow = 32
)

// The traits of a spelling.
const (
	traitEncoded = 1 << iota
	traitPhrase
)

// fingerprint recognises one spelling of a value without holding any of it.
// Prefixes get no fingerprint, since those would give the value away byte by byte.
type fingerprint struct {
	length int
	// filter is 16 bits of a rolling hash, and spares nearly every HMAC. It
	// covers the end of the spelling, since a token's start is often public.
	filter uint16
	traits byte
	mac    [macSize]byte
}

// windowOf returns how many last bytes a filter covers. There are only eight
// sizes, which bounds the work per byte however many values there are.
func windowOf(length int) int { return max(MinSecret, min(length, maxWindow)&^3) }

// hasher is not safe for concurrent use.
type hasher struct {
	mac  hash.Hash
	base uint64
}

func newHasher(key []byte) hasher { return hasher{hmac.New(sha256.New, key), baseOf(key)} }

func baseOf(key []byte) uint64 { return binary.LittleEndian.Uint64(key) | 1 }

func (h hasher) sum(text string) [macSize]byte {
	h.mac.Reset()
	h.mac.Write([]byte(text))
	return [macSize]byte(h.mac.Sum(nil))
}

// filterOf mixes first: the plain top bits of a polynomial could be solved for its bytes.
func filterOf(rolled uint64) uint16 { return uint16((rolled ^ rolled>>32) * 0x9e3779b97f4a7c15 >> 48) }

// isWordBreak reports whether b separates words. Few secrets hold such a byte, so most words can be skipped as too short.
func isWordBreak(b byte) bool { return b <= ' ' || b == '"' }

func (h hasher) pack(k *known) []byte {
	var prints []fingerprint
	for i, form := range k.forms() {
		var rolled uint64
		for _, b := range []byte(form[len(form)-windowOf(len(form)):]) {
			rolled = rolled*h.base + uint64(b)
		}
		p := fingerprint{length: len(form), filter: filterOf(rolled), mac: h.sum(form)}
		if i >= len(k.plain) {
			p.traits = traitEncoded
		} else if count(form, isWordBreak) > 0 {
			p.traits = traitPhrase
		}
		prints = append(prints, p)
	}
	// The order of the spellings would say something of their first bytes.
	slices.SortFunc(prints, func(a, b fingerprint) int { return slices.Compare(a.mac[:], b.mac[:]) })
	var packed []byte
	for _, p := range prints {
		packed = binary.BigEndian.AppendUint32(packed, uint32(p.length))
		packed = binary.BigEndian.AppendUint16(packed, p.filter)
		packed = append(append(packed, p.traits), p.mac[:]...)
	}
	return packed
}

func unpack(b []byte) fingerprint {
	return fingerprint{int(binary.BigEndian.Uint32(b)), binary.BigEndian.Uint16(b[4:]), b[6], [macSize]byte(b[7:])}
}

func wellPacked(packed []byte) bool {
	for b := range slices.Chunk(packed, printSize) {
		if len(b) < printSize || unpack(b).length < MinSecret {
			return false
		}
	}
	return true
}

// wraps finds the line breaks that base64(1), openssl and xxd -p put into a
// long text, as edits that drop them.
func wraps(s string) (breaks []edit) {
	start := 0
	for line := range strings.Lines(s) {
		text := strings.TrimRight(line, "\r\n")
		end := start + len(line)
		if n := len(text); (n == 60 || n == 64 || n == 76) && isEncoded(at(s, end)) && all(text, isEncoded) {
			breaks = append(breaks, edit{start: start + n, end: end})
		}
		start = end
	}
	return breaks
}
