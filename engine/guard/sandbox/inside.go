package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"jig/engine/guard/sandbox/proxy"
	"jig/engine/sys/proc"
)

// InsideCommand is the hidden command of jig that calls Inside.
const InsideCommand = "_inside"

const (
	listenersFD  = 4
	proxyAddress = "JIG_PROXY"
	codeNotRun   = 126
)

// Inside runs the stages that belong within the sandbox or beside it, and returns an exit code.
//
//	listen PORT... -- PROGRAM...   hands loopback ports to the proxy, then becomes the program
//	connect HOST PORT              joins stdin and stdout to a host, as ssh's ProxyCommand
//	witness GITDIR SCRATCH         referees, from outside, what a command has left running
func Inside(args []string) int {
	err := errors.New("this command is for jig's own use")
	switch end := slices.Index(args, "--"); {
	case end > 0 && end < len(args)-1 && args[0] == "listen":
		err = listen(args[1:end], args[end+1:])
	case len(args) == 3 && args[0] == "connect":
		err = proxy.Tunnel(os.Getenv(proxyAddress), net.JoinHostPort(args[1], args[2]), os.Stdin, os.Stdout)
	case len(args) == 3 && args[0] == "witness":
		err = inherit(args[1], args[2])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "jig:", err)
		return codeNotRun
	}
	return 0
}

// listen needs no relay to stay behind: a socket belongs to the network in
// which it was made, whoever accepts on it.
func listen(ports, argv []string) error {
	var listeners []net.Listener
	for _, port := range ports {
		for _, host := range []string{"127.0.0.1", "::1"} {
			if listener, err := net.Listen("tcp", net.JoinHostPort(host, port)); err == nil {
				listeners = append(listeners, listener)
			}
		}
	}
	gateway, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	for _, listener := range slices.Insert(listeners, 0, gateway) {
		raw, err := listener.(*net.TCPListener).SyscallConn()
		if err == nil {
			_ = raw.Control(func(fd uintptr) { err = syscall.Sendmsg(listenersFD, []byte{0}, syscall.UnixRights(int(fd)), nil, 0) })
		}
		if err != nil {
			return fmt.Errorf("cannot reach the sandbox's proxy: %w", err)
		}
	}
	syscall.CloseOnExec(listenersFD)
	path, err := proc.Look(argv[0])
	if err != nil {
		return err
	}
	self, _ := os.Executable()
	return syscall.Exec(path, argv, throughProxy(os.Environ(), gateway.Addr().String(), self))
}

// throughProxy points the usual programs at the proxy.
func throughProxy(env []string, address, self string) []string {
	const local = "localhost,127.0.0.1,::1"
	web, socks := "http://"+address, "socks5h://"+address
	connect := "ProxyCommand=" + strings.ReplaceAll(proc.Quote(self), "%", "%%") + " " + InsideCommand + " connect %h %p"
	return WithEnv(env, []string{
		"http_proxy=" + web, "HTTP_PROXY=" + web, "https_proxy=" + web, "HTTPS_PROXY=" + web,
		"all_proxy=" + socks, "ALL_PROXY=" + socks, "no_proxy=" + local, "NO_PROXY=" + local,
		proxyAddress + "=" + address, "NODE_USE_ENV_PROXY=1",
		"GIT_SSH_COMMAND=" + cmp.Or(proc.Getenv(env, "GIT_SSH_COMMAND"), "ssh") + " -o " + proc.Quote(connect),
	})
}
