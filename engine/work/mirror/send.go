package mirror

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// Describe returns the delivery that gives a mirror a base and, if one is named, a branch to take over.
func Describe(ctx context.Context, dirs store.Dirs, h *git.Handle, base, branch string) (Delivery, error) {
	d := Delivery{
		Key: Key(dirs, h.Repo), Name: h.Repo.Name, SHA256: git.UsesSHA256(h.Repo),
		Refs: map[string]string{}, Links: map[string]string{}, Config: map[string]string{},
		Defaults: map[string]string{"user.name": h.Settings.Get("user.name"), "user.email": h.Settings.Get("user.email")},
		Shallow:  strings.Fields(string(store.ReadSmall(filepath.Join(h.Repo.GitDir, "shallow"), 1<<20))),
	}
	refs, err := h.Refs(ctx)
	if err != nil {
		return d, err
	}
	if d.Checkout, err = h.Resolve(ctx, base+"^{commit}"); err != nil || d.Checkout == "" {
		return d, cmp.Or(err, fmt.Errorf("the base %q no longer exists here", base))
	}
	if meant := refs.Expand(base); len(meant) > 0 {
		d.add(h.Settings, refs, meant[0])
	} else {
		d.Refs["refs/jig/bases/"+d.Checkout] = d.Checkout
	}
	if branch != "" {
		d.add(h.Settings, refs, git.Heads+branch)
		for _, remote := range h.Settings.Remotes() {
			d.add(h.Settings, refs, git.Remotes+remote+"/"+branch)
		}
	}
	for remote, url := range h.Settings.PublicURLs() {
		d.Config["remote."+remote+".url"], d.Config["remote."+remote+".fetch"] = url, "+refs/heads/*:"+git.Remotes+remote+"/*"
		if head := git.Remotes + remote + "/HEAD"; d.Refs[refs[head].Target] != "" {
			d.Links[head] = refs[head].Target
		}
	}
	return d, nil
}

// add sends a ref, if it exists. A branch goes with both its local and its remote
// copy, since a worker's change is measured against either.
func (d *Delivery) add(settings git.Settings, refs git.Refs, ref string) {
	names := []string{ref}
	if refs[ref].Hash != "" && !strings.HasPrefix(ref, git.Tags) {
		branch := settings.BaseBranch(ref)
		names = append(names, branch, settings.Upstream(branch))
		for _, key := range []string{"remote", "merge"} {
			if key = "branch." + git.Short(branch) + "." + key; settings.Get(key) != "" {
				d.Config[key] = settings.Get(key)
			}
		}
	}
	for _, name := range names {
		if refs[name].Hash != "" {
			d.Refs[name] = refs[name].Hash
		}
	}
}

// Pack writes the pack that goes with a delivery, to a mirror that has tips.
func (d *Delivery) Pack(ctx context.Context, h *git.Handle, tips []string, out io.Writer) error {
	return h.Pack(ctx, slices.Collect(maps.Values(d.Refs)), tips, out)
}
