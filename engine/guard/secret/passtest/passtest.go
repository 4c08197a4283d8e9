// Package passtest makes a throw-away password store with the real pass and
// gpg, whose key has a passphrase. Only tests may import it.
package passtest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// pinentry plays the person: it notes each prompt, waits while told to, and then answers or cancels.
const pinentry = `#!/bin/sh
cd "${0%/*}"
echo OK
while read -r command _; do
	case $command in
	GETPIN)
		echo >>prompts
		while [ -e wait ]; do sleep 0.02; done
		if [ -e cancel ]; then echo 'ERR 83886179 Operation cancelled'; else printf 'D open sesame\nOK\n'; fi ;;
	BYE) echo OK; exit ;;
	*) echo OK ;;
	esac
done
`

// Store is a password store whose key is locked at first.
type Store struct {
	Dir, GnupgHome string
	t              testing.TB
}

// New makes an empty store. Its gpg-agent ends with the test.
func New(t testing.TB) *Store {
	t.Helper()
	testkit.Need(t, "pass", "install pass")
	testkit.Need(t, "gpg", "install gnupg")
	// A socket's path has to be short.
	root, err := os.MkdirTemp("/tmp", "pass")
	testkit.Must(t, err)
	s := &Store{Dir: root + "/store", GnupgHome: root + "/gnupg", t: t}
	t.Cleanup(func() {
		s.run("", "gpgconf", "--kill", "all")
		_ = os.RemoveAll(root)
	})
	testkit.Must(t, os.Mkdir(s.GnupgHome, 0o700))
	testkit.Program(t, s.file("pinentry"), pinentry)
	testkit.Write(t, s.file("gpg-agent.conf"), "s2k-count 65536\npinentry-program "+s.file("pinentry")+"\n")
	s.run("", "gpg", "--batch", "--pinentry-mode=loopback", "--passphrase=open sesame", "--quick-generate-key", "ann@example.com", "future-default", "default", "never")
	s.run("", "pass", "init", "ann@example.com")
	s.Lock()
	return s
}

func (s *Store) file(name string) string { return filepath.Join(s.GnupgHome, name) }

func (s *Store) run(stdin string, argv ...string) {
	s.t.Helper()
	_, err := proc.Run(context.Background(), proc.Cmd{Argv: argv, Stdin: strings.NewReader(stdin), Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(s.Dir), "GNUPGHOME=" + s.GnupgHome, "PASSWORD_STORE_DIR=" + s.Dir,
	}})
	testkit.Must(s.t, err)
}

// Insert adds or replaces an entry.
func (s *Store) Insert(entry, text string) {
	s.run(text, "pass", "insert", "--multiline", "--force", entry)
}

// Lock makes gpg-agent forget the passphrase.
func (s *Store) Lock() { s.run("", "gpg-connect-agent", "reloadagent", "/bye") }

// Prompts returns how often the person has been asked for the passphrase.
func (s *Store) Prompts() int {
	text, _ := os.ReadFile(s.file("prompts"))
	return len(text)
}

// Delay keeps prompts unanswered until undo is called.
func (s *Store) Delay() (undo func()) { return s.flag("wait") }

// Cancel has prompts cancelled until undo is called.
func (s *Store) Cancel() (undo func()) { return s.flag("cancel") }

func (s *Store) flag(name string) (undo func()) {
	testkit.Write(s.t, s.file(name), "")
	undo = func() { _ = os.Remove(s.file(name)) }
	s.t.Cleanup(undo)
	return undo
}
