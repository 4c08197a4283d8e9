package mirror

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// host returns an empty store, and a repository to send to it.
func host(t *testing.T) (s Store, repo string) {
	root := testkit.Isolate(t)
	return Store{Dirs: store.Dirs{Home: root, Data: filepath.Join(root, "data")}, Git: git.New(proc.Run, nil)}, testkit.Repo(t, filepath.Join(root, "shop"))
}

// send returns the mirror's checkout.
func send(t *testing.T, s Store, repo, base string) string {
	t.Helper()
	h, err := s.Git.Open(t.Context(), repo)
	testkit.Must(t, err)
	d, err := Describe(t.Context(), s.Dirs, h, base, "")
	testkit.Must(t, err)
	has, err := s.History(t.Context(), d.Key)
	testkit.Must(t, err)
	var pack bytes.Buffer
	testkit.Must(t, d.Pack(t.Context(), h, has, &pack))
	testkit.Must(t, s.Receive(t.Context(), d, &pack))
	return s.Checkout(d.Key)
}

func TestAShallowMirrorGetsWhatLiesBeforeItsEnd(t *testing.T) {
	s, origin := host(t)
	old := testkit.Commit(t, origin, "a", "old\n", "Old")
	testkit.Commit(t, origin, "a", "new\n", "New")
	clone := origin + "-shallow"
	testkit.Git(t, origin, "clone", "--depth=1", "file://"+origin, clone)
	send(t, s, clone, "main")
	testkit.Git(t, clone, "fetch", "--unshallow")
	there := send(t, s, clone, old)
	testkit.Equal(t, "the file", testkit.Read(t, filepath.Join(there, "a")), "old\n")
	testkit.Git(t, there, "fsck", "--connectivity-only")
}

func TestAMirrorPushesWhereThePersonDoesWithoutTheirLogin(t *testing.T) {
	s, repo := host(t)
	const address = "https://me:a-token@example.test/"
	for key, value := range map[string]string{
		"remote.origin.url": address + "shop", "remote.origin.pushurl": address + "fork", "remote.pushDefault": "origin",
		"branch.main.remote": address + "shop", "branch.main.merge": "refs/heads/main",
	} {
		testkit.Git(t, repo, "config", key, value)
	}
	config := testkit.Git(t, send(t, s, repo, "main"), "config", "--local", "--list")
	testkit.Contains(t, config, "remote.origin.pushurl=https://example.test/fork", "remote.pushdefault=origin")
	testkit.Equal(t, "the token in\n"+config, strings.Contains(config, "a-token"), false)
}

func TestAFileThatIsCutShortLeavesTheLastOne(t *testing.T) {
	s, repo := host(t)
	there, files := send(t, s, repo, "main"), t.TempDir()
	archive := func(text string) []byte {
		var out bytes.Buffer
		testkit.Write(t, filepath.Join(files, "app/.env"), text)
		testkit.Must(t, Archive(files, &out))
		return out.Bytes()
	}
	testkit.Must(t, os.Symlink("app/.env", filepath.Join(files, "link")))
	testkit.Must(t, s.ReceiveFiles(t.Context(), KeyOf(there), bytes.NewReader(archive("whole"))))
	testkit.Refused(t, s.ReceiveFiles(t.Context(), KeyOf(there), bytes.NewReader(archive(strings.Repeat("x", 10_000))[:5000])), "EOF")
	testkit.Equal(t, "the file", testkit.Read(t, filepath.Join(there, "link")), "whole")
	testkit.Equal(t, "what git would commit", testkit.Git(t, there, "status", "--porcelain"), "")
}

func TestFilesThatAreNoLongerSentGoUnlessTheHostHasChangedThem(t *testing.T) {
	s, repo := host(t)
	there, files := send(t, s, repo, "main"), t.TempDir()
	deliver := func() {
		var out bytes.Buffer
		testkit.Must(t, Archive(files, &out))
		testkit.Must(t, s.ReceiveFiles(t.Context(), KeyOf(there), &out))
	}
	left := func() (names []string) {
		for _, name := range []string{"app/.env", "link", "dropped", "edited", "own", "earlier"} {
			if _, err := os.Lstat(filepath.Join(there, name)); err == nil {
				names = append(names, name)
			}
		}
		return names
	}
	for _, name := range []string{"app/.env", "dropped", "edited"} {
		testkit.Write(t, filepath.Join(files, name), "sent")
	}
	testkit.Must(t, os.Symlink("app/.env", filepath.Join(files, "link")))
	// This is the log as it was released, with an empty file named earlier.
	testkit.Write(t, filepath.Join(there, ".git/jig-received.jsonl"),
		`{"v":1,"name":"ZWFybGllcg==","sum":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}`+"\n")
	testkit.Write(t, filepath.Join(there, "earlier"), "")
	deliver()
	testkit.Must(t, os.Remove(filepath.Join(files, "dropped")))
	deliver()
	testkit.Equal(t, "what is left of a shorter list", left(), []string{"app/.env", "link", "edited"})
	testkit.Write(t, filepath.Join(there, "edited"), "the host's")
	testkit.Write(t, filepath.Join(there, "own"), "the host's")
	testkit.Must(t, s.WithdrawFiles(t.Context(), []string{"unknown", KeyOf(there)}))
	testkit.Equal(t, "what is left of none", left(), []string{"edited", "own"})
}
