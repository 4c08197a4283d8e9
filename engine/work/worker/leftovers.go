package worker

import (
	"context"
	"os"
	"syscall"
	"time"

	"jig/engine/sys/proc"
)

// endLeftovers ends what the agent left running, so that nothing goes on
// writing to a worktree that may now be removed.
func endLeftovers() {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		for _, pid := range leftovers() {
			_ = proc.Signal(pid, signal)
		}
		patience, cancel := context.WithTimeout(context.Background(), time.Second)
		await(patience, 20*time.Millisecond, func() bool { return len(leftovers()) == 0 })
		cancel()
	}
}

// leftovers lists this keeper's descendants. It spares a branch that holds
// another keeper: the agent may have spawned a worker, and its multiplexer.
func leftovers() (pids []int) {
	children := proc.Children()
	for _, child := range children[os.Getpid()] {
		branch, spared := []int{child}, false
		for i := 0; i < len(branch); i++ {
			branch = append(branch, children[branch[i]]...)
			spared = spared || isKeeper(proc.Arguments(branch[i]))
		}
		if !spared {
			pids = append(pids, branch...)
		}
	}
	return pids
}

func isKeeper(argv []string) bool { return len(argv) > 2 && argv[1] == KeeperCommand }
