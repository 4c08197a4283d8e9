// Package service installs the daemon under systemd or launchd. It changes and
// removes only units that it wrote, and puts no secret in one.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"jig/engine/sys/proc"
)

// mark tells jig's units from others. Installed units carry it, so it must not change.
const mark = "Written by jig daemon install, which replaces any edits."

// Options holds the flags of `jig daemon install`.
type Options struct {
	// Jig is the absolute path of the program. Uninstall does without it.
	Jig string
	// User asks for a systemd user unit. On macOS there is no other kind.
	User bool
	// As names the user of a system unit.
	As string
	// Env holds NAME=VALUE entries, which win over those that are kept.
	Env []string
}

// Unit is a service's file.
type Unit struct {
	Path, Text string
	// Notes holds warnings and next steps for the person.
	Notes []string
}

// Installer installs and removes the service.
type Installer struct {
	Run    proc.Runner
	Getenv func(string) string
	// GOOS is empty for this machine's.
	GOOS string
	// Root is put before system paths, for tests.
	Root string
}

// manager is one service manager, set up for one unit.
type manager interface {
	path() string
	render(jig, home string, env map[string]string) (Unit, error)
	// reach fails if the manager cannot be talked to.
	reach(ctx context.Context) error
	start(ctx context.Context) error
	stop(ctx context.Context) error
	// forget is called once the file is gone.
	forget(ctx context.Context) error
}

func (in Installer) choose(o Options) (manager, account, error) {
	who, err := in.account(o)
	if err != nil {
		return nil, who, err
	}
	goos := cmp.Or(in.GOOS, runtime.GOOS)
	switch {
	case goos != "linux" && goos != "darwin":
		return nil, who, fmt.Errorf("jig knows no service manager on %s; run `jig daemon start` under your own", goos)
	case goos == "linux" && !o.User:
		return systemd{in: in, who: who}, who, nil
	case who.origin == named:
		return nil, who, errors.New("--as works only for a system unit on Linux; without it, the service is your own")
	case who.origin == behindSudo:
		return nil, who, errors.New("this kind of service belongs to your own login; run the command without sudo")
	case !filepath.IsAbs(in.Getenv("HOME")):
		return nil, who, errors.New("HOME is not an absolute path; set it to your home folder")
	case goos == "linux":
		return systemd{in: in, who: who, user: true}, who, nil
	}
	return launchd{in}, who, nil
}

// Plan returns the unit that Install would write, and changes nothing.
func (in Installer) Plan(o Options) (Unit, error) {
	m, who, err := in.choose(o)
	if err != nil {
		return Unit{}, err
	}
	if !filepath.IsAbs(o.Jig) || !printable(o.Jig) {
		return Unit{}, fmt.Errorf("the path of jig, %q, must be absolute and hold no control characters", o.Jig)
	}
	home, err := in.home(who)
	if err != nil {
		return Unit{}, err
	}
	env, err := in.environment(who, home, o.Env)
	if err != nil {
		return Unit{}, err
	}
	unit, err := m.render(o.Jig, home, env)
	if err != nil {
		return Unit{}, err
	}
	unit.Notes = append(warnings(who, o, env), unit.Notes...)
	return unit, nil
}

// Install writes the unit, enables it and starts the daemon. Repeating it
// restarts the daemon, which leaves agents running.
func (in Installer) Install(ctx context.Context, o Options) (Unit, error) {
	unit, err := in.Plan(o)
	if err != nil {
		return Unit{}, err
	}
	m, who, err := in.choose(o)
	if err != nil {
		return Unit{}, err
	}
	if _, err := installed(unit.Path); err != nil {
		return Unit{}, err
	}
	if err := m.reach(ctx); err != nil {
		return Unit{}, err
	}
	if err := write(unit); err != nil {
		return Unit{}, advise(err, m, in.sudoInstall(who, o))
	}
	if err := m.start(ctx); err != nil {
		return unit, fmt.Errorf("wrote %s, but could not start the service: %w", unit.Path, err)
	}
	return unit, nil
}

// Uninstall stops the service and removes its unit. With none there, removed
// is false and err is nil.
func (in Installer) Uninstall(ctx context.Context, o Options) (path string, removed bool, err error) {
	m, _, err := in.choose(o)
	if err != nil {
		return "", false, err
	}
	path = m.path()
	if exists, err := installed(path); err != nil || !exists {
		return path, false, err
	}
	if err := unix.Faccessat(unix.AT_FDCWD, filepath.Dir(path), unix.W_OK, unix.AT_EACCESS); err != nil {
		return path, false, advise(fmt.Errorf("remove %s: %w", path, err), m, sudo(o, "uninstall"))
	}
	// Without its unit, a manager would stop the service by killing the agents too.
	if err := m.stop(ctx); err != nil {
		return path, false, fmt.Errorf("could not stop the service, so %s stays: %w", path, err)
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return path, false, err
	}
	return path, true, m.forget(ctx)
}

// installed reports whether jig's unit is at path. Anything else there is an
// error, a link too: that is how a unit is masked, or managed by another tool.
func installed(path string) (bool, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if info.Mode().IsRegular() {
		text, err := os.ReadFile(path)
		if err != nil || strings.Contains(string(text), mark) {
			return err == nil, err
		}
	}
	return false, fmt.Errorf("%s was not written by jig, so jig leaves it alone; move it away first", path)
}

func write(unit Unit) error {
	dir := filepath.Dir(unit.Path)
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		err = renameio.WriteFile(unit.Path, []byte(unit.Text), 0o644, renameio.WithTempDir(dir), renameio.IgnoreUmask())
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err // its path is a temporary one
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", unit.Path, err)
	}
	return nil
}

// advise adds the fix to an error that comes from missing permission.
func advise(err error, m manager, command []string) error {
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if s, ok := m.(systemd); !ok || s.user {
		return fmt.Errorf("%w; make %s yours again with chown", err, filepath.Dir(m.path()))
	}
	return fmt.Errorf("%w; add --user for a user unit, or run:\n  %s", err, proc.Line(command))
}

// sudo names jig by its path, since sudo searches a PATH of its own.
func sudo(o Options, verb string) []string {
	command := []string{"sudo", cmp.Or(o.Jig, "jig"), "daemon", verb}
	if o.As != "" {
		command = append(command, "--as", o.As)
	}
	return command
}

// sudoInstall spells out the variables that sudo would drop.
func (in Installer) sudoInstall(who account, o Options) []string {
	command := sudo(o, "install")
	for _, entry := range append(in.inherited(who), o.Env...) {
		command = append(command, "--env", entry)
	}
	return command
}

func (in Installer) run(ctx context.Context, argv ...string) (proc.Result, error) {
	env := []string{}
	for _, name := range []string{"PATH", "HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"} {
		if value := in.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	// systemd gives a service 90 seconds to stop.
	return in.Run(ctx, proc.Cmd{Argv: argv, Env: env, Timeout: 2 * time.Minute})
}
