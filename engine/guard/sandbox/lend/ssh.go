package lend

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"jig/engine/sys/proc"
)

// The options of ssh that neither start a program, nor read or write a file,
// nor leave a way in for a neighbour.
const (
	plainFlags  = "46CaGnqsTtVvx"
	plainValues = "bcelmpBJ"
	// seenFlags and seenValues forward ports or the agent.
	seenFlags  = "AN"
	seenValues = "DLRW"

	plainSettings words = `addressfamily batchmode checkhostip ciphers clearallforwardings compression connectionattempts
		connecttimeout hostkeyalgorithms hostname identitiesonly kbdinteractiveauthentication kexalgorithms loglevel macs
		numberofpasswordprompts passwordauthentication port preferredauthentications pubkeyacceptedalgorithms
		pubkeyacceptedkeytypes pubkeyauthentication requesttty serveralivecountmax serveraliveinterval stricthostkeychecking
		tcpkeepalive user identityfile exitonforwardfailure`
	// offSettings are fine while they switch their feature off.
	offSettings words = "permitlocalcommand remotecommand forwardagent forwardx11 controlmaster controlpath controlpersist userknownhostsfile"
)

// sshOperands checks the options in ssh's arguments, and returns the host and
// the remote command. ssh also reads options right after the host.
func (l *lease) sshOperands(args []string) (operands []string, err error) {
	for len(args) > 0 && args[0] != "--" {
		arg := args[0]
		if !strings.HasPrefix(arg, "-") {
			if len(operands) == 1 {
				args = append([]string{"--"}, args...)
				break
			}
			operands, args = append(operands, arg), args[1:]
			continue
		}
		args = args[1:]
		flags := plainFlags
		if l.loan.Seen {
			flags += seenFlags
		}
		if arg = strings.TrimLeft(arg[1:], flags); arg == "" {
			continue
		}
		value := arg[1:]
		if value == "" && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		if !l.allowsSSH(arg[:1], value) {
			return nil, fmt.Errorf("ssh's option %.60q is not one that jig lends with; put it in ~/.ssh/config, or run the command outside the sandbox", "-"+arg[:1]+" "+value)
		}
	}
	if operands = append(operands, args[min(1, len(args)):]...); len(operands) > 0 && !isName(operands[0]) {
		return nil, errBadHost
	}
	return operands, nil
}

var errBadHost = errors.New("the host's name has characters that a shell would read; check the address")

// isName reports whether ssh can put text into a ProxyCommand, which it does not quote.
func isName(text string) bool {
	return !strings.HasPrefix(text, "-") && !strings.ContainsAny(text, " \t\n'\"`$\\;&|<>(){}*?")
}

func (l *lease) allowsSSH(letter, value string) bool {
	switch letter {
	case "i":
		return true
	case "F":
		return l.isUsers(value) || value == "none"
	case "o":
		setting := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == '=' || r == ' ' || r == '\t' })
		return len(setting) == 2 && (plainSettings.has(setting[0]) && isName(setting[1]) ||
			offSettings.has(setting[0]) && words("no none /dev/null").has(setting[1]) || value == "SendEnv=GIT_PROTOCOL")
	}
	// A path would forward one of the revealed sockets.
	return strings.Contains(plainValues, letter) && isName(value) || l.loan.Seen && strings.Contains(seenValues, letter) && !strings.ContainsAny(value, "/$")
}

// ssh runs a call of ssh with the user's keys.
func (l *lease) ssh(ctx context.Context, c call) (int, error) {
	if _, err := l.sshOperands(c.argv[1:]); err != nil {
		return 0, err
	}
	program, err := l.find("ssh")
	if err != nil {
		return 0, err
	}
	return l.connect(ctx, "exec "+proc.Quote(program), c)
}

// connect runs an ssh command on a call's checked arguments. It goes through
// GIT_SSH_COMMAND, to which a sandbox that filters the network adds its proxy.
func (l *lease) connect(ctx context.Context, command string, c call, env ...string) (int, error) {
	// The first of an option wins, and a shared connection would serve anyone.
	start := []string{"/bin/sh", "-c", `eval "$GIT_SSH_COMMAND" '"$@"'`, "ssh", "-oControlMaster=no", "-oControlPersist=no"}
	c.argv = append(start, c.argv[1:]...)
	return l.child().run(ctx, *accessOf("ssh"), c, append(env, "GIT_SSH_COMMAND="+command)...)
}

// copy runs scp, sftp or rsync without credentials, and lends to the ssh that
// it starts.
func (l *lease) copy(ctx context.Context, c call) (int, error) {
	program := c.argv[0]
	if err := checkCopy(program, c.argv[1:]); err != nil {
		return 0, err
	}
	var left atomic.Int32
	left.Store(1)
	if program == "scp" {
		left.Store(int32(len(c.argv))) // it connects for each remote file
	}
	end, err := l.begin([]string{"ssh"}, func(ctx context.Context, c call) (int, error) {
		if left.Add(-1) < 0 {
			return 0, errors.New("it has already had its connection")
		}
		return l.ssh(ctx, c)
	})
	if err != nil {
		return 0, err
	}
	defer end()
	if program != "rsync" {
		c.argv = slices.Concat([]string{program, "-S", filepath.Join(l.folder, "ssh")}, c.argv[1:])
	}
	// sftp runs a line that starts with "!" through SHELL.
	return l.run(ctx, access{}, c, "RSYNC_RSH=ssh", "SHELL=/dev/null")
}

// checkCopy refuses the options that put another program in ssh's place.
func checkCopy(program string, args []string) error {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		short := len(arg) > 1 && arg[0] == '-' && arg[1] != '-'
		if program != "rsync" {
			// Letters after one that takes a value are that value.
			if at := strings.IndexAny(arg, "SDFio"); short && at > 0 && (arg[at] == 'S' || arg[at] == 'D') {
				return fmt.Errorf("%s's -S and -D start a program; leave them out, or run it outside the sandbox", program)
			}
			continue
		}
		if at := strings.IndexByte(arg, 'e'); short && at > 0 {
			value, joined = strings.TrimPrefix(arg[at+1:], "="), at+1 < len(arg)
		} else if name != "--rsh" {
			continue
		}
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if value != "ssh" && !strings.HasPrefix(value, "ssh ") {
			return errors.New("rsync's -e names a program other than plain ssh; leave it out, or run it outside the sandbox")
		}
	}
	return nil
}
