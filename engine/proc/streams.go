package proc

import (
	"context"
	"os"
)

// OnStreams starts c with the given standard input, output and error. It stays
// in this process's group, and has no time limit.
func OnStreams(c Cmd, streams [3]*os.File) (*Process, error) {
	cmd, err := c.command(context.Background())
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams[0], streams[1], streams[2]
	return &Process{cmd}, cmd.Start()
}
