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
	sent := 0
	supply := func(w git.Wanted, out io.Writer) error {
		sent++
		return theirs.Supply(ctx, w, out)
	}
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
	sent = 0
	for range 2 {
		testkit.Must(t, ours.Receive(ctx, git.Wanted{Commits: []string{head}, Haves: []string{base}}, f.root, supply))
	}
	testkit.Equal(t, "the packs", sent, 1)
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
