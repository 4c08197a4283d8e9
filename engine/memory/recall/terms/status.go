package terms

import "strings"

// appendStatuses pairs each 4xx or 5xx status with the nearest path on its line.
func appendStatuses(names []string, text string) []string {
	const near, longestPath = 40, 200
	for start, end := range runs(text, isNamePart) {
		status := strings.TrimRight(text[start:end], ".")
		if len(status) != 3 || status[0] != '4' && status[0] != '5' || !all(status, isDigit) || !standsAlone(text, start, end) {
			continue
		}
		from := max(0, start-near-longestPath)
		from += strings.LastIndexByte(text[from:start], '\n') + 1
		line, _, _ := strings.Cut(Head(text[from:], end-from+near+longestPath), "\n")
		best, gap := "", near+1
		for i, j := range runs(line, func(c byte) bool { return isNamePart(c) || strings.IndexByte("/:?&=%{}", c) >= 0 }) {
			if d := max(from+i-end, start-from-j); d >= 0 && d < gap {
				if path := route(line[i:j]); path != "" {
					best, gap = path, d
				}
			}
		}
		if best != "" {
			names = append(names, status+" "+best)
		}
	}
	return names
}

// standsAlone tells a status from a port, a line number, an id or a duration.
func standsAlone(text string, start, end int) bool {
	joined := start > 0 && (text[start-1] == '/' || text[start-1] == ':' && (start < 2 || text[start-2] != '"'))
	return !joined && !strings.HasSuffix(text[:start], "line ") && !strings.HasPrefix(text[end:], " ms")
}

// route returns the path in a URL without its query and ids, or "".
func route(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest[max(0, strings.IndexByte(rest, '/')):]
	}
	url, _, _ = strings.Cut(url, "?")
	url = strings.TrimRight(url, "/.:")
	if !strings.HasPrefix(url, "/") || count(url, isLetter) == 0 || fileName(url) {
		return ""
	}
	segments := strings.Split(url, "/")
	for i, s := range segments {
		if all(s, isDigit) || generated(s) || len(s) == uuidSize && uuid(s) || strings.HasPrefix(s, "{") || strings.HasPrefix(s, ":") {
			segments[i] = "{id}"
		}
	}
	return strings.Join(segments, "/")
}

const uuidSize = 36

// uuid reports whether text starts with one.
func uuid(text string) bool {
	return len(text) >= uuidSize && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' && count(text[:uuidSize], isHex) == 32
}
