package worker

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"jig/config"
	"jig/engine/sys/store"
	"jig/models"
)

// EnvPort holds the first of a worker's ports.
const EnvPort = "JIG_PORT"

// Ports are given out in blocks, below those that systems lend to outgoing connections.
const (
	firstPort  = 20000
	portsEach  = 10
	portBlocks = 1200
)

// logSpawn gives a worker its ports, and writes its first event. That event is
// the only record of them, so no other spawn may choose in between.
func (m *Manager) logSpawn(ctx context.Context, l *Log, origin models.Origin) error {
	unlock, err := store.Lock(ctx, filepath.Join(m.Dirs.State, "ports.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	origin.Port = m.freePorts(l.Folder.ID())
	first := models.Event{V: models.EventVersion, Time: time.Now().UTC(), Type: models.EventSpawned, Origin: &origin}
	if l.Stage == queued {
		// Hooks read the origin from the first line alone, so the final one begins a new log.
		return cmp.Or(store.WriteFile(l.Folder.path(logName), append(store.Marshal(first), '\n')), l.Refresh())
	}
	return cmp.Or(l.Folder.Append(first), l.Refresh())
}

// freePorts returns the first of a block that no worker has and no program uses, or 0.
// The search starts where the id says, so a name tends to get the same ports again.
func (m *Manager) freePorts(id string) int {
	taken := map[int]bool{}
	for _, w := range Origins(m.Dirs) {
		taken[w.Port] = true
	}
	start := int(crc32.ChecksumIEEE([]byte(id)) % portBlocks)
	for i := range portBlocks {
		if port := firstPort + (start+i)%portBlocks*portsEach; !taken[port] && unused(port) {
			return port
		}
	}
	return 0
}

func unused(first int) bool {
	for port := first; port < first+portsEach; port++ {
		for _, host := range []string{"127.0.0.1", "::1"} {
			listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
			if err == nil {
				_ = listener.Close()
			} else if errors.Is(err, syscall.EADDRINUSE) { // any other failure is of a machine without that address
				return false
			}
		}
	}
	return true
}

// variables returns the worker's EnvPort, and those of worktree.env that are trusted.
func (m *Manager) variables(l *Log) map[string]string {
	o, set := l.Origin, map[string]string{}
	own := m.hookEnv(l)
	if own["PWD"], own[EnvPort] = o.Worktree, ""; o.Port != 0 {
		own[EnvPort] = strconv.Itoa(o.Port)
	}
	set[EnvPort] = own[EnvPort]
	cfg := m.Config(o.Repo.Checkout)
	if len(cfg.Worktree.Env) == 0 {
		return set
	}
	untrusted := m.Untrusted(context.Background(), o.Repo, cfg)
	for name, value := range cfg.Worktree.Env {
		if !slices.ContainsFunc(untrusted, func(p models.Program) bool { return p.Key == config.EnvKey+name }) {
			set[name] = os.Expand(value, func(name string) string { return lookUpVariable(name, own, o.Port) })
		}
	}
	return set
}

// lookUpVariable also reads ${JIG_PORT+N} as a sum, and $$ as a dollar sign.
func lookUpVariable(name string, own map[string]string, port int) string {
	if value, ok := own[name]; ok {
		return value
	}
	if offset, ok := strings.CutPrefix(name, EnvPort+"+"); ok && port != 0 {
		if n, err := strconv.Atoi(offset); err == nil {
			return strconv.Itoa(port + n)
		}
	}
	if name == "$" {
		return name
	}
	return os.Getenv(name)
}
