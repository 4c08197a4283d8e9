package gate

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"jig/engine/guard/shell"
)

// read lists the files of a read call. Its further paths may be folders or globs.
func (c *evaluation) read() (files []shell.File, err error) {
	if c.call.Path != "" || len(c.call.Paths) == 0 {
		files, err = c.toolFile(c.call.Path, shell.File{Access: shell.Reads})
	}
	for _, name := range c.call.Paths {
		dir, glob := name, ""
		if i := strings.IndexAny(name, "*?[{"); i >= 0 {
			dir, _ = path.Split(name[:i])
			glob = name[len(dir):]
		}
		more, bad := c.searched(dir, glob, shell.File{Access: shell.Reads, Recursive: true})
		files, err = append(files, more...), cmp.Or(err, bad)
	}
	return files, err
}

// changed lists the files of a write or an edit.
func (c *evaluation) changed() (files []shell.File, err error) {
	if len(c.call.Changes) == 0 {
		return c.toolFile(c.call.Path, shell.File{Access: shell.Writes})
	}
	for _, change := range c.call.Changes {
		file := shell.File{Access: shell.Writes}
		if change.Deletes {
			file.Access, file.Lost = shell.Deletes, true
		}
		more, bad := c.toolFile(change.Path, file)
		files, err = append(files, more...), cmp.Or(err, bad)
	}
	return files, err
}

// searched is the folder of a search, and the place that its glob names before
// any wildcard: a glob can lead out of the folder, or pick out a .env file.
func (c *evaluation) searched(dir, glob string, file shell.File) ([]shell.File, error) {
	dir = cmp.Or(dir, ".")
	files, err := c.toolFile(dir, file)
	named := strings.TrimLeft(strings.TrimPrefix(glob, "**/"), "*")
	if i := strings.IndexAny(named, "*?[{"); i >= 0 {
		named = named[:i]
	}
	if err != nil || strings.TrimSpace(named) == "" {
		return files, err
	}
	if !strings.HasPrefix(named, "/") && !strings.HasPrefix(named, "~/") {
		named = dir + "/" + named
	}
	more, err := c.toolFile(named, shell.File{Access: file.Access})
	return append(files, more...), err
}

func (c *evaluation) toolFile(path string, file shell.File) ([]shell.File, error) {
	switch {
	case strings.TrimSpace(path) == "":
		return nil, fmt.Errorf("the %s call names no file; give it a path", c.call.Tool)
	case strings.ContainsRune(path, 0) || len(path) > maxPath:
		return nil, fmt.Errorf("the %s call's path cannot name a file; check it", c.call.Tool)
	case path == "~" || strings.HasPrefix(path, "~/"):
		path = c.machine.Home + path[1:]
	case !filepath.IsAbs(path):
		path = c.call.Cwd + "/" + path
	}
	if !filepath.IsAbs(c.call.Cwd) {
		return nil, errNoCwd
	}
	file.Path = path
	return []shell.File{file}, nil
}
