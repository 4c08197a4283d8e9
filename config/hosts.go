package config

import (
	"errors"
	"strings"
	"unicode"

	"jig/models"
)

const maxHostName = 24

// Host says how another machine is reached. Exactly one of SSH and Command is set.
type Host struct {
	// SSH is a destination, as ssh takes it.
	SSH string `config:"ssh,destination"`
	// Command is a program and its arguments, to which jig appends its own command line.
	Command []string `config:"command,command"`
	// Copy lets the files of worktree.copy go there.
	Copy bool `config:"copy"`
}

// CheckHostName returns a predicate as an error, unless a host can have the name.
func CheckHostName(name string) error {
	switch {
	case strings.EqualFold(name, models.AnyHost) || strings.EqualFold(name, "here"):
		return errors.New("is a word that --host keeps for itself; use a name other than auto and here")
	case !plainName(name, "-_") || len(name) > maxHostName || name[0] == '-':
		return errors.New("is not a host's name; use at most 24 letters, digits, dashes and underscores, with no dash first")
	}
	return nil
}

// CheckDestination returns a predicate as an error, unless ssh can be given the text as its destination.
func CheckDestination(text string) error {
	switch {
	case text == "":
		return errors.New("is empty; write a destination, as in dev@big.example.com")
	case text[0] == '-':
		return errors.New("starts with a dash, which ssh would take for an option; put options in ~/.ssh/config, and write only the destination")
	case strings.ContainsAny(text, noBreakSpace+"\u2007\u202f"):
		return errors.New("has a no-break space, as pasted text can; type the destination again without it")
	case strings.ContainsFunc(text, unicode.IsSpace):
		return errors.New("has white space; write only the destination, as in dev@big.example.com, and put options in ~/.ssh/config")
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }):
		return errors.New("has a control character, or another that cannot be seen; type the destination again")
	}
	return nil
}

func (d *decoder) destination(n *node) string {
	if d.is(n, aText) {
		if err := CheckDestination(n.text); err != nil {
			d.fault(n, "%v", err)
		}
	}
	return n.text
}

// hostEntries leaves out each entry that is faulty, and keeps the others.
func (d *decoder) hostEntries(section *node) {
	hosts, seen := map[string]Host{}, map[string]bool{}
	// Neither a host that is called "production" nor a guess at a key for its shell is policy that has strayed.
	for _, entry := range section.children {
		entry.harmless = entry.shape != aList
		for _, n := range entry.children {
			n.harmless = n.key == "shell" && n.shape == aText
		}
	}
	d.named(section, func(n *node) {
		var host Host
		err := CheckHostName(n.key)
		switch {
		case seen[n.key]:
			delete(hosts, n.key)
		case err != nil:
			d.fault(n, "%v", err)
		case !d.fill(n, &host):
		case has(n, "ssh") == has(n, "command"):
			d.fault(n, "needs either ssh or command; give exactly one")
		default:
			hosts[n.key] = host
		}
		seen[n.key] = true
	})
	d.cfg.Hosts = hosts
}
