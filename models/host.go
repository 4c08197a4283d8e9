package models

import (
	"strings"
	"time"
)

// hostMark parts a host's name from an id or path there. No name or id has one.
const hostMark = ":"

// OnHost returns what an id or a path of a host's is called here. With no host it is unchanged.
func OnHost(host, id string) string {
	if host == "" || id == "" {
		return id
	}
	return host + hostMark + id
}

// SplitHost undoes OnHost. The host is empty for this machine.
func SplitHost(id string) (host, own string) {
	host, own, found := strings.Cut(id, hostMark)
	if !found || strings.Contains(host, "/") {
		return "", id
	}
	return host, own
}

// AnyHost is the Spawn.Host that means the one with the most free memory.
const AnyHost = "auto"

// Host is another machine that runs workers, as it stands now.
type Host struct {
	Name string `json:"name"`
	// Via is its ssh destination, or its command.
	Via string `json:"via"`
	// Connected is set while the link is up. Otherwise Problem says why not, with the
	// fix, and Seen when the host last answered, if ever.
	Connected bool      `json:"connected"`
	Problem   string    `json:"problem"`
	Seen      time.Time `json:"seen,omitzero"`
	Workers   int       `json:"workers"`
}
