package land

import (
	"context"
	"fmt"
	"strings"

	"jig/engine/sys/git"
)

// gitlink is the mode of a submodule.
const gitlink = "160000"

// change is a path in which two trees differ. An entry is zero where its tree lacks the path.
type change struct {
	path     string
	from, to git.Entry
}

type changes []change

func changesBetween(ctx context.Context, h *git.Handle, from, to string) (all changes, err error) {
	out, err := h.Text(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", from, to, "--")
	if err != nil {
		return nil, err
	}
	for records := git.Records(out); len(records) >= 2; records = records[2:] {
		c := change{path: records[1]}
		if _, err := fmt.Sscan(strings.TrimPrefix(records[0], ":"), &c.from.Mode, &c.to.Mode, &c.from.ID, &c.to.ID); err != nil {
			return nil, fmt.Errorf("git diff-tree printed %q, which jig cannot read", records[0])
		}
		for _, e := range []*git.Entry{&c.from, &c.to} {
			if e.Mode == "000000" {
				*e = git.Entry{}
			}
		}
		all = append(all, c)
	}
	return all, nil
}

func (cs changes) paths() (paths []string) {
	for _, c := range cs {
		paths = append(paths, c.path)
	}
	return paths
}

func (cs changes) reversed() (back changes) {
	for _, c := range cs {
		back = append(back, change{c.path, c.to, c.from})
	}
	return back
}

// enter makes a scratch handle's index have the new side of each change.
func (cs changes) enter(ctx context.Context, scratch *git.Handle) error {
	var removed, added strings.Builder
	for _, c := range cs {
		if c.to.Mode == "" {
			fmt.Fprintf(&removed, "0 %s\t%s\x00", c.from.ID, c.path)
		} else {
			fmt.Fprintf(&added, "%s %s\t%s\x00", c.to.Mode, c.to.ID, c.path)
		}
	}
	_, err := scratch.Feed(ctx, removed.String()+added.String(), "-c", "core.ignoreStat=false", "update-index", "-z", "--index-info")
	return err
}

func isFile(e git.Entry) bool { return e.Mode != "" && e.Mode != gitlink }
