// Package tunnel reaches private networks through the user's own ssh. A tunnel
// listens on loopback only, is ready before anyone gets it, is shared while in
// use, and ends when it is idle or jig ends.
package tunnel

import (
	"errors"
	"net"
	"strconv"
	"strings"
)

// The kinds of tunnel.
const (
	Forward = "forward"
	SOCKS   = "socks"
)

// Spec declares a tunnel. Keys, users and known hosts come from the user's ssh config.
type Spec struct {
	Kind string
	// Via is [user@]host, or a name from the ssh config. Port is 0 for its usual one.
	Via  string
	Port int
	// Jump is a list of [user@]host[:port], joined by commas.
	Jump string
	// To is the host:port that a forward leads to, as Via sees it.
	To string
}

// Check refuses what ssh could take for an option, or pass to a shell through a ProxyCommand.
func (s Spec) Check() error {
	switch {
	case s.Kind != Forward && s.Kind != SOCKS:
		return errors.New("the kind of tunnel is not known; use forward or socks")
	case !plain(s.Via, "@:"):
		return errors.New("the tunnel's via is not an ssh destination; write host or user@host")
	case s.Port < 0 || s.Port > 65535:
		return errors.New("the tunnel's port is out of range; write one from 1 to 65535")
	case s.Kind == SOCKS && s.To != "":
		return errors.New("a socks tunnel has no fixed target; remove to, or use forward")
	}
	for hop := range strings.SplitSeq(s.Jump, ",") {
		if s.Jump != "" && !plain(hop, "@:") {
			return errors.New("the tunnel's jump is not a list of ssh destinations; write host, user@host or host:port")
		}
	}
	if _, _, ok := splitAddress(s.To); s.Kind == Forward && !ok {
		return errors.New("the tunnel's target is not a host and a port; write it as in db.internal:5432")
	}
	return nil
}

func plain(name, marks string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return name != "" && len(name) <= 255 && name[0] != '-' && !strings.Contains(name, "@-") && strings.Trim(name, letters+marks) == ""
}

func splitAddress(address string) (host string, port uint16, ok bool) {
	host, digits, _ := net.SplitHostPort(address)
	number, err := strconv.ParseUint(digits, 10, 16)
	return host, uint16(number), err == nil && number > 0 && plain(host, ":")
}

// arguments override whatever in the user's config would prompt, listen beyond
// loopback, or leave the forward with a master that outlives jig.
func (s Spec) arguments(local string) []string {
	args := []string{"-N", "-T", "-a", "-x"}
	for _, option := range []string{
		"BatchMode=yes", "ExitOnForwardFailure=yes", "GatewayPorts=no", "ClearAllForwardings=no", "ControlMaster=no", "ControlPath=none",
		"ConnectTimeout=15", "ServerAliveInterval=15", "ServerAliveCountMax=3", "LogLevel=ERROR",
		// ssh runs this once it has logged in and listens, so no probe need reach the target.
		"PermitLocalCommand=yes", "LocalCommand=echo " + readyWord,
	} {
		args = append(args, "-o", option)
	}
	if s.Port != 0 {
		args = append(args, "-p", strconv.Itoa(s.Port))
	}
	if s.Jump != "" {
		args = append(args, "-J", s.Jump)
	}
	if s.Kind == SOCKS {
		return append(args, "-D", local, "--", s.Via)
	}
	return append(args, "-L", local+":"+s.To, "--", s.Via)
}
