package setup

import (
	"errors"
	"fmt"
	"reflect"

	"jig/config"
	"jig/engine/sys/store"
)

const hostsSection = "hosts"

// AddHost writes a new entry into the user's config, and leaves the rest of the file as it is.
func AddHost(dirs store.Dirs, name string, h config.Host) error {
	changes, err := hostChanges(name, h)
	if err != nil {
		return err
	}
	d, err := readDraft(dirs.Config)
	if err != nil {
		return err
	}
	if probe, err := d.without(hostsSection, name); err != nil {
		return err
	} else if had := probe.changed(); len(had) > 0 {
		return fmt.Errorf("%s already has a host named %s; use another name, or first run `jig hosts remove %[2]s`", had[0].path, name)
	}
	for _, c := range changes {
		if err := d.apply(c); err != nil {
			return err
		}
	}
	after, err := d.load()
	if err != nil {
		return err
	}
	if got := after.Hosts[name]; got.SSH != h.SSH || got.Copy != h.Copy || len(h.Command) > 0 && !reflect.DeepEqual(got.Command, h.Command) {
		if err := d.check(); err != nil {
			return err
		}
		return errors.New("nothing was changed, since jig would not read the host back as it was given; `jig doctor` checks your config")
	}
	return d.replace()
}

func hostChanges(name string, h config.Host) (changes []Change, err error) {
	if err := config.CheckHostName(name); err != nil {
		return nil, fmt.Errorf("%q %w", name, err)
	}
	key := func(last string) []string { return []string{hostsSection, name, last} }
	switch {
	case (h.SSH == "") == (len(h.Command) == 0):
		return nil, errors.New("a host needs either an ssh destination or a command; give exactly one")
	case h.SSH == "":
		changes = []Change{{Key: key("command"), Add: h.Command}}
	default:
		if err := config.CheckDestination(h.SSH); err != nil {
			return nil, fmt.Errorf("%q %w", h.SSH, err)
		}
		changes = []Change{{Key: key("ssh"), Text: h.SSH}}
	}
	if h.Copy {
		changes = append(changes, Change{Key: key("copy"), True: true})
	}
	return changes, nil
}

// RemoveHost takes an entry, even a faulty one, out of the user's config, and leaves the rest of the file as it is.
func RemoveHost(dirs store.Dirs, name string) error {
	d, err := readDraft(dirs.Config)
	if err == nil {
		d, err = d.without(hostsSection, name)
	}
	if err != nil {
		return err
	}
	if len(d.changed()) == 0 {
		return fmt.Errorf("your config has no host named %q; `jig hosts list` shows those that it has", name)
	}
	after, err := d.load()
	if err != nil {
		return err
	}
	if after.Policy.Broken != nil && d.own.Policy.Broken == nil {
		return fmt.Errorf("nothing was changed, since that would break %s; delete the host there yourself", d.changed()[0].path)
	}
	return d.replace()
}
