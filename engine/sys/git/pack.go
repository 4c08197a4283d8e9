package git

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"jig/engine/sys/proc"
)

// Init makes an empty repository with no hooks.
func (c *Client) Init(ctx context.Context, dir string, sha256 bool) error {
	argv := []string{"git", "init", "--quiet", "--template="}
	if sha256 {
		argv = append(argv, "--object-format=sha256")
	}
	_, err := c.run(ctx, proc.Cmd{Argv: append(argv, "--", dir), Dir: "/", Env: environment(dir, false)})
	return err
}

// Present returns those of some objects that the repository has. Anything but a hash is left out.
func (h *Handle) Present(ctx context.Context, hashes []string) ([]string, error) {
	hashes = slices.DeleteFunc(slices.Clone(hashes), func(text string) bool { return !IsHash(text) })
	if len(hashes) == 0 {
		return nil, nil
	}
	out, err := h.Feed(ctx, strings.Join(hashes, "\n")+"\n", "cat-file", "--batch-check=%(objectname)")
	return slices.DeleteFunc(strings.Split(out, "\n"), func(line string) bool { return !IsHash(line) }), err
}

// Pack writes the objects that wants lead to, for a repository that has all that haves lead to.
// If that one is shallow, its history ends at the commits in ends. A partial clone fetches what it lacks.
func (h *Handle) Pack(ctx context.Context, wants, haves []string, out io.Writer, ends ...string) error {
	if slices.ContainsFunc(wants, func(text string) bool { return !IsHash(text) }) {
		return errors.New("only an object can be packed, by its whole hash")
	}
	haves, err := h.Present(ctx, haves)
	if err != nil {
		return err
	}
	if ends, err = h.Present(ctx, ends); err != nil {
		return err
	}
	for i, end := range ends {
		ends[i] = "--shallow " + end
	}
	revisions := strings.Join(slices.Concat(ends, wants, []string{"--not"}, haves), "\n") + "\n"
	_, err = h.Run(ctx, Cmd{
		Args:  []string{"pack-objects", "--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"},
		Input: strings.NewReader(revisions), Stdout: out, Checkout: h.Trusted() == nil,
	})
	return err
}

// Unpack stores the objects of a pack, with more of index-pack's options.
func (h *Handle) Unpack(ctx context.Context, pack io.Reader, options ...string) error {
	_, err := h.Run(ctx, Cmd{Args: append([]string{"index-pack", "--stdin", "--fix-thin"}, options...), Input: pack})
	return err
}

// PublicURLs returns each remote's address under a key, url or pushurl, with no login in it.
func (s Settings) PublicURLs(key string) map[string]string {
	urls := map[string]string{}
	for _, name := range s.Remotes() {
		if all := s.All("remote." + name + "." + key); all != nil {
			urls[name] = hideCredentials(rewrite(s, all[0], "insteadof"))
		}
	}
	return urls
}
