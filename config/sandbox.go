package config

import (
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
)

// Sandbox says what an agent's shell commands can reach.
type Sandbox struct {
	// Each path is absolute, starts with "~/", or is relative to the worktree.
	Share, Hide, Lock []string
	Env               SandboxEnv
	Network           Network
	Background        Background
}

// SandboxEnv holds names of variables, in which * stands for any text. Remove beats Keep.
type SandboxEnv struct{ Keep, Remove []string }

// NetworkMode says how much of the network a command has. Empty is open.
type NetworkMode string

// The modes, from the loosest to the strictest.
const (
	NetworkOpen     NetworkMode = "open"
	NetworkFiltered NetworkMode = "filtered"
	NetworkAsk      NetworkMode = "ask"
	NetworkOff      NetworkMode = "off"
)

// Network says where a command may connect.
type Network struct {
	Mode NetworkMode
	// Each host is a name in lower case, "*." and a name, an address or a CIDR range.
	Allow, Deny []string
	// Localhost holds this machine's ports that stay in reach.
	Localhost []int
}

// Background limits the commands that an agent leaves running.
type Background struct {
	MaxTasks          int `config:"max_tasks,1-100"`
	MaxRuntimeMinutes int `config:"max_runtime_minutes,1-10080"`
	KeepFinished      int `config:"keep_finished,0-1000"`
}

var networkModes = []string{string(NetworkOpen), string(NetworkFiltered), string(NetworkAsk), string(NetworkOff)}

// sandbox adds a file's section to what earlier files said. Of a faulty one it
// keeps what tightens, and a mode that may have been lost becomes off.
func (d *decoder) sandbox(n *node) {
	s := &d.cfg.Sandbox
	read := Sandbox{Background: s.Background}
	ok := d.table(n, []string{"share", "hide", "lock", "env", "network", "background"}, func(key string, value *node) {
		switch key {
		case "hide":
			s.Hide = append(s.Hide, d.places(value)...)
		case "lock":
			s.Lock = append(s.Lock, d.places(value)...)
		case "env":
			d.sandboxEnv(value, &read.Env)
		case "network":
			d.network(value, &read.Network)
		case "share":
			if d.mayLoosen(value) {
				read.Share = d.places(value)
			}
		case "background":
			if d.mayLoosen(value) {
				d.fill(value, &read.Background)
			}
		}
	}) && !torn(n)
	s.Env.Remove = append(s.Env.Remove, read.Env.Remove...)
	s.Network.Deny = append(s.Network.Deny, read.Network.Deny...)
	if !ok && read.Network.Mode == "" {
		read.Network.Mode = NetworkOff
	}
	if strictness(read.Network.Mode) > strictness(s.Network.Mode) {
		s.Network.Mode = read.Network.Mode
	}
	if ok && !d.repo && d.cfg.Policy.Broken == nil {
		s.Share, s.Env.Keep, s.Background = read.Share, read.Env.Keep, read.Background
		s.Network.Allow, s.Network.Localhost = read.Network.Allow, read.Network.Localhost
	}
}

func strictness(mode NetworkMode) int { return slices.Index(networkModes, string(mode)) }

func torn(n *node) bool {
	return n.torn || slices.ContainsFunc(n.children, torn)
}

func (d *decoder) mayLoosen(n *node) bool {
	if d.repo {
		d.ignore(n, "could loosen the sandbox, and a repository can only tighten policy; move it to your own "+UserTOML)
	}
	return !d.repo
}

func (d *decoder) sandboxEnv(n *node, env *SandboxEnv) {
	d.table(n, []string{"keep", "remove"}, func(key string, list *node) {
		names := &env.Remove
		if key == "keep" {
			if names = &env.Keep; !d.mayLoosen(list) {
				return
			}
		}
		d.words(list, func(name string, item *node) {
			if strings.ContainsAny(name, "=$ ?[\\") {
				d.fault(item, "has %q; write a variable's name alone, with * for any text", shorten(name))
				return
			}
			*names = append(*names, name)
		})
	})
}

func (d *decoder) network(n *node, to *Network) {
	d.table(n, []string{"mode", "allow", "deny", "localhost"}, func(key string, value *node) {
		switch {
		case key == "mode":
			to.Mode = NetworkMode(d.oneOf(value, networkModes...))
			if strictness(to.Mode) >= 0 && strictness(to.Mode) < strictness(d.cfg.Sandbox.Network.Mode) {
				d.mayLoosen(value)
			}
		case key == "deny":
			to.Deny, d.cfg.denyAt = d.hosts(value), new(d.at(value))
		case !d.mayLoosen(value):
		case key == "allow":
			to.Allow, d.cfg.allowAt = d.hosts(value), new(d.at(value))
		case d.is(value, aList):
			for _, item := range value.children {
				item.key = value.key
				to.Localhost = append(to.Localhost, d.number(item, 65535))
			}
		}
	})
}

// warnIdleHosts reports the lists that the mode in force never reads.
func (c *Config) warnIdleHosts() {
	n := c.Sandbox.Network
	if len(n.Allow) > 0 && n.Mode != NetworkAsk {
		c.allowAt.Message = `has no effect in mode "` + string(n.Mode) + `"; set mode = "ask", or remove it`
		c.Problems = append(c.Problems, *c.allowAt)
	}
	if len(n.Deny) > 0 && (n.Mode == NetworkOpen || n.Mode == NetworkOff) && c.Policy.Broken == nil {
		c.denyAt.Message = `has no effect in mode "` + string(n.Mode) + `"; set mode = "filtered" or "ask", or remove it`
		c.Problems = append(c.Problems, *c.denyAt)
	}
	c.allowAt, c.denyAt = nil, nil
}

func (d *decoder) places(list *node) (paths []string) {
	d.words(list, func(path string, item *node) {
		switch {
		case strings.ContainsAny(path, "*\x00"):
			d.fault(item, "has the glob %q; name a file or a folder, which covers all below it", shorten(path))
		case !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/") && (!filepath.IsLocal(path) || path[0] == '~' || path[0] == '$'):
			d.fault(item, "has %q; start it with / or ~/, or name a path inside the worktree", shorten(path))
		default:
			paths = append(paths, path)
		}
	})
	return paths
}

func (d *decoder) hosts(list *node) (hosts []string) {
	d.words(list, func(host string, item *node) {
		host = strings.TrimSuffix(strings.ToLower(host), ".")
		_, notAddress := netip.ParseAddr(host)
		_, notRange := netip.ParsePrefix(host)
		name := strings.TrimPrefix(host, "*.")
		if notAddress != nil && notRange != nil && (name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "") {
			d.fault(item, `has %q; write a host with no scheme or port, as in "example.com", "*.example.com" or "10.1.0.0/16"`, shorten(host))
			return
		}
		hosts = append(hosts, host)
	})
	return hosts
}
