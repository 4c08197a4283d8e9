package program

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// fixture is a set of tools under one root.
type fixture struct {
	t    *testing.T
	root string
	Set
}

func newFixture(t *testing.T, tools ...Definition) *fixture {
	root := testkit.Dir(t)
	w := &fixture{t, root, Set{Folder: root + "/panel", Dir: root + "/work", Tools: tools}}
	w.Env = []string{"PATH=.:" + root + "/early:" + root + "/bin:" + os.Getenv("PATH")}
	testkit.Must(t, errors.Join(os.Mkdir(w.Folder, 0o755), os.Mkdir(w.Dir, 0o755)))
	return w
}

func (w *fixture) path(name string) string { return filepath.Join(w.root, name) }

// script keeps the file's time, so that only its content can give a change away.
func (w *fixture) script(name, body string) {
	long := time.Unix(1e9, 0)
	testkit.Write(w.t, w.path(name), "#!/bin/sh\n"+body+"\n")
	testkit.Must(w.t, errors.Join(os.Chmod(w.path(name), 0o755), os.Chtimes(w.path(name), long, long)))
}

func (w *fixture) link(name, target string) {
	_ = os.Remove(w.path(name))
	testkit.Must(w.t, os.Symlink(w.path(target), w.path(name)))
}

func (w *fixture) resolve(pinned Fingerprint) Resolved {
	r, err := w.Resolve(w.t.Context(), pinned)
	testkit.Must(w.t, err)
	return r
}

func command(name string, words ...string) Definition { return Definition{Name: name, Command: words} }

func TestEachThingThatTheFingerprintCoversRefusesTheCall(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*fixture)
		says   string
	}{
		"nothing":           {func(w *fixture) { w.script("panel/own", "echo 1"); w.script("panel/unnamed", "") }, ""},
		"an argument":       {func(w *fixture) { w.Tools[0].Command = []string{"./own", "-f"} }, "tool own: its command"},
		"the timeout":       {func(w *fixture) { w.Tools[0].Timeout = time.Hour }, "tool own: its command or timeout"},
		"a new tool":        {func(w *fixture) { w.Tools = append(w.Tools, command("more", "./own")) }, "tool more is new"},
		"a removed tool":    {func(w *fixture) { w.Tools = w.Tools[:2] }, "tool linked was removed"},
		"the folder":        {func(w *fixture) { _ = os.Rename(w.Folder, w.path("moved")); w.Folder = w.path("moved") }, "the folder is"},
		"the directory":     {func(w *fixture) { w.Dir = w.root }, "the working directory is"},
		"a program":         {func(w *fixture) { w.script("panel/own", "echo 2") }, "content of ROOT/panel/own"},
		"a program in PATH": {func(w *fixture) { w.script("bin/runner", "echo 2") }, "content of ROOT/bin/runner"},
		"a program's path":  {func(w *fixture) { w.script("early/runner", "echo 1") }, "its program is ROOT/early/runner, and was ROOT/bin/runner"},
		"a link":            {func(w *fixture) { w.link("panel/link", "bin/runner") }, "ROOT/panel/link → ROOT/bin/runner"},
		"a lost program":    {func(w *fixture) { _ = os.Remove(w.path("panel/own")) }, "ROOT/panel/own does not exist"},
		"a found program":   {func(w *fixture) { w.script("bin/absent", "") }, "could not run, and now runs ROOT/bin/absent"},
		"a named file":      {func(w *fixture) { w.script("work/main.py", "echo 2") }, "content of ROOT/work/main.py"},
		"an option's file":  {func(w *fixture) { w.script("work/rc", "echo 2") }, "content of ROOT/work/rc"},
		"the folder's file": {func(w *fixture) { w.script("panel/lib/x.py", "echo 2") }, "content of ROOT/panel/lib/x.py"},
		"a file in front":   {func(w *fixture) { w.script("work/lib/x.py", "echo 1") }, "now names ROOT/work/lib/x.py"},
		"a new file":        {func(w *fixture) { w.script("work/later", "") }, "now names ROOT/work/later"},
		"a lost file":       {func(w *fixture) { _ = os.Remove(w.path("work/rc")) }, "no longer names ROOT/work/rc"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t, command("own", "./own"), command("bare", "runner", "main.py", "--config=rc", "lib/x.py", "later"),
				command("linked", "./link"), command("missing", "absent"))
			for _, file := range []string{"panel/own", "bin/runner", "work/main.py", "work/rc", "panel/lib/x.py"} {
				w.script(file, "echo 1")
			}
			w.link("panel/link", "panel/own")
			approved := w.resolve(Fingerprint{}).Fingerprint
			c.change(w)
			now := w.resolve(Fingerprint{})
			_, err := now.Check(approved, "bare")
			if c.says == "" {
				testkit.Must(t, err)
			} else if !errors.As(err, new(*Refusal)) || !strings.Contains(err.Error(), strings.ReplaceAll(c.says, "ROOT", w.root)) {
				t.Errorf("got %v, want a refusal with %q", err, c.says)
			}
			if same := now.Sum() == approved.Sum(); same != (c.says == "") {
				t.Errorf("the sum is the same: %t", same)
			}
		})
	}
}

func TestABareNameStaysPinnedAndNeverComesFromARelativePath(t *testing.T) {
	w := newFixture(t, command("bare", "runner"))
	w.script("bin/runner", "echo pinned")
	w.script("work/runner", "echo relative")
	t.Chdir(w.Dir)
	approved := w.resolve(Fingerprint{}).Fingerprint
	w.script("early/runner", "echo newcomer")
	tool, err := w.resolve(approved).Check(approved, "bare")
	testkit.Must(t, err)
	if result, err := tool.Call(t.Context(), nil); result.Text != "pinned\n" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAStoredApprovalOpensAndOneFromALaterJigApprovesNothing(t *testing.T) {
	const folder, dir = "/src/shop/.jig/panels/prs", "/src/shop"
	a, stored := store.Approvals(t.TempDir()), testkit.Read(t, "testdata/approval-v1.json")
	file := filepath.Join(string(a), store.ShortHash(folder, 32), store.ShortHash(dir, 32)+".json")
	testkit.Write(t, file, stored)
	for _, from := range []string{dir, "/elsewhere"} {
		f, err := Approved(a, folder, from)
		same := Mark{Name: "prepare", Definition: hashOf([]string{"python3", "tools/prepare.py"}, 20*time.Second)}
		if err != nil || f.Dir != dir || f.pin(same) != "/usr/bin/python3" || len(f.Tools[0].Files) != 1 {
			t.Errorf("from %s: %+v, %v", from, f, err)
		}
	}
	testkit.Write(t, file, strings.Replace(stored, `"v": 1`, `"v": 2`, 1))
	if f, err := Approved(a, folder, dir); err == nil || f.V != 0 {
		t.Errorf("a later format gave %+v, %v", f, err)
	}
	testkit.Must(t, a.Forget())
	if f, err := Approved(a, folder, dir); err != nil || f.V != 0 {
		t.Errorf("after Forget: %+v, %v", f, err)
	}
}
