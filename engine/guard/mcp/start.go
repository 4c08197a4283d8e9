package mcp

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"jig/engine/sys/proc"
)

// server is what the proxy stands before: a program, or an endpoint.
type server struct {
	process
	In       io.Writer
	Out, Err io.ReadCloser
}

type process interface {
	Ended() <-chan struct{}
	Stop(ctx context.Context, patience time.Duration) (code int)
}

func (p Proxy) start() (server, error) {
	if p.Via != nil {
		return connect(p.Via, p.Argv[len(p.Argv)-1])
	}
	piped, err := proc.Pipe(proc.Cmd{Argv: p.Argv, Env: os.Environ()})
	if err != nil {
		return server{}, fmt.Errorf("%w; check the server's command after --", err)
	}
	return server{piped, piped.In, piped.Out, piped.Err}, nil
}
