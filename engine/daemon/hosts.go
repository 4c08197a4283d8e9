package daemon

import (
	"cmp"
	"context"
	"io"
	"slices"

	"jig/engine/work/worker"
	"jig/models"
)

// withHosts adds the other machines' workers and requests to this one's.
func (s *server) withHosts(own models.Snapshot) models.Snapshot {
	hosts, workers, requests := s.hosts.View()
	s.radar.Mark(workers)
	if own.Hosts = hosts; len(workers) > 0 {
		own.Workers = append(workers, own.Workers...)
		worker.Arrange(own.Workers)
	}
	for _, host := range hosts {
		if host.Workers > 0 && host.Problem != "" && host.Connected {
			own.Trouble = cmp.Or(own.Trouble, "on "+host.Name+": "+host.Problem)
		}
	}
	own.Requests = append(own.Requests, requests...)
	slices.SortStableFunc(own.Requests, func(a, b models.Request) int {
		return cmp.Or(a.Stale.Compare(b.Stale), a.Since.Compare(b.Since)) // those that cannot be answered come last
	})
	return own
}

// Host implements ipc.Handler.
func (s *server) Host(ctx context.Context, name string) (func(context.Context, io.ReadWriteCloser), error) {
	return s.hosts.Share(ctx, name)
}

// Preview implements ipc.Handler, for a request on any machine.
func (s *server) Preview(ctx context.Context, request string) (models.Preview, error) {
	if host, _ := models.SplitHost(request); host != "" {
		return s.hosts.Preview(ctx, request)
	}
	return s.Queue.Preview(ctx, request)
}

// Answer implements ipc.Handler, for a request on any machine.
func (s *server) Answer(ctx context.Context, answer models.Answer) error {
	if host, _ := models.SplitHost(answer.Request); host != "" {
		return s.hosts.Answer(ctx, answer)
	}
	return s.Queue.Answer(ctx, answer)
}
