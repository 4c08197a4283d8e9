package sandbox

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

// perl makes a system call that no shell can. Its arguments are Perl's.
func perl(number int, arguments string) string {
	return fmt.Sprintf(`perl -e 'my @a = (%s); syscall(%d, @a)'`, arguments, number)
}

func swap(a, b string) string {
	return perl(unix.SYS_RENAMEAT2, fmt.Sprintf("%d, %q, %[1]d, %[3]q, %d", unix.AT_FDCWD, a, b, unix.RENAME_EXCHANGE))
}

func TestACallThatFailsOrIsHarmlessClaimsNothing(t *testing.T) {
	w := newWitnessedWorld(t)
	end := w.begin(strings.Join([]string{
		`dd if=/dev/null of=$HOME/.zshrc conv=nocreat`, `perl -e 'rename "absent", "$ENV{HOME}/.zshrc"'`,
		`mkdir -p shut/in; chmod 0 shut; echo x > shut/in/a; chmod 700 shut`, `echo x > ` + strings.Repeat("n", 300) + `/a`,
		`echo a > a; echo b > b; ` + swap("a", "b"),
		// libseccomp starts with this.
		perl(unix.SYS_SECCOMP, fmt.Sprint(unix.SECCOMP_SET_MODE_FILTER, ", ", unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, ", 0")),
	}, "\n"), ":")
	testkit.Write(t, w.home(".zshrc"), "mine\n")
	same(t, end().notes(), "")
	same(t, w.ok(`cat a ~/.zshrc`), "b\nmine")
}

func TestASwapIsSweptFromEitherSide(t *testing.T) {
	w := newWitnessedWorld(t)
	config, other := filepath.Join(w.GitDir, "config"), filepath.Join(w.GitDir, "other")
	for _, script := range []string{swap(config, other), swap(other, config)} {
		r := w.sh(`cp ` + config + ` ` + other + `; git config -f ` + other + ` core.pager less; ` + script)
		testkit.Contains(t, r.notes(), "core.pager")
	}
}

func TestA32BitProgramIsSwept(t *testing.T) {
	w := newWitnessedWorld(t)
	if runtime.GOARCH != "amd64" {
		t.Skip("the program is for i386")
	}
	const base, headers, setThreadArea, creat, exit = 0x10000, 52 + 32, 243, 8, 1
	name := w.home(".zshrc") + "\x00"
	code := []byte(name)
	for _, call := range [][3]uint32{{setThreadArea}, {creat, base + headers, 0o600}, {exit}} {
		for i, move := range []byte{0xb8, 0xbb, 0xb9} { // to eax, ebx and ecx
			code = binary.LittleEndian.AppendUint32(append(code, move), call[i])
		}
		code = append(code, 0xcd, 0x80)
	}
	size := uint32(headers + len(code))
	var program bytes.Buffer
	for _, part := range []any{
		elf.Header32{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386), Version: 1,
			Entry: base + headers + uint32(len(name)), Phoff: 52, Ehsize: 52, Phentsize: 32, Phnum: 1,
		},
		elf.Prog32{Type: uint32(elf.PT_LOAD), Vaddr: base, Filesz: size, Memsz: size, Flags: uint32(elf.PF_R | elf.PF_X)},
		code,
	} {
		testkit.Must(t, binary.Write(&program, binary.LittleEndian, part))
	}
	testkit.Write(t, w.file("image"), program.String())
	r := w.sh(`install image old; ./old`)
	if r.Code != 0 {
		t.Skip("this kernel runs no 32-bit programs: " + r.out)
	}
	testkit.Contains(t, r.notes(), ".zshrc")
}

func TestGitWorksInWhatACommandLeavesRunning(t *testing.T) {
	w := newWitnessedWorld(t)
	library := testkit.Repo(t, w.home("src/library"))
	testkit.Must(t, os.Symlink("target", filepath.Join(library, "link")))
	testkit.Git(t, library, "add", "link")
	testkit.Git(t, library, "commit", "-qm", "Link")
	testkit.Git(t, w.Checkout, "config", "core.editor", "vi")
	testkit.Write(t, w.file("later.sh"), `until [ -e go ]; do sleep 0.02; done
git -c protocol.file.allow=always submodule -q add ~/src/library
readlink library/link
git -C library checkout -qb fix/config
git worktree add -q --detach $TMPDIR/pages
git config --unset core.editor
{ echo /elsewhere > "$(git rev-parse --git-dir)/commondir"; } 2> /dev/null || echo refused
: > done`)
	w.ok(`setsid sh later.sh > log 2>&1 &`)
	testkit.Write(t, w.file("go"), "")
	testkit.Eventually(t, func() error { _, err := os.Stat(w.file("done")); return err })
	same(t, testkit.Read(t, w.file("log")), "target\nrefused\n")
}

func TestAStrippedKeyGetsBackThePersonsValue(t *testing.T) {
	w := newWitnessedWorld(t)
	testkit.Git(t, w.Checkout, "config", "core.editor", "vi")
	editor := func() string { return testkit.Git(t, w.Checkout, "config", "--local", "--get-all", "core.editor") }
	w.sh(`git config --unset core.editor; git config core.editor own`)
	same(t, editor(), "vi")

	second := w.begin(":", `git config core.editor second`)
	first := w.begin(`git config core.editor first`, ":")
	second()
	first()
	same(t, editor(), "vi")
}

func TestAStripWaitsForThePersonsGit(t *testing.T) {
	w := newWitnessedWorld(t)
	config := filepath.Join(w.GitDir, "config")
	end := w.begin(`git config core.pager less`, ":")
	testkit.Write(t, config+".lock", testkit.Read(t, config)+"[user]\n\tname = Person\n")
	// The folder changes when the sweep drafts the config that it means to write.
	quarantine := filepath.Join(w.Scratch, quarantineDir)
	was, ended := changedAt(quarantine), make(chan result, 1)
	go func() { ended <- end() }()
	testkit.Eventually(t, func() error {
		if changedAt(quarantine).Equal(was) && len(ended) == 0 {
			return errors.New("the sweep has not read the config")
		}
		return nil
	})
	testkit.Must(t, os.Rename(config+".lock", config))
	testkit.Contains(t, (<-ended).notes(), "core.pager")
	same(t, testkit.Git(t, w.Checkout, "config", "--local", "--get-regexp", "pager|user.name"), "user.name Person")
	if fspath.Exists(config + ".lock") {
		t.Error("the sweep left git's lock behind")
	}
}

func TestAServerWorksOnAfterAnUpgradeRemovesJig(t *testing.T) {
	w := newWitnessedWorld(t)
	link := filepath.Join(testkit.Dir(t), "jig")
	testkit.Must(t, os.Symlink(w.Self, link))
	w.Self = link
	end := w.begin("("+server+")", ":")
	testkit.Eventually(t, func() error {
		if len(w.heirs()) == 0 {
			return errors.New("no heir stands by")
		}
		return nil
	})
	testkit.Must(t, os.Remove(link))
	end()
	w.finishServer()
}
