package proxy

import (
	"net/netip"
	"slices"
	"strings"
)

// class is what an address reaches.
type class uint8

const (
	public class = iota
	private
	loopback
	// forbidden covers cloud metadata services, and what is no one host.
	forbidden
)

var (
	forbiddenRanges = []string{
		"169.254.0.0/16", "100.100.100.200/32", "168.63.129.16/32", "192.0.0.0/24", "0.0.0.0/8", "224.0.0.0/3",
		"fe80::/10", "fd00:ec2::/32", "fd20:ce::254/128", "ff00::/8", "::/96", "2001::/32",
	}
	privateRanges = []string{"100.64.0.0/10", "198.18.0.0/15", "fec0::/10", "64:ff9b:1::/48"}
)

func inAny(addr netip.Addr, ranges ...string) bool {
	return slices.ContainsFunc(ranges, func(text string) bool {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			return prefix.Contains(addr)
		}
		single, _ := netip.ParseAddr(text)
		return single.Unmap() == addr
	})
}

// plain returns the IPv4 address inside a mapped, NAT64 or 6to4 one.
func plain(addr netip.Addr) netip.Addr {
	addr = addr.WithZone("").Unmap()
	switch raw := addr.As16(); {
	case inAny(addr, "64:ff9b::/96"):
		return netip.AddrFrom4([4]byte(raw[12:]))
	case inAny(addr, "2002::/16"):
		return netip.AddrFrom4([4]byte(raw[2:6]))
	}
	return addr
}

// classify treats this machine's own addresses as loopback, since the same servers answer there.
func classify(addr netip.Addr, own []netip.Addr) class {
	switch addr = plain(addr); {
	case addr.IsLoopback():
		return loopback
	case !addr.IsValid() || inAny(addr, forbiddenRanges...):
		return forbidden
	case slices.Contains(own, addr):
		return loopback
	case addr.IsPrivate() || inAny(addr, privateRanges...):
		return private
	}
	return public
}

// listed reports whether a list of the config names a host. "*.example.com"
// covers every name below example.com, and not that name itself.
func listed(host string, list []string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return inAny(plain(addr), list...)
	}
	return slices.ContainsFunc(list, func(entry string) bool {
		return entry == host || strings.HasPrefix(entry, "*.") && strings.HasSuffix(host, entry[1:])
	})
}

// wellFormed reports whether a host, in lower case, is safe to show to a person.
func wellFormed(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Zone() == ""
	}
	return host != "" && len(host) <= 253 && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == "" &&
		!slices.Contains(strings.Split(host, "."), "")
}
