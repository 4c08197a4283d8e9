package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/guard/sandbox/lend/sshtest"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// Host is another machine, with a home and an sshd of its own. Its Machine runs commands there, with no link.
type Host struct {
	*Machine
	*Wire
	Name string
}

// NewHost returns a machine that `ssh NAME` reaches from this one. It is not yet in jig's config.
// Its login script gives it its environment, so call Login after changing that.
func (m *Machine) NewHost(name string) *Host {
	m.T.Helper()
	dir := filepath.Join(m.Home, ".ssh")
	key := filepath.Join(dir, "id_hosts")
	if !fspath.Exists(key) {
		sshtest.Keygen(m.T, key)
		// ssh finds its config through the password file.
		ssh := testkit.Need(m.T, "ssh", "install openssh-client")
		testkit.Program(m.T, m.Bin("ssh"), fmt.Sprintf("#!/bin/sh\nexec %s -F %s/config \"$@\"\n", ssh, dir))
	}
	h := &Host{Machine: New(m.T), Name: name}
	// Its workers and its daemon outlive any link.
	m.T.Cleanup(func() { h.Run("", "daemon", "stop") })
	port, hostKey := sshtest.Listen(m.T, h.Home, testkit.Read(m.T, key+".pub"), "PATH=/usr/bin:/bin")
	h.Wire = newWire(m.T, port)
	appendTo(m.T, filepath.Join(dir, "known_hosts"), name+" "+hostKey)
	appendTo(m.T, filepath.Join(dir, "config"), fmt.Sprintf(
		"Host %s\nHostName 127.0.0.1\nPort %d\nUser git\nHostKeyAlias %[1]s\nIdentitiesOnly yes\nIdentityFile %[3]s\nUserKnownHostsFile %[4]s/known_hosts\n",
		name, h.Port, key, dir))
	h.Login("")
	return h
}

// AddHost is NewHost, and adds it to jig. Configure would take it out again.
func (m *Machine) AddHost(name string) *Host {
	m.T.Helper()
	h := m.NewHost(name)
	m.Jig("hosts", "add", name, name)
	return h
}

// Login writes the host's login script: its environment, and then more.
func (h *Host) Login(more string) {
	var script strings.Builder
	for _, entry := range h.Env {
		name, value, _ := strings.Cut(entry, "=")
		fmt.Fprintf(&script, "export %s=%s\n", name, proc.Quote(value))
	}
	testkit.Write(h.T, filepath.Join(h.Home, ".profile"), script.String()+more)
}

// Worker returns the host as a worker's hooks see it there.
func (h *Host) Worker(name string) *Machine {
	h.T.Helper()
	for _, row := range h.Workers() {
		if row.Name == name {
			return h.As(row)
		}
	}
	h.T.Fatalf("%s has no worker %s", h.Name, name)
	return nil
}

func appendTo(t testing.TB, file, text string) {
	old, _ := os.ReadFile(file)
	testkit.Write(t, file, string(old)+text)
}
