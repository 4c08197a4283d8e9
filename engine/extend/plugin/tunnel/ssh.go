package tunnel

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
	"unicode"

	"jig/engine/sys/proc"
)

const (
	readyWord    = "jig-tunnel-ready"
	startTimeout = 30 * time.Second
	maxComplaint = 8 << 10
	// tether runs its arguments, and ends their process group when its input
	// closes. ssh -N ignores its own, and would outlive a jig that was killed.
	tether = `exec 3<&0; (read -r _ <&3; kill -s TERM -- -$$) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-`
)

var errPortTaken = errors.New("the tunnel's local port is taken; try again, and check your ssh config for a LocalForward that is in use")

// link is a running ssh.
type link struct {
	address string
	ssh     *proc.Piped
}

func (l *link) stop() { l.ssh.Stop(context.Background(), 0) }

// connect tries again if the port that it chose is gone by the time ssh wants it.
func connect(ctx context.Context, s Spec, distrust []string) (l *link, err error) {
	ssh, err := proc.Look("ssh", distrust...)
	if errors.Is(err, proc.ErrNotFound) {
		return nil, errors.New("a tunnel needs ssh; install the OpenSSH client")
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for range 3 {
		if l, err = start(ctx, ssh, s); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return l, err
}

func start(ctx context.Context, program string, s Spec) (*link, error) {
	free, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("find a port for the tunnel: %w", err)
	}
	l := &link{address: free.Addr().String()}
	_ = free.Close()
	l.ssh, err = proc.Pipe(proc.Cmd{
		Argv: append([]string{"/bin/sh", "-c", tether, "tunnel", program}, s.arguments(l.address)...), Dir: "/",
		// The ssh of a jump does not inherit BatchMode, and must not prompt on the terminal either.
		Env: append(proc.BaseEnv("SSH_AUTH_SOCK", "KRB5CCNAME"), "SHELL=/bin/sh", "SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=false"),
	})
	if err != nil {
		return nil, err
	}
	ready, complaint := make(chan struct{}), make(chan string, 1)
	go func() {
		defer drain(l.ssh.Out)
		for lines := bufio.NewScanner(l.ssh.Out); lines.Scan(); {
			if lines.Text() == readyWord {
				close(ready)
				return
			}
		}
	}()
	go func() {
		defer drain(l.ssh.Err)
		text, _ := io.ReadAll(io.LimitReader(l.ssh.Err, maxComplaint))
		complaint <- string(text)
	}()
	select {
	case <-ready:
		return l, nil
	case <-l.ssh.Ended():
		select {
		case text := <-complaint:
			return nil, explain(s, text)
		case <-time.After(time.Second): // a ProxyCommand in a group of its own holds the pipe
			return nil, explain(s, "")
		}
	case <-ctx.Done():
		l.stop()
		return nil, fmt.Errorf("the tunnel through %s was not ready within %s; check the network, and that `ssh %[1]s` logs in", s.Via, startTimeout)
	}
}

func drain(pipe io.ReadCloser) {
	_, _ = io.Copy(io.Discard, pipe)
	_ = pipe.Close()
}

// explain goes by ssh's words, since every failure has the same exit code.
func explain(s Spec, complaint string) error {
	has := func(phrase string) bool { return strings.Contains(complaint, phrase) }
	var why string
	switch {
	case has("Address already in use"):
		return errPortTaken
	case has("IDENTIFICATION HAS CHANGED"):
		why = "its host key has changed; find out why before you change known_hosts"
	case has("Host key verification failed"):
		why = "its host key is not known; run `ssh " + s.Via + "` once in a terminal and check the key"
	case has("Permission denied"):
		why = "it refused the login; load your key with `ssh-add`, since a tunnel cannot prompt"
	case has("Could not resolve hostname"):
		why = "its name is not known; check the VPN and your ssh config"
	case has("connect to host"):
		why = "it cannot be reached; check the network and the VPN"
	default:
		lines := strings.Split(strings.TrimSpace(complaint), "\n")
		last := strings.Join(strings.FieldsFunc(lines[len(lines)-1], func(r rune) bool { return !unicode.IsPrint(r) }), " ")
		why = fmt.Sprintf("ssh ended, saying %.200q; run `ssh %s` in a terminal to see why", last, s.Via)
	}
	return fmt.Errorf("no tunnel through %s: %s", s.Via, why)
}
