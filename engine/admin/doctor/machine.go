package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"jig/engine/guard/sandbox"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

func system(context.Context) findings {
	var name unix.Utsname
	_ = unix.Uname(&name)
	dir, err := os.MkdirTemp("", "jig-doctor")
	if err != nil {
		return fail("nothing can be written in the temporary folder, "+os.TempDir(), "set TMPDIR to a folder that you can write")
	}
	_ = os.Remove(dir)
	return ok(fmt.Sprintf("%s %s, %s", unix.ByteSliceToString(name.Sysname[:]), unix.ByteSliceToString(name.Release[:]), runtime.GOARCH))
}

func (d Doctor) git(ctx context.Context) findings {
	const install = "install git 2.38 or later"
	res, err := proc.Run(ctx, proc.Cmd{Argv: []string{"git", "--version"}, Dir: "/", Timeout: ProgramLimit, Distrust: d.Secrets.Distrust})
	switch v := versionIn(res.Text()); {
	case errors.Is(err, proc.ErrNotFound):
		return fail("is not in PATH", install)
	case err != nil:
		return fail(split(err.Error(), install))
	case v == nil:
		return skip("is installed, and did not give a version")
	case slices.Compare(v, version{2, 38}) < 0:
		return warn(v.String()+" cannot prove that a branch was squash-merged, so such workers are kept", install)
	default:
		return ok(v.String())
	}
}

func (d Doctor) terminals(context.Context) findings {
	name, err := d.Terminals()
	if err != nil {
		return fail(split(err.Error(), "remove spawn.mux from your config"))
	}
	return ok("workers run in " + name)
}

// confinement runs a command in the real sandbox, beside one file that it must
// not read and one that it must not change.
func confinement(ctx context.Context) findings { return trial(ctx, sandbox.Run) }

func trial(ctx context.Context, run func(context.Context, sandbox.Spec, sandbox.Command) (sandbox.Outcome, error)) findings {
	const manual = "follow `jig docs sandbox`"
	name, err := sandbox.Probe(ctx)
	if err != nil {
		detail, fix := split(err.Error(), manual)
		return warn("none, so a worker's script can do whatever you can: "+detail, fix)
	}
	dir, err := os.MkdirTemp("", "jig-doctor")
	if err != nil {
		return skip(name + " starts, and there is no temporary folder to try it in")
	}
	defer func() { _ = os.RemoveAll(dir) }()
	dir = fspath.Real(dir)
	work, hidden, guarded := filepath.Join(dir, "work"), filepath.Join(dir, "hidden"), filepath.Join(dir, "guarded")
	if err := errors.Join(store.MakeDir(work), os.WriteFile(hidden, []byte("canary\n"), 0o600), os.WriteFile(guarded, nil, 0o600)); err != nil {
		return skip(name + " starts, and there is no room to try it in")
	}
	spec := sandbox.Spec{
		Home: dir, Temp: dir, Root: work, Checkout: work, Scratch: filepath.Join(dir, "scratch"),
		Secret: []string{hidden}, Guarded: []string{guarded},
	}
	const script = `read -r seen <"$1"; echo changed >"$2"; echo "ran $seen" >report`
	_, err = run(ctx, spec, sandbox.Command{
		Argv: []string{"/bin/sh", "-c", script, "sh", hidden, guarded}, Dir: work, Env: []string{"PATH=/usr/bin:/bin"}, Signals: make(chan os.Signal),
	})
	switch report := string(readSmall(filepath.Join(work, "report"))); {
	case err != nil:
		detail, _ := split(err.Error(), "")
		return fail(name+" starts, but cannot run a worker's command: "+detail, manual)
	case !strings.HasPrefix(report, "ran"):
		return fail(name+" starts, but a command in it cannot write to its worktree", manual)
	case strings.Contains(report, "canary") || len(readSmall(guarded)) > 0:
		return fail(name+" let a command reach a protected file", "install it again from your system's packages")
	}
	return ok(name + " ran a command, and kept it from a secret")
}

func (d Doctor) folders(context.Context) findings {
	records := writable(d.Dirs.Records(), "JIG_STATE_DIR")
	if info, err := os.Stat(d.Dirs.State); records[0].Fix == "" && err == nil && info.Mode().Perm()&0o077 != 0 {
		records = warn("other users can open "+d.Dirs.State, "run `chmod 700 "+proc.Quote(d.Dirs.State)+"`")
	}
	return slices.Concat(about("records", records), about("worktrees", writable(cmp.Or(d.Config.Worktree.Dir, d.Dirs.Worktrees()), "worktree.dir")))
}

// writable asks the kernel about the nearest folder that exists, and makes nothing.
func writable(dir, setting string) findings {
	at := dir
	for at != filepath.Dir(at) && !fspath.Exists(at) {
		at = filepath.Dir(at)
	}
	info, err := os.Stat(at)
	if err != nil || !info.IsDir() {
		return fail(at+" is not a folder", "move it away with `mv "+proc.Quote(at)+" "+proc.Quote(at+".old")+"`")
	}
	err = unix.Access(at, unix.W_OK|unix.X_OK)
	switch {
	case err == nil:
		return ok(dir + " can be written")
	case errors.Is(err, unix.EACCES) && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid():
		return fail(at+" cannot be written", "run `chmod u+rwx "+proc.Quote(at)+"`")
	}
	return fail(fmt.Sprintf("%s cannot be written (%v)", at, err), "set "+setting+" to a folder of your own")
}

func (d Doctor) repository(context.Context) findings {
	if d.Repository == nil {
		return skip("this folder is in none")
	}
	repo, err := d.Repository()
	switch {
	case errors.Is(err, proc.ErrNotFound):
		return skip("cannot be read without git")
	case err != nil:
		return fail("git cannot read it: "+err.Error(), "mend what `git status` complains of")
	case len(repo.Untrusted) == 0:
		return ok(repo.Checkout)
	}
	var keys []string
	for _, p := range repo.Untrusted {
		keys = append(keys, p.Key)
	}
	return warn("names commands that you have not trusted: "+strings.Join(keys, ", "), "read and allow them with "+d.jig("trust"))
}
