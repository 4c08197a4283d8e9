package git

import (
	"context"
	"fmt"
	"strings"

	"jig/engine/sys/chars"
)

// Fetch updates a remote's tracking branches, or fetches the given refs into
// the object store alone. It moves no local branch or tag and deletes nothing,
// whatever the config says.
func (h *Handle) Fetch(ctx context.Context, remote string, refs ...string) error {
	if refs == nil {
		refs = []string{fmt.Sprintf("+refs/heads/*:refs/remotes/%s/*", remote)}
		// A clone of one branch stays one.
		if specs := h.trackingSpecs(remote); specs != nil {
			refs = specs
		}
	}
	_, err := h.Run(ctx, Cmd{Checkout: true, Args: append([]string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc",
		"--no-recurse-submodules", "--refmap=", "--", remote,
	}, refs...)})
	return err
}

// trackingSpecs returns the remote's refspecs that write below refs/remotes.
func (h *Handle) trackingSpecs(remote string) (specs []string) {
	for _, spec := range h.Settings.All("remote." + remote + ".fetch") {
		if _, to, _ := strings.Cut(spec, ":"); strings.HasPrefix(to, "refs/remotes/") || strings.HasPrefix(spec, "^") {
			specs = append(specs, spec)
		}
	}
	return specs
}

// RemoteHas asks a remote whether it has a ref now.
func (h *Handle) RemoteHas(ctx context.Context, remote, ref string) (bool, error) {
	res, err := h.Run(ctx, Cmd{Checkout: true, Args: []string{"ls-remote", "--", remote, ref}})
	return strings.Contains(string(res.Stdout), "\t"+ref+"\n"), err
}

// IsAncestor reports whether the history of one commit holds another. Any failure means no.
func (h *Handle) IsAncestor(ctx context.Context, older, newer string) bool {
	_, err := h.Text(ctx, "merge-base", "--is-ancestor", "--end-of-options", older, newer)
	return err == nil
}

// Complaint returns the line in which git says why it failed, with no login in it.
func Complaint(err error) string {
	text := err.Error()
	if _, fatal, found := strings.Cut(text, "fatal: "); found {
		text = fatal
	}
	text, _, _ = strings.Cut(text, "\n")
	return chars.Clip(strings.TrimSpace(hideCredentials(text)), 200)
}
