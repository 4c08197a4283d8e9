package shell

import "strings"

// hostOf returns the host in a URL, in "user@host:path", or in a connection
// string with "host=". It holds no password.
func hostOf(place string) string {
	place = plain(place)
	if _, rest, ok := strings.Cut(place, "://"); ok {
		place = rest
	} else if _, rest, ok := strings.Cut(place, "host="); ok {
		place = rest
	} else if strings.Contains(place, "=") {
		return ""
	}
	if end := strings.IndexAny(place, "/?#; \\"); end >= 0 {
		place = place[:end]
	}
	place = place[strings.LastIndexByte(place, '@')+1:]
	if address, ok := strings.CutPrefix(place, "["); ok {
		address, _, _ = strings.Cut(address, "]")
		return address
	}
	host, port, _ := strings.Cut(place, ":")
	if host == "" && strings.HasPrefix(place, ":") && !computed(port) {
		return "localhost" // ":3000", as HTTPie writes it
	}
	if exact(host) {
		return strings.ToLower(host)
	}
	return host
}

func isLoopback(host string) bool {
	if rest, ok := strings.CutPrefix(host, "127."); ok {
		return isNumber(strings.ReplaceAll(rest, ".", ""))
	}
	return host == "localhost" || host == "::1" || host == "0.0.0.0" || strings.HasSuffix(host, ".localhost") && exact(host)
}
