package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/assets"
	"jig/engine/sys/proc"
)

type systemd struct {
	in   Installer
	who  account
	user bool
}

// name gives each user a system unit of their own.
func (s systemd) name() string {
	if s.user {
		return "jig.service"
	}
	// An @ would make it an instance of a template.
	return "jig-" + strings.ReplaceAll(s.who.name, "@", `\x40`) + ".service"
}

func (s systemd) path() string {
	if !s.user {
		return filepath.Join(s.in.Root, "/etc/systemd/system", s.name())
	}
	config := s.in.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(s.in.Getenv("HOME"), ".config")
	}
	return filepath.Join(config, "systemd", "user", s.name())
}

func (s systemd) render(jig, _ string, env map[string]string) (Unit, error) {
	if strings.ContainsAny(jig, `"'\`) {
		return Unit{}, fmt.Errorf("systemd runs no program with a quote or backslash in its path; move jig from %s", jig)
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&lines, "Environment=%s\n", quote(name+"="+env[name]))
	}
	// Root reads a system unit's secrets, so their path must not be in a folder
	// where the user could put a link to somebody else's.
	user, secrets, target := "User="+s.who.name+"\n", "/etc/jig/"+s.who.name+".env", "multi-user.target"
	if s.user {
		user, secrets, target = "", "%h/.config/jig/daemon.env", "default.target"
	}
	text := strings.NewReplacer(
		"{{mark}}", mark, "{{user}}", user, "{{jig}}", quote(jig), "{{environment}}", lines.String(),
		"{{secrets}}", secrets, "{{target}}", target,
	).Replace(assets.SystemdUnit)
	return Unit{Path: s.path(), Text: text, Notes: s.notes(strings.Replace(secrets, "%h", "~", 1))}, nil
}

// quote leaves $ alone: it is literal in a variable and in a program's path.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + `"`
}

func (s systemd) notes(secrets string) []string {
	var notes []string
	restart := "sudo systemctl restart " + proc.Quote(s.name())
	if s.user {
		restart = "systemctl --user restart " + s.name()
		notes = append(notes,
			"A user unit may not have your groups, such as docker, and then its agents will not either. A system unit has them.",
			"It ends with your last login, and so do its agents, unless you run: loginctl enable-linger")
	}
	rival := systemd{s.in, s.who, !s.user}
	if _, err := os.Lstat(rival.path()); err == nil && s.who.origin == oneself {
		notes = append(notes, fmt.Sprintf("%s is installed too, and only one daemon can run. Uninstall one of them.", rival.path()))
	}
	return append(notes, fmt.Sprintf(
		"Secrets such as LINEAR_API_KEY go in %s (mode 600), one NAME=VALUE a line. After a change, run: %s", secrets, restart))
}

func (s systemd) ctl(ctx context.Context, args ...string) error {
	argv := []string{"systemctl", "--no-ask-password"}
	if s.user {
		argv = append(argv, "--user")
	}
	_, err := s.in.run(ctx, append(argv, args...)...)
	return err
}

func (s systemd) reach(ctx context.Context) error {
	if err := s.ctl(ctx, "show", "--property=Version"); err != nil {
		return fmt.Errorf("cannot reach systemd (%w); where it does not run, start `jig daemon start` from your own service manager", err)
	}
	return nil
}

func (s systemd) start(ctx context.Context) error {
	// Given a path, systemd also finds a unit under an XDG_CONFIG_HOME that only the shell has.
	for _, args := range [][]string{{"daemon-reload"}, {"enable", s.path()}, {"restart", s.name()}} {
		if err := s.ctl(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// stop comes before disable, which unlinks a unit that was enabled by its path.
func (s systemd) stop(ctx context.Context) error {
	const notLoaded = 5
	err := s.ctl(ctx, "stop", s.name())
	if exit, ok := errors.AsType[*proc.ExitError](err); ok && exit.Code == notLoaded {
		return nil
	}
	if err != nil {
		return err
	}
	return s.ctl(ctx, "disable", s.name())
}

func (s systemd) forget(ctx context.Context) error { return s.ctl(ctx, "daemon-reload") }
