package check

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
)

// A check runs below a keeper, as an agent does, so that its processes count as a
// worker's and never as a person's. keeperName stands in place of a worker's id.
const keeperName = ".check"

// Any program that can start a check, a test too, can thus be its keeper.
func init() {
	if len(os.Args) > 3 && os.Args[1] == worker.KeeperCommand && filepath.Base(os.Args[2]) == keeperName {
		os.Exit(runKeeper(os.Args[3:]))
	}
}

// keep gives p a keeper, which ends it when ctx ends or this process dies.
func (p *Program) keep(ctx context.Context, dirs store.Dirs) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := store.MakeDir(dirs.Events()); err != nil {
		return err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = ours.Close() })
	p.Keeper, p.Lifeline = []string{self, worker.KeeperCommand, filepath.Join(dirs.Events(), keeperName)}, theirs
	return nil
}

// runKeeper runs a program until it or this process's input ends, and then ends all that it started.
func runKeeper(argv []string) (code int) {
	const codeNotRun = 127
	// A script may signal its whole group as it ends. Ignoring these would be inherited, so they are caught.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	lifeline := os.Stdin
	var err error
	var program *proc.Process
	if os.Stdin, err = os.Open(os.DevNull); err == nil {
		program, err = proc.StartAsReaper(proc.Cmd{Argv: argv, Env: os.Environ()})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "jig:", err)
		return codeNotRun
	}
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		killDescendants()
	}()
	code = proc.ReapUntil(program.Pid())
	killDescendants()
	_ = proc.SignalGroup(os.Getpid(), syscall.SIGTERM) // on macOS an orphan is no descendant, but stays in the group
	return code
}

// killDescendants goes on until none is left, since one may fork as it is killed.
func killDescendants() {
	for end := time.Now().Add(5 * time.Second); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		children := proc.Children()
		left := children[os.Getpid()]
		if len(left) == 0 {
			return
		}
		for i := 0; i < len(left); i++ {
			_ = proc.Signal(left[i], syscall.SIGKILL)
			left = append(left, children[left[i]]...)
		}
	}
}
