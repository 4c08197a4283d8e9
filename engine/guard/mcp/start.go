package mcp

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"jig/engine/agent"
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

func start(argv []string) (server, error) {
	if len(argv) == 2 && argv[0] == agent.EndpointCommand {
		return dial(argv[1])
	}
	p, err := proc.Pipe(proc.Cmd{Argv: argv, Env: os.Environ()})
	if err != nil {
		return server{}, fmt.Errorf("%w; check the server's command after --", err)
	}
	return server{p, p.In, p.Out, p.Err}, nil
}
