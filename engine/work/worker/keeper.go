package worker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/socket"
	"jig/engine/sys/store"
	"jig/models"
)

// KeeperCommand is the hidden jig command that calls RunKeeper.
const KeeperCommand = "_keep"

const (
	handoverTimeout = 20 * time.Second
	// stopGrace is how long an agent has to save its session and go.
	stopGrace = 5 * time.Second
)

// launchRequest is what a keeper runs. It travels over a socket: it holds the user's
// environment, which belongs neither on disk nor in a multiplexer's arguments.
type launchRequest struct {
	Argv []string
	Dir  string
	Env  []string
}

// terminalVariables describe the terminal, so the keeper's own values count.
var terminalVariables = []string{
	"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "LINES", "COLUMNS", "TMUX", "TMUX_PANE",
	"HERDR_ENV", "HERDR_SOCKET_PATH", "HERDR_BIN_PATH", "HERDR_WORKSPACE_ID", "HERDR_TAB_ID", "HERDR_PANE_ID",
}

// RunKeeper is the first process in a worker's terminal, and the parent of all
// else there. It holds a lock while the agent lives, so that jig can tell a
// live worker from a dead one without asking any multiplexer. It stops the agent
// when asked on its socket, or when the terminal closes. It returns the agent's
// exit code.
func RunKeeper(folder Folder, startPath string) (int, error) {
	// Keys such as ctrl+c reach the agent by themselves. Ignoring their signals
	// here would be inherited, so they are caught and dropped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT)
	// These stay caught to the end, since the keeper hangs up its own group.
	hungUp, _ := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGTERM)
	stopping, stop := context.WithCancel(hungUp)
	defer stop()

	// tmux drops what the kernel has yet to deliver when a pane's process ends,
	// and that is where a program says why it failed.
	defer time.Sleep(100 * time.Millisecond)

	ctx, cancel := context.WithTimeout(context.Background(), handoverTimeout)
	defer cancel()
	unlock, err := store.Lock(ctx, folder.aliveLock())
	if err != nil {
		return 0, fmt.Errorf("the worker is running already, or was removed: %w", err)
	}
	defer unlock()
	// Without the socket, closing the terminal still stops the agent.
	if listener, err := folder.listen(stopSocket); err == nil {
		defer listener.Close()
		go serveStop(listener, stop)
	}
	agent, err := start(folder, startPath)
	if err != nil {
		return 0, err
	}

	ended := make(chan int, 1)
	go func() { ended <- proc.ReapUntil(agent.Pid()) }()
	exit := models.Event{Type: models.EventExited}
	// This is logged at once: an agent may report its turn as ended on its way out.
	noteHangUp := func() {
		if hungUp.Err() != nil {
			_ = folder.Append(models.Event{Type: models.EventHungUp})
			exit.Text = stoppedNote // whatever its code, the agent has not failed
		}
	}
	select {
	case exit.Code = <-ended:
		endLeftovers()
		noteHangUp() // an agent can notice a closed terminal before its keeper does
	case <-stopping.Done():
		noteHangUp()
		exit.Text = stoppedNote
		if proc.SignalGroup(os.Getpid(), syscall.SIGHUP) != nil { // it is an init, or leads no group
			_ = proc.Signal(agent.Pid(), syscall.SIGHUP)
		}
		force := time.AfterFunc(stopGrace, func() { _ = proc.Signal(agent.Pid(), syscall.SIGKILL) })
		exit.Code = <-ended
		force.Stop()
		endLeftovers()
	}
	return exit.Code, folder.Append(exit)
}

// start gets the launchRequest from the spawning jig, and tells it how starting went.
func start(folder Folder, startPath string) (agent *proc.Process, err error) {
	conn, err := socket.Dial(context.Background(), startPath)
	if err != nil {
		return nil, fmt.Errorf("nobody is starting this worker; use `jig resume`: %w", err)
	}
	defer conn.Close()
	defer func() {
		problem := ""
		if err != nil {
			problem = err.Error()
		}
		_ = conn.Send(problem)
	}()
	var req launchRequest
	if err := conn.Receive(&req); err != nil {
		return nil, err
	}
	env := proc.Without(req.Env, terminalVariables...)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(terminalVariables, name) {
			env = append(env, entry)
		}
	}
	if err := folder.Append(models.Event{Type: models.EventLaunched, Pid: os.Getpid()}); err != nil {
		return nil, err
	}
	return proc.StartAsReaper(proc.Cmd{Argv: req.Argv, Dir: req.Dir, Env: env})
}

// handOver sends the request to the keeper that connects, and waits until it has
// started the agent.
func handOver(ctx context.Context, listener *net.UnixListener, req launchRequest) error {
	deadline := time.Now().Add(handoverTimeout)
	_ = listener.SetDeadline(deadline)
	defer context.AfterFunc(ctx, func() { _ = listener.SetDeadline(time.Now()) })()
	conn, err := socket.Accept(listener)
	if err != nil {
		return fmt.Errorf("the terminal did not start its program: %w", err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(deadline)
	var problem string
	if err := errors.Join(conn.Send(req), conn.Receive(&problem)); err != nil {
		return fmt.Errorf("the terminal closed before the agent started: %w", err)
	}
	if problem != "" {
		return errors.New(problem)
	}
	return nil
}

// Owns reports whether a process runs below the keeper of any worker in this
// state folder. On Linux a process cannot leave by forking twice, since the
// keeper adopts orphans.
func Owns(dirs store.Dirs, pid int) bool {
	events, err := os.Stat(dirs.Events())
	if err != nil {
		return false
	}
	for argv := range proc.Lineage(pid) {
		if isKeeper(argv) {
			if dir, err := os.Stat(filepath.Dir(argv[2])); err == nil && os.SameFile(dir, events) {
				return true
			}
		}
	}
	return false
}
