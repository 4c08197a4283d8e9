// Package sshtest runs a real sshd on loopback, and sets a throw-away home up
// to log in to it. Neither end reads this machine's own ~/.ssh.
package sshtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// Host is the server's name in the home's ssh config.
const Host = "forge"

// Server is a running sshd. It sees the same files as the test.
type Server struct {
	// Bin must lead PATH, and be read-only in the sandbox. ssh finds its config
	// through the password file, so Bin holds an ssh that names the home's.
	Bin string
	// Key is the private key that logs in.
	Key  string
	Port int
}

// URL returns the address of a repository on the server.
func (*Server) URL(path string) string { return Host + ":" + path }

// Start writes home's .ssh and .local/bin, and serves until the test ends. It
// works as root and in a user namespace; the client's uid must be in /etc/passwd.
func Start(t testing.TB, home string) *Server {
	t.Helper()
	s := &Server{Bin: filepath.Join(home, ".local", "bin"), Key: filepath.Join(home, ".ssh", "id_ed25519")}
	var hostKey string
	s.Port, hostKey = Listen(t, testkit.Dir(t), Keygen(t, s.Key), "PATH="+os.Getenv("PATH"))
	s.setUpClient(t, hostKey)
	return s
}

// Listen serves the user git, whose home and variables are given, to the holder of a public key.
func Listen(t testing.TB, home, authorized string, env ...string) (port int, hostKey string) {
	t.Helper()
	sshd := "/usr/sbin/sshd"
	if _, err := os.Stat(sshd); err != nil {
		testkit.Skip(t, "sshd is not installed: install openssh-server")
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testkit.Must(t, err)
	dir := testkit.Dir(t)
	hostKey = Keygen(t, dir+"/host")
	testkit.Write(t, dir+"/authorized", authorized)
	testkit.Write(t, dir+"/passwd", "git:*:1000:1000::"+home+":/bin/sh\n")
	testkit.Write(t, dir+"/config", fmt.Sprintf(`HostKey %[1]s/host
AuthorizedKeysFile %[1]s/authorized
StrictModes no
UsePAM no
PasswordAuthentication no
KexAlgorithms curve25519-sha256
AcceptEnv GIT_PROTOCOL
SetEnv %[2]s
Subsystem sftp internal-sftp
`, dir, strings.Join(env, " ")))
	// As a user of its own it needs no privilege, and has a throw-away home.
	argv := []string{
		testkit.Need(t, "bwrap", "install bubblewrap"), "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000", "--gid", "1000",
		"--ro-bind", dir + "/passwd", "/etc/passwd", sshd, "-i", "-f", dir + "/config", "-E", dir + "/log",
	}
	var serving sync.WaitGroup
	serving.Go(func() { serve(listener, argv) })
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
		if log, _ := os.ReadFile(dir + "/log"); t.Failed() {
			t.Logf("sshd:\n%s", log)
		}
	})
	return listener.Addr().(*net.TCPAddr).Port, hostKey
}

// serve starts an sshd for each connection, as inetd does, so no port is raced for.
func serve(listener *net.TCPListener, argv []string) {
	dropAmbient()
	for {
		conn, err := listener.AcceptTCP()
		if err != nil {
			return
		}
		if socket, err := conn.File(); err == nil {
			if p, err := proc.OnStreams(proc.Cmd{Argv: argv, Env: []string{}}, proc.Streams{In: socket, Out: socket, Err: socket}); err == nil {
				go p.Wait()
			}
			_ = socket.Close()
		}
		_ = conn.Close()
	}
}

func (s *Server) setUpClient(t testing.TB, hostKey string) {
	dir := filepath.Dir(s.Key)
	testkit.Write(t, dir+"/known_hosts", fmt.Sprintf("[127.0.0.1]:%d %s", s.Port, hostKey))
	testkit.Write(t, dir+"/config", fmt.Sprintf(
		"Host %s\nHostName 127.0.0.1\nPort %d\nUser git\nHost *\nIdentityFile %s\nUserKnownHostsFile %s/known_hosts\nBatchMode yes\n",
		Host, s.Port, s.Key, dir))
	for _, name := range []string{"ssh", "scp", "sftp"} {
		path, program := filepath.Join(s.Bin, name), testkit.Need(t, name, "install openssh-client")
		testkit.Program(t, path, fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", proc.Quote(program), proc.Quote(dir+"/config")))
	}
}

// Keygen makes a key with no passphrase at path, and returns its public half.
func Keygen(t testing.TB, path string) string {
	t.Helper()
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	keygen := testkit.Need(t, "ssh-keygen", "install openssh-client")
	_, err := proc.Run(context.Background(), proc.Cmd{Argv: []string{keygen, "-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", path}})
	testkit.Must(t, err)
	return testkit.Read(t, path+".pub")
}
