// Package mirror sends a repository to a host. There it is an ordinary checkout, in
// which that host's jig spawns workers as in any other. Only the history of a
// worker's base goes there, as git packs, so the host needs no login at a forge.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// sent holds, in a mirror, each ref as it was last sent. Only one that is still so may be forced.
const sent = "refs/jig/sent/"

// Key names a repository's mirror, on any host.
func Key(dirs store.Dirs, repo models.Repo) string {
	return store.ShortHash(dirs.Home+"\x00"+cmp.Or(repo.ID, repo.GitDir), 12)
}

// KeyOf returns the key in the path of a mirror's checkout.
func KeyOf(checkout string) string { return path.Base(path.Dir(checkout)) }

// Delivery is what goes with a pack to a mirror.
type Delivery struct {
	Key, Name string
	SHA256    bool
	// Refs are to point at these commits, and Links, such as origin/HEAD, at these refs.
	Refs, Links map[string]string
	// Checkout is the commit for the mirror's own files. If it is empty they stay.
	Checkout string
	// Config holds git's settings. Defaults hold only where the host has none.
	Config, Defaults map[string]string
	// Shallow lists the commits whose parents the sender lacks.
	Shallow []string
}

// Store holds a host's mirrors.
type Store struct {
	Dirs store.Dirs
	Git  *git.Client
}

func (s Store) folder(key string) string {
	return filepath.Join(s.Dirs.Mirrors(), filepath.Base("/"+key))
}

// Checkout returns a mirror's checkout, or "" if there is no such mirror.
func (s Store) Checkout(key string) string {
	entries, _ := os.ReadDir(s.folder(key))
	for _, entry := range entries {
		if dir := filepath.Join(s.folder(key), entry.Name()); entry.IsDir() && git.IsGitDir(filepath.Join(dir, ".git")) {
			return fspath.Real(dir)
		}
	}
	return ""
}

// Open opens a mirror.
func (s Store) Open(ctx context.Context, key string) (*git.Handle, error) {
	checkout := s.Checkout(key)
	if checkout == "" {
		return nil, errors.New("the repository is no longer on this host; spawn a worker to send it again")
	}
	return s.Git.Open(ctx, checkout)
}

// History is what a mirror has: the commits in Tips, and those before them as far as the ones in Shallow.
type History struct{ Tips, Shallow []string }

// History is empty if there is no such mirror.
func (s Store) History(ctx context.Context, key string) (History, error) {
	if s.Checkout(key) == "" {
		return History{}, nil
	}
	h, err := s.Open(ctx, key)
	if err != nil {
		return History{}, err
	}
	var tips []string
	refs, err := h.Refs(ctx, sent, git.Heads, git.Remotes)
	for _, ref := range refs {
		tips = append(tips, ref.Hash)
	}
	return History{slices.Compact(slices.Sorted(slices.Values(tips))), shallowOf(h.Repo)}, err
}

func shallowFile(repo models.Repo) string { return filepath.Join(repo.GitDir, "shallow") }

func shallowOf(repo models.Repo) []string {
	return strings.Fields(string(store.ReadSmall(shallowFile(repo), 1<<20)))
}

func (s Store) lock(ctx context.Context, key string) (unlock func(), err error) {
	if err := store.MakeDir(s.Dirs.Mirrors()); err != nil {
		return nil, err
	}
	return store.Lock(ctx, s.folder(key)+".lock")
}

// Receive stores a delivery. If that fails, no mirror is left that was not there before.
func (s Store) Receive(ctx context.Context, d Delivery, pack io.Reader) (err error) {
	unlock, err := s.lock(ctx, d.Key)
	if err != nil {
		return err
	}
	defer unlock()
	if s.Checkout(d.Key) == "" {
		defer func() {
			if err != nil {
				_ = store.RemoveAll(s.folder(d.Key))
			}
		}()
		if err := s.Git.Init(ctx, filepath.Join(s.folder(d.Key), filepath.Base("/"+d.Name)), d.SHA256); err != nil {
			return err
		}
	}
	h, err := s.Open(ctx, d.Key)
	if err != nil {
		return err
	}
	if err := unpack(ctx, h, d, pack); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // a git that is ended now could leave its locks, which would stop every later delivery
	if err := configure(ctx, h, d); err != nil {
		return err
	}
	if d.Checkout != "" {
		if _, err := h.Text(ctx, "update-ref", "--no-deref", "HEAD", d.Checkout); err != nil {
			return err
		}
	}
	if err := moveRefs(ctx, h, d); err != nil || d.Checkout == "" {
		return err
	}
	_, err = h.Run(ctx, git.Cmd{Args: []string{"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"}, Checkout: true})
	return err
}

func unpack(ctx context.Context, h *git.Handle, d Delivery, pack io.Reader) error {
	if err := h.Unpack(ctx, pack); err != nil {
		unfinished, _ := filepath.Glob(filepath.Join(git.ObjectsDir(h.Repo), "pack", "tmp_*"))
		for _, file := range unfinished {
			_ = os.Remove(file)
		}
		return err
	}
	shallow, err := h.Present(ctx, d.Shallow)
	if err != nil || shallow == nil {
		return err
	}
	shallow = append(shallow, shallowOf(h.Repo)...)
	return store.WriteFile(shallowFile(h.Repo), []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(shallow))), "\n")+"\n"))
}

func configure(ctx context.Context, h *git.Handle, d Delivery) error {
	for key, value := range d.Defaults {
		if value != "" && h.Settings.Get(key) == "" {
			d.Config[key] = value
		}
	}
	for key, value := range d.Config {
		if h.Settings.Get(key) == value {
			continue
		}
		if _, err := h.Text(ctx, "config", "--local", "--replace-all", "--", key, value); err != nil {
			return err
		}
	}
	return nil
}

// moveRefs takes no commit from a ref that the host has moved itself, and moves no branch that is checked out.
func moveRefs(ctx context.Context, h *git.Handle, d Delivery) error {
	refs, err := h.Refs(ctx)
	if err != nil {
		return err
	}
	branches, err := h.Branches(ctx)
	if err != nil {
		return err
	}
	var updates strings.Builder
	for name, hash := range d.Refs {
		now, record := refs[name].Hash, sent+strings.TrimPrefix(name, "refs/")
		inUse := strings.HasPrefix(name, git.Heads) && slices.Contains(branches, models.Branch{Name: git.Short(name), CheckedOut: true})
		switch {
		case now == hash:
		case !inUse && (now == "" || now == refs[record].Hash || h.IsAncestor(ctx, now, hash)):
			fmt.Fprintf(&updates, "update %s\x00%s\x00%s\x00", name, hash, now)
		case strings.HasPrefix(name, git.Heads):
			return fmt.Errorf("its own branch %s is in use or has other commits, so yours was not put in its place; start from another", git.Short(name))
		}
		fmt.Fprintf(&updates, "update %s\x00%s\x00\x00", record, hash)
	}
	if _, err := h.Feed(ctx, updates.String(), "update-ref", "-z", "--stdin"); err != nil {
		return err
	}
	for name, target := range d.Links {
		if refs[name].Target != target {
			_, failed := h.Text(ctx, "symbolic-ref", "--", name, target)
			err = errors.Join(err, failed)
		}
	}
	return err
}
