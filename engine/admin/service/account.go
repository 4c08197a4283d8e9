package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// origin says how an account relates to whoever runs the command, and so how
// much of the environment is theirs.
type origin int

const (
	oneself origin = iota
	behindSudo
	named
)

// account is the user that the daemon is to run as.
type account struct {
	name   string
	origin origin
}

func (in Installer) account(o Options) (account, error) {
	who := account{name: cmp.Or(in.Getenv("USER"), in.Getenv("LOGNAME"))}
	if who.name == "" {
		if current, err := user.Current(); err == nil {
			who.name = current.Username
		}
	}
	switch behind := in.Getenv("SUDO_USER"); {
	case o.As != "":
		who = account{o.As, named}
	// After `sudo -u NAME`, the environment is that user's own.
	case who.name == "root" && behind != "" && behind != "root":
		who = account{behind, behindSudo}
	case who.name == "":
		return who, errors.New("cannot tell who you are; set USER")
	}
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-@"
	if strings.Trim(who.name, allowed) != "" || who.name[0] == '-' {
		return who, fmt.Errorf("%q is not a user name that a service can have", who.name)
	}
	return who, nil
}

func (in Installer) home(who account) (string, error) {
	home := ""
	if who.origin == oneself {
		home = in.Getenv("HOME")
	}
	if home == "" {
		// Without cgo, Go reads only /etc/passwd; getent also knows network accounts.
		res, _ := in.run(context.Background(), "getent", "passwd", who.name)
		if fields := strings.Split(res.Text(), ":"); len(fields) == 7 {
			home = fields[5]
		} else if found, err := user.Lookup(who.name); err == nil {
			home = found.HomeDir
		} else {
			return "", fmt.Errorf("this machine has no user %q", who.name)
		}
	}
	if !filepath.IsAbs(home) || !printable(home) {
		return "", fmt.Errorf("the home folder of %s, %q, must be absolute and hold no control characters", who.name, home)
	}
	return home, nil
}

func warnings(who account, o Options, env map[string]string) []string {
	var notes []string
	if who.name == "root" {
		notes = append(notes, "The daemon and its agents will run as root. Name another user with --as.")
	}
	ownPath := slices.ContainsFunc(o.Env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	if who.origin != oneself && !ownPath {
		notes = append(notes, fmt.Sprintf("jig cannot see the shell of %s from here, so the service gets PATH=%s. "+
			"If agents are installed elsewhere, pass --env PATH=\"$PATH\". Do the same for XDG_CONFIG_HOME, XDG_DATA_HOME, "+
			"JIG_STATE_DIR and SSH_AUTH_SOCK where that shell sets them.", who.name, env["PATH"]))
	}
	if strings.HasPrefix(env["SSH_AUTH_SOCK"], "/tmp/") {
		notes = append(notes, "SSH_AUTH_SOCK is in /tmp, so it will probably end with this login. "+
			"To fetch over SSH after that, pass an agent with a fixed address: --env SSH_AUTH_SOCK=PATH.")
	}
	return notes
}
