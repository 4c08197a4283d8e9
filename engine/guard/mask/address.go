package mask

import (
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"
)

// email masks the address round the @ at i.
func (sc *scanner) email(i int) int {
	s := sc.s
	start := i
	for floor := max(sc.floor, i-2*maxName); start > floor; {
		r, n := utf8.DecodeLastRuneInString(s[floor:start])
		if !inAddress(r) && !strings.ContainsRune("_+'", r) {
			break
		}
		start -= n
	}
	start = skip(s[:i], start, func(b byte) bool { return oneOf(b, ".'-+") })
	end := i + 1
	for rest := upTo(s, i+256); end < len(rest); {
		r, n := utf8.DecodeRuneInString(rest[end:])
		if !inAddress(r) || r == '.' && at(s, end+1) == '.' {
			break
		}
		end += n
	}
	end = skipBack(s, end, func(b byte) bool { return b == '.' || b == '-' })
	// A user before a host in a URL or for git is no address.
	if start == i || !isMailDomain(s[i+1:end]) || s[start:i] == "git" || strings.HasSuffix(s[:start], "://") {
		return 0
	}
	return sc.add(start, end, sc.m.hashed("email", s[start:end]))
}

// inAddress leaves out the scripts that put no space between an address and the words round it.
func inAddress(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r)) || r == '.' || r == '-'
	}
	return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Mn)
}

// isMailDomain tells a domain from the rest of left-pad@1.0.0-rc.x and icon@2x.png.
func isMailDomain(domain string) bool {
	dot := strings.LastIndexByte(domain, '.')
	if dot <= 0 {
		return false
	}
	top, version := domain[dot+1:], strings.TrimPrefix(domain, "v")
	major := skip(version, 0, isDigit)
	return len(top) >= 2 && (count(top, isDigit) == 0 || strings.HasPrefix(top, "xn--")) && !listed(fileEndings, top) &&
		(major == 0 || at(version, major) != '.' || !isDigit(at(version, major+1)))
}

// ipv4 masks a public address at i. It steps over an internal one.
func (sc *scanner) ipv4(i int) int {
	s := sc.s
	end := skipBack(s, skip(upTo(s, i+24), i, func(b byte) bool { return isDigit(b) || b == '.' }), func(b byte) bool { return b == '.' })
	if strings.Count(s[i:end], ".") != 3 || isLetter(at(s, end)) {
		return 0
	}
	addr, err := netip.ParseAddr(s[i:end])
	if err != nil {
		return 0
	}
	// Versions have four parts too: Chrome/120.0.6.1, or a package's 1.2.5.1-2.
	product := at(s, i-1) == '/' && isLetter(at(s, i-2)) && isUpper(at(s, skipBack(s, i-1, isLetter)))
	revision := oneOf(at(s, end), "-~+") && isAlnum(at(s, end+1)) && at(s, skip(upTo(s, end+4), end+1, isDigit)) != '.'
	b := addr.As4()
	packaged := b[0] <= 30 && b[1] <= 30 && hasWord(s, 0, min(i, nearBytes), packageWords) && !listed(addressWords, sc.wordBefore(i))
	if !isPublic(addr) || packaged || product || revision || strings.HasSuffix(s[:end], ".0.0") || strings.HasSuffix(s[:i], "==") || listed(versionWords, sc.wordBefore(i)) {
		return end
	}
	return sc.add(i, end, sc.m.hashed("ip", s[i:end]))
}

// ipv6 masks a public address at i. Those in use start with a 2 or a 3 and
// three more digits; any other must be written in full, to be told from code.
func (sc *scanner) ipv6(i int) int {
	s := sc.s
	end := skip(upTo(s, i+48), i, func(b byte) bool { return isHex(b) || b == ':' })
	// After another group, this is the middle of an internal address.
	inside := at(s, i-1) == ':' && oneOf(at(s, i-2), ":0123456789abcdefABCDEF") && !isAlnum(at(s, skipBack(s, i-1, isHex)-1))
	inUse := oneOf(s[i], "23") && at(s, i+4) == ':'
	if inside || isAlnum(at(s, end)) || !inUse && (strings.Count(s[i:end], ":") < 7 || strings.Contains(s[i:end], "::") || s[i] == '0') {
		return 0
	}
	// The last colon may be the sentence's, or a port's.
	for _, stop := range [...]int{end, i + max(0, strings.LastIndexByte(s[i:end], ':'))} {
		if addr, err := netip.ParseAddr(s[i:stop]); err == nil {
			if !addr.IsGlobalUnicast() || addr.IsPrivate() {
				return stop
			}
			return sc.add(i, stop, sc.m.hashed("ip", addr.String()))
		}
	}
	return 0
}

func isPublic(addr netip.Addr) bool {
	b := addr.As4()
	shared := b[0] == 100 && b[1]&0xc0 == 64 // behind a carrier's NAT, or in a VPN
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !shared && b[0] != 0 && b[0] < 240
}
