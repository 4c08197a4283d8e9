package lend

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// maxSigned is the largest commit or tag, message included, that gets a signature.
const maxSigned = 4 << 20

// Signs reports whether a part with this action may have git sign a commit or
// a tag. As a Loan it gets signatures for those, and never the key.
func Signs(action string) bool {
	verb, ok := strings.CutPrefix(action, "git ")
	return ok && words("commit commit-tree tag merge rebase cherry-pick revert am").has(verb)
}

func isSigner(program string) bool { return program == "gpg" || program == "ssh-keygen" }

// isSSHSigning knows git's call, less the file at its end. Its namespace keeps
// the signature from logging anyone in.
func isSSHSigning(argv []string) bool {
	return (len(argv) == 7 || len(argv) == 8 && argv[7] == "-U") &&
		slices.Equal(argv[:6], []string{"ssh-keygen", "-Y", "sign", "-n", "git", "-f"})
}

// signingByStreams has the stand-in open the two files of git's call of
// ssh-keygen, so that the process that has the key follows no link of the line's.
func signingByStreams(c call) (_ call, err error) {
	last := len(c.argv) - 1
	if !isSSHSigning(c.argv[:last]) {
		return c, nil
	}
	file := c.argv[last]
	if c.streams[0], err = os.Open(file); err == nil {
		c.streams[1], err = os.Create(file + ".sig")
	}
	c.argv = c.argv[:last]
	return c, err
}

// signature runs git's call of a signing program, on a commit or a tag only.
func (b *Broker) signature(ctx context.Context, c call) (int, error) {
	k := accessOf("ssh")
	if len(c.argv) == 4 && slices.Equal(c.argv[:3], []string{"gpg", "--status-fd=2", "-bsau"}) {
		k = helperAccess("gpg")
	} else if !isSSHSigning(c.argv) {
		return 0, errDeclined
	}
	read := make(chan []byte, 1)
	go func() {
		object, _ := io.ReadAll(io.LimitReader(c.streams[0], maxSigned+1))
		read <- object
	}()
	var object []byte
	select {
	case object = <-read:
	case <-ctx.Done():
	}
	if len(object) > maxSigned || !bytes.HasPrefix(object, []byte("tree ")) && !bytes.HasPrefix(object, []byte("object ")) {
		b.refuse(c.argv[0], errors.New("jig signs only commits and tags; sign anything else outside the sandbox"))
		return codeRefused, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	go func() {
		_, _ = w.Write(object)
		_ = w.Close()
	}()
	signing := c
	signing.streams[0] = r
	return (&lease{Broker: b}).run(ctx, *k, signing)
}
