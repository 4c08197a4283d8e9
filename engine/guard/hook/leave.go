package hook

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// untilAgentLeaves ends when the agent signals the hook, or has closed the
// pipe that the reply would go to, as it does by dying.
func untilAgentLeaves(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		// With no events asked for, poll reports only a hang-up or an error.
		reply := []unix.PollFd{{Fd: int32(os.Stdout.Fd())}}
		for ctx.Err() == nil {
			if n, _ := unix.Poll(reply, -1); n > 0 {
				if reply[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0 {
					stop()
				}
				return
			}
		}
	}()
	return ctx, stop
}
