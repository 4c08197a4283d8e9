package config

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxStartChecks = 16

// Secrets says which stores a reference may name.
type Secrets struct {
	// Backends is nil for the default, which is pass alone. Disabled beats it.
	Backends, Disabled []string
	// Of two Commands with one name, the first counts.
	Commands []SecretCommand
	Pass     Pass
}

// SecretCommand is what the reference cmd:Name runs.
type SecretCommand struct {
	Name string
	Argv []string
	// Dir is where it runs, or empty for the home folder.
	Dir string
}

// Pass holds the folders of the pass backend, absolute or empty for pass's own choice.
type Pass struct {
	StoreDir, GnupgHome string
	UnlockAtStart       bool
}

// StartCheck is a host:port that should answer when a session starts.
type StartCheck struct{ Name, TCP, Hint string }

func (s Secrets) backends() []string {
	if s.Backends == nil {
		return []string{BackendPass}
	}
	return s.Backends
}

// Enabled reports whether references may name a backend.
func (s Secrets) Enabled(backend string) bool {
	return slices.Contains(s.backends(), backend) && !slices.Contains(s.Disabled, backend)
}

// With adds a company's backends and commands after the user's.
func (s Secrets) With(company Secrets) Secrets {
	s.Backends = append(append([]string{}, s.backends()...), company.Backends...)
	s.Commands = slices.Concat(s.Commands, company.Commands)
	return s
}

// secrets reads the user's section. What takes away or protects holds even if the rest is faulty.
func (d *decoder) secrets(n *node) {
	s, ok := d.secretsTable(n, "backends", "commands", "disabled_backends", "pass")
	if !ok {
		s = Secrets{Disabled: s.Disabled}
	}
	d.cfg.Secrets = s
}

// secretsTable reads the given keys. A company's are backends and commands.
func (d *decoder) secretsTable(n *node, keys ...string) (s Secrets, ok bool) {
	ok = d.table(n, keys, func(key string, value *node) {
		switch key {
		case "backends":
			s.Backends = d.backends(value)
		case "disabled_backends":
			before := d.faults
			if s.Disabled = d.backends(value); d.faults > before {
				s.Disabled = Backends() // any of them may have been meant
			}
		case "commands":
			s.Commands = d.secretCommands(value)
		default:
			s.Pass = d.pass(value)
		}
	})
	return s, ok
}

func (d *decoder) backends(list *node) []string {
	names := []string{}
	d.words(list, func(_ string, item *node) { names = append(names, d.oneOf(item, Backends()...)) })
	return names
}

func (d *decoder) secretCommands(table *node) (commands []SecretCommand) {
	if !d.is(table, aTable) {
		return nil
	}
	outer := d.prefix
	d.prefix = d.keyOf(table)
	for n := range table.children() {
		c := SecretCommand{Name: n.key}
		if n.shape == aList {
			for item := range n.children() {
				item.key = n.key
				c.Argv = append(c.Argv, d.text(item))
			}
		}
		switch {
		case !plainName(c.Name, "_-."):
			d.fault(n, "is not a name; use letters, digits, dots, dashes and underscores")
		case len(c.Argv) == 0 || c.Argv[0] == "":
			d.fault(n, `is not a command; list the program and its arguments, as in ["vault", "read", "x"]`)
		case slices.ContainsFunc(commands, func(other SecretCommand) bool { return other.Name == c.Name }):
			d.fault(n, "is set twice; keep one")
		}
		commands = append(commands, c)
	}
	d.prefix = outer
	return commands
}

func (d *decoder) pass(n *node) (p Pass) {
	d.table(n, []string{"store_dir", "gnupg_home", "unlock_at_start"}, func(key string, value *node) {
		switch key {
		case "store_dir":
			p.StoreDir = d.secretFolder(value)
		case "gnupg_home":
			p.GnupgHome = d.secretFolder(value)
		default:
			p.UnlockAtStart = d.flag(value)
		}
	})
	return p
}

// secretFolder reads a folder, and puts it out of agents' reach.
func (d *decoder) secretFolder(n *node) string {
	path := d.folder(n)
	if !filepath.IsAbs(path) {
		return ""
	}
	home, _ := os.UserHomeDir()
	if rel, err := filepath.Rel(path, home); path == "/" || err == nil && filepath.IsLocal(rel) {
		d.fault(n, "holds your home folder, which cannot be hidden from agents; name a folder of its own")
		return ""
	}
	d.layer.Secret = append(d.layer.Secret, Path{path, d.origin(n)})
	return path
}

func (d *decoder) startChecks(list *node) {
	var checks []StartCheck
	before := d.faults
	d.entries(list, func(entry *node) {
		var c StartCheck
		d.fields(entry, []string{"name", "tcp", "hint"}, func(key string, value *node) {
			switch key {
			case "name":
				c.Name = d.shortLine(value, d.word(value), 40)
			case "tcp":
				c.TCP = d.hostPort(value)
			default:
				c.Hint = d.shortLine(value, d.text(value), 200)
			}
		})
		d.require(entry, "name", "tcp")
		checks = append(checks, c)
	})
	if len(checks) > maxStartChecks {
		d.fault(list, "has %d checks; keep at most %d", len(checks), maxStartChecks)
	}
	if d.faults == before {
		d.cfg.StartChecks = checks
	}
}

func (d *decoder) shortLine(n *node, text string, most int) string {
	if utf8.RuneCountInString(text) > most || strings.ContainsFunc(text, unicode.IsControl) {
		d.fault(n, "is not a short line; write at most %d characters, with no line break", most)
	}
	return text
}

func (d *decoder) hostPort(n *node) string {
	text := d.word(n)
	host, port, _ := net.SplitHostPort(text)
	if number, err := strconv.ParseUint(port, 10, 16); text != "" && (err != nil || number == 0 || !plainName(host, "_-.:%")) {
		d.fault(n, `is not a host and a port; write it as in "vpn.example.com:443"`)
	}
	return text
}
