package git_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/testkit"
)

func TestOnlyAWholeAndSoundPackIsReceived(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	base, clone := f.git("rev-parse", "main"), filepath.Join(f.root, "clone")
	f.git("clone", "-q", "--no-local", f.origin, clone)
	theirs, err := f.client.Open(ctx, f.dir)
	testkit.Must(t, err)
	ours, err := f.client.Open(ctx, clone)
	testkit.Must(t, err)
	head := f.commit("new", "new\n", "Add a file")
	blob := f.git("rev-parse", "HEAD:new")
	treeOf := func(mode, id string, names ...string) string {
		raw, _ := hex.DecodeString(id)
		text := ""
		for _, name := range names {
			text += mode + " " + name + "\x00" + string(raw)
		}
		tree, err := theirs.Feed(ctx, text, "hash-object", "-w", "--literally", "-t", "tree", "--stdin")
		testkit.Must(t, err)
		return tree
	}
	only := func(objects ...string) func(git.Wanted, io.Writer) error {
		return func(_ git.Wanted, out io.Writer) error {
			_, err := theirs.Run(ctx, git.Cmd{Args: []string{"pack-objects", "-q", "--stdout"}, Stdin: []byte(strings.Join(objects, "\n") + "\n"), Stdout: out})
			return err
		}
	}
	supply := func(w git.Wanted, out io.Writer) error { return theirs.Supply(ctx, w, out) }
	endless := treeOf("100644", blob, "a")
	for range 40 {
		endless = treeOf("40000", endless, strings.Repeat("a", 200), strings.Repeat("b", 200))
	}
	before := testkit.Git(t, clone, "count-objects", "-v")
	for _, c := range []struct {
		want, tree string
		fetch      func(git.Wanted, io.Writer) error
	}{
		{"hasDotgit", treeOf("100644", blob, ".Git"), supply},
		{"hasDotdot", treeOf("100644", blob, ".."), supply},
		{"too many files", endless, supply},
		{"did not receive expected object", "", only(head, f.git("rev-parse", "HEAD^{tree}"))},
		{"objects are missing", "", only(blob)},
		{"git refuses", "", func(_ git.Wanted, out io.Writer) error { _, err := io.WriteString(out, "no pack"); return err }},
	} {
		testkit.Refused(t, ours.Receive(ctx, git.Wanted{Commits: []string{head}, Tree: c.tree, Haves: []string{base}}, f.root, c.fetch), c.want)
		testkit.Equal(t, "the objects after "+c.want, testkit.Git(t, clone, "count-objects", "-v"), before)
	}
	for _, have := range []string{base, base, head} {
		testkit.Must(t, ours.Receive(ctx, git.Wanted{Commits: []string{head}, Haves: []string{have}}, f.root, supply))
	}
	testkit.Equal(t, "the file", testkit.Git(t, clone, "show", head+":new"), "new")

	// A later snapshot goes without what the last one had.
	f.write("large", strings.Repeat("large", 99))
	first := treeOf("100644", f.git("hash-object", "-w", "large"), "a")
	testkit.Must(t, ours.Receive(ctx, git.Wanted{Commits: []string{head}, Tree: first, Haves: []string{head}}, f.root, supply))
	next := git.Wanted{Commits: []string{head}, Tree: treeOf("40000", first, "folder"), Haves: []string{head}, Before: first}
	var pack bytes.Buffer
	testkit.Must(t, ours.Receive(ctx, next, f.root, func(w git.Wanted, out io.Writer) error { return supply(w, io.MultiWriter(out, &pack)) }))
	testkit.Equal(t, "the objects in its pack", binary.BigEndian.Uint32(pack.Bytes()[8:]), 2)
}

func TestWhatWasNeverSentCannotBeNamedByItsHash(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	h, err := f.client.Open(ctx, f.dir)
	testkit.Must(t, err)
	secret := strings.Repeat("a line that stays here\n", 50)
	f.commit("file", "old\n", "Add a file")
	base := f.commit("file", "new\n", "Change it")
	reverted := f.commit("file", "old\n", "Go back")
	private := f.commit("secret", secret, "Add a secret")
	above := f.commit("secret", secret+"more\n", "Add to it")
	receive := func(w git.Wanted, packed []string, options ...string) error {
		w.Haves = []string{base}
		return h.Receive(ctx, w, f.root, func(_ git.Wanted, out io.Writer) error {
			input := f.git(append([]string{"rev-parse"}, packed...)...) + "\n"
			_, err := h.Run(ctx, git.Cmd{Args: append([]string{"pack-objects", "-q", "--stdout"}, options...), Stdin: []byte(input), Stdout: out})
			return err
		})
	}
	commit, tree := func(hash string) git.Wanted { return git.Wanted{Commits: []string{hash}} }, "^{tree}"
	const refusal = "never sent there"
	testkit.Refused(t, receive(commit(private), []string{base}), refusal)
	testkit.Refused(t, receive(commit(above), []string{above, "^" + private}, "--revs", "--thin"), refusal)
	testkit.Refused(t, receive(commit(private), []string{reverted, reverted + tree, private, private + tree}), refusal)
	testkit.Refused(t, receive(git.Wanted{Commits: []string{base}, Tree: f.git("rev-parse", private+tree)}, []string{private + tree}), refusal)
	// The base's history has this tree and its file.
	testkit.Must(t, receive(commit(reverted), []string{reverted}))
	testkit.Equal(t, "the haves", h.Haves(ctx, []string{base}, private), []string{base, base})
}
