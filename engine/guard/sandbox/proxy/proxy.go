// Package proxy is a confined command's only way to the network. It speaks
// HTTP and SOCKS5 on one port, and connects to the very address that it checked.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"jig/config"
	"jig/models"
)

const (
	dialTimeout = 10 * time.Second
	maxRefusals = 3
)

// Proxy serves one command.
type Proxy struct {
	ctx    context.Context
	rules  config.Network
	ask    func(context.Context, models.Need) bool
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)

	mu sync.Mutex
	// asking holds the questions that are open or were declined, by host.
	asking   map[string]*question
	refusals []string
}

// New returns a proxy whose listeners and connections close when ctx ends.
func New(ctx context.Context, rules config.Network, ask func(context.Context, models.Need) bool) *Proxy {
	return &Proxy{
		ctx: ctx, rules: rules, ask: ask, asking: map[string]*question{},
		lookup: net.DefaultResolver.LookupNetIP, dial: (&net.Dialer{Timeout: dialTimeout}).DialContext,
	}
}

// Refusals explains the first few connections that were refused.
func (p *Proxy) Refusals() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refusals)
}

// refusal is a connection that the rules forbid, as against one that failed.
type refusal string

func (r refusal) Error() string { return string(r) }

func (p *Proxy) refuse(target, why string) error {
	note := "The sandbox refused a connection to " + target + ": " + why + "."
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.refusals) < maxRefusals && !slices.Contains(p.refusals, note) {
		p.refusals = append(p.refusals, note)
	}
	return refusal(note)
}

// Dial connects to a host and port, if the rules allow.
func (p *Proxy) Dial(target string) (net.Conn, error) {
	host, digits, err := net.SplitHostPort(target)
	port, _ := strconv.ParseUint(digits, 10, 64)
	if host = strings.TrimSuffix(strings.ToLower(host), "."); err != nil || port < 1 || port > 65535 || !wellFormed(host) {
		return nil, p.refuse(fmt.Sprintf("%.80q", target), "that is not a host and port")
	}
	addrs, why, err := p.permitted(host, int(port))
	if why != "" {
		return nil, p.refuse(target, why)
	}
	for _, addr := range addrs {
		var conn net.Conn
		if conn, err = p.dial(p.ctx, "tcp", netip.AddrPortFrom(addr.Unmap(), uint16(port)).String()); err == nil {
			return conn, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("cannot connect to %s", target), err)
}

// permitted returns the addresses of a host that may be dialled, or why none may.
// It asks before it looks a name up, since a look-up can carry data out.
func (p *Proxy) permitted(host string, port int) (addrs []netip.Addr, why string, err error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		addrs = []netip.Addr{addr}
	} else if host == "localhost" {
		addrs = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	own := ownAddresses()
	switch outward := addrs == nil || classify(addrs[0], own) == public; {
	case listed(host, p.rules.Deny):
		return nil, "it is in sandbox.network.deny", nil
	case !outward || p.rules.Mode == config.NetworkFiltered:
	case p.rules.Mode != config.NetworkAsk:
		return nil, "the network is off", nil
	case !listed(host, p.rules.Allow) && !p.granted(host):
		return nil, "the user did not allow it", nil
	}
	if addrs == nil {
		if addrs, err = p.lookup(p.ctx, "ip", host); err != nil {
			return nil, "", err
		}
	}
	addrs = slices.DeleteFunc(addrs, func(addr netip.Addr) bool {
		objection := objection(p.rules, host, addr, classify(addr, own), port)
		if objection != "" {
			why = objection
		}
		return objection != ""
	})
	if len(addrs) > 0 {
		why = ""
	}
	return addrs, why, nil
}

// objection says why one address of a host may not be dialled, if it may not.
func objection(rules config.Network, host string, addr netip.Addr, reaches class, port int) string {
	switch {
	case listed(addr.String(), rules.Deny):
		return "its address is in sandbox.network.deny"
	case reaches == forbidden:
		return "metadata, link-local and multicast addresses are never in reach"
	case reaches == loopback && !slices.Contains(rules.Localhost, port):
		return "this machine's ports are in reach only if the user lists them in sandbox.network.localhost"
	case reaches == private && (rules.Mode != config.NetworkAsk || !listed(host, rules.Allow) && !listed(addr.String(), rules.Allow)):
		return `a private address is in reach only in mode "ask", if the user lists it in sandbox.network.allow`
	}
	return ""
}

// granted puts one question for all the connections that wait on a host. A no
// stands for the rest of the command; how long a yes lasts is for ask to say.
func (p *Proxy) granted(host string) bool {
	p.mu.Lock()
	q, open := p.asking[host]
	if !open {
		q = &question{answered: make(chan struct{})}
		p.asking[host] = q
	}
	p.mu.Unlock()
	if !open {
		if q.yes = p.ask != nil && p.ask(p.ctx, models.Need{Kind: models.NeedConnect, Target: host}); q.yes {
			p.mu.Lock()
			delete(p.asking, host)
			p.mu.Unlock()
		}
		close(q.answered)
	}
	<-q.answered
	return q.yes
}

type question struct {
	answered chan struct{}
	yes      bool
}

func ownAddresses() (own []netip.Addr) {
	addrs, _ := net.InterfaceAddrs()
	for _, addr := range addrs {
		if prefix, err := netip.ParsePrefix(addr.String()); err == nil {
			own = append(own, prefix.Addr())
		}
	}
	return own
}
