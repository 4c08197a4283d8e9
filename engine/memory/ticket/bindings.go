package ticket

import (
	"errors"
	"io/fs"
	"slices"
)

const emptyBindings = "{\n  \"version\": 1,\n  \"repositories\": []\n}\n"

func (d dir) bindings() (file object, repositories []string, err error) {
	var known struct{ Repositories []string }
	if file, err = d.readObject(bindingsFile, &known); errors.Is(err, fs.ErrNotExist) {
		return object{"version": encode(formatVersion)}, nil, nil
	}
	return file, known.Repositories, err
}

// Repositories returns the paths of the checkouts that the ticket was worked on in.
func (t Ticket) Repositories() (paths []string, err error) {
	err = t.in(func(d dir) error {
		_, paths, err = d.bindings()
		return err
	})
	return paths, err
}

// Bind adds a checkout to the ticket's repositories, unless it is "".
func (t Ticket) Bind(checkout string) error {
	return t.locked(func(d dir) error {
		file, paths, err := d.bindings()
		if err != nil || checkout == "" || slices.Contains(paths, checkout) {
			return err
		}
		file.set("repositories", append(paths, checkout))
		return d.write(bindingsFile, encode(file))
	})
}
