// Package hosting is jig on a host, for as long as one link to it lasts. It is one more
// client of that host's daemon, which goes on alone. Whoever can log in is the person.
package hosting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"jig/engine/extend"
	"jig/engine/memory"
	"jig/engine/sys/ipc"
	"jig/engine/sys/link"
	"jig/engine/sys/ram"
	"jig/engine/sys/self"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/mirror"
	"jig/engine/work/person"
	"jig/models"
)

// Command is the hidden jig command that calls Serve.
const Command = "_serve"

// Greeting starts the line with which Serve begins, which ends with its version. What
// comes before that line is a login script's, and all that follows is the link.
const Greeting = "jig-serves "

// Server serves the person who has logged in to this host.
type Server struct {
	Dirs     store.Dirs
	Client   ipc.Client
	Settings *work.Settings
	Workers  *work.Workers
	Reviews  *work.Reviews
	Tickets  *memory.Tickets
	Watches  *extend.Watches
	Mirrors  mirror.Store
	// Parts are the engine's parts that are called as they are.
	Parts link.Parts
}

// Serve answers calls on the standard streams until they close.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.WriteCloser) error {
	if err := person.Only(s.Dirs); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "\n%s%s\n", Greeting, self.Version()); err != nil {
		return err
	}
	parts := maps.Clone(s.Parts)
	parts["Host"], parts["Mirrors"], parts["Workers"], parts["Reviews"] = host{s}, s.Mirrors, workers{s.Workers, s}, &reviews{Reviews: s.Reviews}
	parts["Home"] = newHome(s)
	parts.Serve(ctx, struct {
		io.Reader
		io.WriteCloser
	}{in, out})
	return nil
}

// host is the part for what only a host does.
type host struct{ *Server }

// Now returns this machine's time, for a deadline.
func (host) Now() time.Time { return time.Now() }

// FreeMemory is in bytes.
func (host) FreeMemory() int64 { return new(ram.Gauge).Free() }

// Preview says what a waiting request would do.
func (h host) Preview(ctx context.Context, request string) (models.Preview, error) {
	return h.Client.Preview(ctx, request)
}

// Answer settles a request, unless the answer was held up on its way. By then the person has been told that it failed.
func (h host) Answer(ctx context.Context, answer models.Answer, deadline time.Time) error {
	if time.Now().After(deadline) {
		return errors.New("the answer took too long to arrive, and the request still waits")
	}
	return h.Client.Answer(ctx, answer)
}

// Accept stores the person's policy for a mirror.
func (h host) Accept(ctx context.Context, key string, policy []byte) error {
	at, err := h.Mirrors.Open(ctx, key)
	if err != nil {
		return err
	}
	return h.Settings.Accept(at.Repo.Checkout, policy)
}

// Withhold has every call in a mirror refused, until the next Accept.
func (h host) Withhold(key, why string) error {
	if checkout := h.Mirrors.Checkout(key); checkout != "" {
		return h.Settings.Withhold(checkout, why)
	}
	return nil
}
