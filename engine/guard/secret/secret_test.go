package secret

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/config"
	"jig/engine/guard/mask"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// Every reference and value in these tests has the word "private" in it.
const value = "private-value-1"

func resolver(t *testing.T) Resolver {
	testkit.Isolate(t)
	dirs, err := store.Locate(os.Getenv)
	testkit.Must(t, err)
	t.Setenv("PATH", dirs.Home+"/bin:"+os.Getenv("PATH"))
	return Resolver{Config: config.Secrets{Backends: config.Backends()}, Dirs: dirs}
}

func program(t *testing.T, r Resolver, name, script string) {
	path := filepath.Join(r.Dirs.Home, "bin", name)
	testkit.Program(t, path, "#!/bin/sh\n"+script+"\n")
}

func resolves(t *testing.T, r Resolver, reference string) {
	t.Helper()
	if got, err := r.Resolve(t.Context(), reference); got != value {
		t.Fatalf("%s: got %q, %v", reference, got, err)
	}
	if got, _ := mask.New(mask.Options{FingerprintFile: mask.FingerprintFile(r.Dirs)}).Text(value); got == value {
		t.Errorf("%s is not redacted", reference)
	}
}

func fails(t *testing.T, r Resolver, reference, want string) {
	t.Helper()
	got, err := r.Resolve(t.Context(), reference)
	if got != "" || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") {
		t.Errorf("%s: got %q, %v; want an error with %q", reference, got, err, want)
	}
}

func stands(t *testing.T, r Resolver, reference string, want State) {
	t.Helper()
	f := r.Check(t.Context(), reference)
	if f.State != want || (f.Fix != "") != (want == Missing || want == Locked) || strings.Contains(f.Error(), "private") {
		t.Errorf("%s: got %#v, want %s", reference, f, want)
	}
}

func TestOnlyAnEnabledBackendIsRead(t *testing.T) {
	r := resolver(t)
	t.Setenv("private", " "+value+"\n")
	resolves(t, r, "env:private")
	stands(t, r, "env:private", Found)
	stands(t, r, "env:private2", Missing)
	fails(t, r, "env:private2", "export it")
	fails(t, r, value, "is not a reference")
	r.Config.Disabled = []string{"env"}
	fails(t, r, "env:private", "disabled_backends")
	r.Config = config.Secrets{}
	fails(t, r, "env:private", `add "env" to secrets.backends`)
}

func TestAValueThatCannotBeRedactedIsNotHandedOut(t *testing.T) {
	r := resolver(t)
	t.Setenv("A", "12345")
	fails(t, r, "env:A", "at least 6")
	t.Setenv("A", value)
	r.Dirs.State = "/dev/null/state"
	fails(t, r, "env:A", "could not be marked for redaction")
}

func TestAFileGivesItsFirstLine(t *testing.T) {
	r := resolver(t)
	home := r.Dirs.Home
	r.AgentDirs = []string{home + "/.agent"}
	for name, text := range map[string]string{
		"private": "\ufeff" + value + "\r\nnote\n", "private-big": strings.Repeat("a", maxFile+1), "private-blank": "\n" + value, ".agent/private": value,
	} {
		testkit.Write(t, filepath.Join(home, name), text)
	}
	testkit.Must(t, errors.Join(syscall.Mkfifo(home+"/private-pipe", 0o600),
		os.Symlink(home+"/.agent/private", home+"/private-in"), os.Symlink(home+"/private", home+"/.agent/private-out")))
	resolves(t, r, "file:~/private")
	stands(t, r, "file:~/private", Found)
	fails(t, r, "file:~/private-blank", "is empty")
	for name, want := range map[string]string{
		"private-big": "over 64 KiB", "private-pipe": "not a regular file", "private-none": "does not exist",
		".agent/private": "belongs to an agent", "private-in": "belongs to an agent", ".agent/private-out": "belongs to an agent",
	} {
		fails(t, r, "file:~/"+name, want)
		stands(t, r, "file:~/"+name, Missing)
	}
}

func TestACommandGivesItsOutputAndAFailureOnlyItsCode(t *testing.T) {
	r := resolver(t)
	t.Setenv("OTHER_TOKEN", "leaked")
	r.Config.Commands = []config.SecretCommand{{Name: "private", Argv: []string{"./private", "$HOME; x"}, Dir: r.Dirs.Home + "/bin"}}
	fails(t, r, "cmd:private", "not installed")
	fails(t, r, "cmd:private2", "not declared")
	program(t, r, "private", `touch ran; [ "$1$OTHER_TOKEN" = '$HOME; x' ] && echo " `+value+`"`)
	stands(t, r, "cmd:private", NotChecked)
	if _, err := os.Stat(r.Dirs.Home + "/bin/ran"); err == nil {
		t.Error("checking ran the command")
	}
	resolves(t, r, "cmd:private")
	for script, want := range map[string]string{
		"echo private; echo private >&2; exit 3": "exited with code 3", "echo": "printed nothing", "yes | head -c 16385": "over 16 KiB",
	} {
		program(t, r, "private", script)
		fails(t, r, "cmd:private", want)
	}
	program(t, r, "private", "exec sleep 600")
	r.timeout = 50 * time.Millisecond
	fails(t, r, "cmd:private", "gave no secret within")
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.Resolve(gone, "cmd:private"); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
	r.Distrust = []string{r.Dirs.Home + "/bin"}
	fails(t, r, "cmd:private", "where an agent can change it")
}

func TestTheKeychainThroughStandIns(t *testing.T) {
	r := resolver(t)
	program(t, r, "security", `case "$*" in
		'find-generic-password -s a/private -a ann') echo attributes ;;
		'find-generic-password -s a/private -a ann -w') echo `+value+` ;;
		*shut*) exit 36 ;;
		*) exit 44 ;; esac`)
	program(t, r, "secret-tool", `case "$*" in
		'lookup service a/private account ann') printf `+value+` ;;
		*shut*) echo private >&2; exit 1 ;;
		*) exit 1 ;; esac`)
	for goos, states := range map[string][3]State{"darwin": {Found, Missing, Locked}, "linux": {NotChecked, NotChecked, NotChecked}} {
		r.goos = goos
		resolves(t, r, "keychain:a/private/ann")
		fails(t, r, "keychain:private/bo", "no such item")
		fails(t, r, "keychain:private/shut", "unlock it")
		for i, reference := range []string{"keychain:a/private/ann", "keychain:private/bo", "keychain:private/shut"} {
			stands(t, r, reference, states[i])
		}
	}
}

func TestOnePasswordThroughAStandIn(t *testing.T) {
	r := resolver(t)
	program(t, r, "op", `[ "$OP_SESSION_a" ] || { echo 'not signed in' >&2; exit 1; }
		case "$*" in
		whoami) ;;
		'item list --vault private --format json') echo '[{"id":"x1","title":"API"}]' ;;
		'read --no-newline op://private/api/key') printf `+value+` ;;
		*) echo "\"$*\" isn't an item in the vault" >&2; exit 1 ;; esac`)
	fails(t, r, "op://private/api/key", "op signin")
	stands(t, r, "op://private/api/key", Locked)
	t.Setenv("OP_SESSION_a", "1")
	resolves(t, r, "op://private/api/key")
	stands(t, r, "op://private/api/key", Found)
	fails(t, r, "op://private/other/key", "no such vault, item or field")
	stands(t, r, "op://private/other/key", Missing)
}

func TestAVersion1RefusalOpens(t *testing.T) {
	var last refusal
	if err := store.ReadJSON("testdata/refusal-v1.json", 1, &last); err != nil || last.Time.IsZero() || last.Finding.State != Locked {
		t.Errorf("got %#v, %v", last, err)
	}
}
