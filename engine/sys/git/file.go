package git

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// maxLinks is how many links in a row are followed.
const maxLinks = 8

// CommittedFile is a file as a checkout of some commit would have it. It is zero if there is none.
type CommittedFile struct {
	Data []byte
	// Link is set in place of Data if the file is a link to something that the
	// commit does not hold. It is absolute, or relative to the top of the worktree.
	Link string
}

// FileAt reads up to limit bytes of a file in a commit. It follows links, and applies trusted filters.
func (h *Handle) FileAt(ctx context.Context, commit, name string, limit int) (CommittedFile, error) {
	for links := range maxLinks {
		entry, err := h.Text(ctx, "ls-tree", "--full-tree", commit, "--", name)
		read := Cmd{Args: []string{"cat-file", "--filters", commit + ":" + name}, Limit: limit, Checkout: h.Trusted() == nil}
		isLink := strings.HasPrefix(entry, "120000 ")
		switch {
		case err != nil || entry == "" && links == 0:
			return CommittedFile{}, err
		case entry == "":
			return CommittedFile{Link: name}, nil
		case isLink:
			read.Args[1] = "blob"
		case !strings.HasPrefix(entry, "100"):
			return CommittedFile{}, fmt.Errorf("%s is not a regular file in commit %.12s", name, commit)
		}
		res, err := h.Run(ctx, read)
		if err != nil || !isLink {
			return CommittedFile{Data: res.Stdout}, err
		}
		target := string(res.Stdout)
		if path.IsAbs(target) {
			return CommittedFile{Link: target}, nil
		}
		if name = path.Join(path.Dir(name), target); !filepath.IsLocal(name) {
			return CommittedFile{Link: name}, nil
		}
	}
	return CommittedFile{}, fmt.Errorf("%s is one of a circle of links in commit %.12s", name, commit)
}

// IgnoreRule returns the line of an ignore file that matches one path from the top.
func IgnoreRule(path string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace(path)
}
