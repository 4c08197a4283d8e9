package hook

import (
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"syscall"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/store"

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

// whenCancelled calls withdraw once the transcript says that the call was interrupted.
func whenCancelled(ctx context.Context, a agent.Abandoning, transcript string, withdraw func()) {
	var offset int64
	if info, err := os.Stat(transcript); err == nil {
		offset = info.Size()
	}
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			offset, _ = store.Scan(transcript, offset, func(line json.RawMessage) {
				if a.Cancels(line) {
					withdraw()
				}
			})
		}
	}
}
