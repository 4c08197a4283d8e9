package proxy

import (
	"errors"
	"net"
	"strconv"
	"strings"
)

// Refused reports whether the rules caused an error, and not the network.
func Refused(err error) bool { return errors.As(err, new(refusal)) }

// Check returns the refusal that Dial would give now, and connects to nothing.
func (p *Proxy) Check(target string) error {
	host, digits, _ := net.SplitHostPort(target)
	port, _ := strconv.Atoi(digits)
	if host = strings.TrimSuffix(strings.ToLower(host), "."); !wellFormed(host) {
		return p.refuse(strconv.Quote(target), "that is not a host and port")
	}
	if _, why, _ := p.permitted(host, port); why != "" {
		return p.refuse(target, why)
	}
	return nil
}
