package config

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

const maxStartChecks = 16

// Secrets says which stores a reference may name.
type Secrets struct {
	// Backends is nil for the default, which is pass alone. Disabled beats it.
	Backends []string `config:"backends,backends"`
	// Of two Commands with one name, the first counts.
	Commands []SecretCommand `config:"commands,secret-commands"`
	Disabled []string        `config:"disabled_backends,disabled"`
	Pass     Pass            `config:"pass"`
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
	StoreDir      string `config:"store_dir,secret-folder"`
	GnupgHome     string `config:"gnupg_home,secret-folder"`
	UnlockAtStart bool   `config:"unlock_at_start"`
}

// StartCheck is a host:port that should answer when a session starts.
type StartCheck struct {
	Name string `config:"name,label"`
	TCP  string `config:"tcp,host"`
	Hint string `config:"hint,hint"`
}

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
	var s Secrets
	if !d.fill(n, &s) {
		s = Secrets{Disabled: s.Disabled}
	}
	d.cfg.Secrets = s
}

func (d *decoder) backends(list *node) []string { return d.choices(list, Backends()) }

func (d *decoder) disabled(list *node) []string {
	before := d.faults
	if names := d.backends(list); d.faults == before {
		return names
	}
	return Backends() // any of them may have been meant
}

func (d *decoder) secretCommands(table *node) (commands []SecretCommand) {
	d.named(table, func(n *node) {
		if !plainName(n.key, "_-.") {
			d.fault(n, "is not a name; use letters, digits, dots, dashes and underscores")
		}
		commands = append(commands, SecretCommand{Name: n.key, Argv: d.command(n)})
	})
	return commands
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
		keys, each := d.structOf(&c)
		d.fields(entry, keys, each)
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

func (d *decoder) hostPort(n *node) string {
	text := d.word(n)
	host, port, _ := net.SplitHostPort(text)
	if number, err := strconv.ParseUint(port, 10, 16); text != "" && (err != nil || number == 0 || !plainName(host, "_-.:%")) {
		d.fault(n, `is not a host and a port; write it as in "vpn.example.com:443"`)
	}
	return text
}
