package mirror

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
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
		Shallow:  shallowOf(h.Repo),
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
	for remote, url := range h.Settings.PublicURLs("url") {
		d.Config["remote."+remote+".url"], d.Config["remote."+remote+".fetch"] = url, "+refs/heads/*:"+git.Remotes+remote+"/*"
		if head := git.Remotes + remote + "/HEAD"; d.Refs[refs[head].Target] != "" {
			d.Links[head] = refs[head].Target
		}
	}
	for remote, url := range h.Settings.PublicURLs("pushurl") {
		d.Config["remote."+remote+".pushurl"] = url
	}
	if remote := h.Settings.Get("remote.pushdefault"); slices.Contains(h.Settings.Remotes(), remote) {
		d.Config["remote.pushdefault"] = remote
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
		// `git push -u URL` puts an address in place of a remote's name, with any login that it has.
		section := "branch." + git.Short(branch)
		if remote := settings.Get(section + ".remote"); remote == "." || slices.Contains(settings.Remotes(), remote) {
			d.Config[section+".remote"], d.Config[section+".merge"] = remote, settings.Get(section+".merge")
		}
	}
	for _, name := range names {
		if refs[name].Hash != "" {
			d.Refs[name] = refs[name].Hash
		}
	}
}

// Pack writes the pack that goes with a delivery, to a mirror that has some history.
func (d *Delivery) Pack(ctx context.Context, h *git.Handle, has History, out io.Writer) error {
	return h.Pack(ctx, slices.Collect(maps.Values(d.Refs)), has.Tips, out, has.Shallow...)
}
