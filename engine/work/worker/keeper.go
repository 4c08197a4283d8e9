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

	"github.com/charmbracelet/x/term"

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
	// Opens is InDialog if the agent will begin with a question that no hook reports.
	Opens models.Activity `json:",omitempty"`
	Wake  *wakeCall       `json:",omitempty"`
}

// wakeCall is the command that prints the launchRequest by which an agent comes back from sleep.
type wakeCall struct {
	Argv []string
	// Env is that of the jig which launched the agent. The worker's own, WorkerEnv, is only the
	// command's input: its PATH may lead into the worktree, where the agent can leave a program.
	Env, WorkerEnv []string
}

// terminalVariables describe the terminal, so the keeper's own values count.
var terminalVariables = []string{
	"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "LINES", "COLUMNS", "TMUX", "TMUX_PANE",
	"HERDR_ENV", "HERDR_SOCKET_PATH", "HERDR_BIN_PATH", "HERDR_WORKSPACE_ID", "HERDR_TAB_ID", "HERDR_PANE_ID",
}

// RunKeeper is the first process in a worker's terminal, and the parent of all
// else there. It holds a lock while the agent lives or sleeps, so that jig can tell a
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
	k := &keeper{folder: folder, hungUp: hungUp, stopping: stopping, stop: stop, orders: make(chan order)}
	k.terminal, _ = term.GetState(os.Stdin.Fd())
	// Without the socket, closing the terminal still stops the agent.
	if listener, err := folder.listen(stopSocket); err == nil {
		defer listener.Close()
		go socket.Serve(context.Background(), listener, k.serve)
	}
	if err := k.start(startPath); err != nil {
		return 0, err
	}
	exit := k.keep()
	return exit.Code, folder.Append(exit)
}

// keeper is the state of RunKeeper.
type keeper struct {
	folder Folder
	// stopping ends when the keeper is asked to stop, and with hungUp, when its terminal closes.
	hungUp, stopping context.Context
	stop             func()
	orders           chan order
	launch           launchRequest
	// terminal is the state in which an agent expects to find it.
	terminal *term.State
	// agent is the process whose exit code comes on ended, or 0 while it is asleep.
	agent int
	ended chan int
}

// keep returns the event that ends the run.
func (k *keeper) keep() models.Event {
	exit := models.Event{Type: models.EventExited}
	// This is logged at once: an agent may report its turn as ended on its way out.
	noteHangUp := func() {
		if k.hungUp.Err() != nil {
			_ = k.folder.Append(models.Event{Type: models.EventHungUp})
			exit.Text = stoppedNote // whatever its code, the agent has not failed
		}
	}
	for k.agent != 0 || k.sleep() {
		select {
		case o := <-k.orders:
			var err error
			if o.sleep != nil {
				err = k.fallAsleep(*o.sleep)
			}
			o.answer <- err
		case exit.Code = <-k.ended:
			endLeftovers()
			noteHangUp() // an agent can notice a closed terminal before its keeper does
			return exit
		case <-k.stopping.Done():
			noteHangUp()
			if proc.SignalGroup(os.Getpid(), syscall.SIGHUP) != nil { // it is an init, or leads no group
				_ = proc.Signal(k.agent, syscall.SIGHUP)
			}
			exit.Code, exit.Text = k.awaitEnd(), stoppedNote
			return exit
		}
	}
	noteHangUp()
	exit.Text = stoppedNote
	return exit
}

// awaitEnd returns the exit code of an agent that has been told to go, once nothing of it is left.
func (k *keeper) awaitEnd() int {
	agent := k.agent
	force := time.AfterFunc(stopGrace, func() { _ = proc.Signal(agent, syscall.SIGKILL) })
	code := <-k.ended
	force.Stop()
	endLeftovers()
	return code
}

// start gets the launchRequest from the spawning jig, and tells it how starting went.
func (k *keeper) start(startPath string) (err error) {
	conn, err := socket.Dial(context.Background(), startPath)
	if err != nil {
		return fmt.Errorf("nobody is starting this worker; use `jig resume`: %w", err)
	}
	defer conn.Close()
	defer func() { _ = conn.Send(problemOf(err)) }()
	if err := conn.Receive(&k.launch); err != nil {
		return err
	}
	return k.startAgent(k.launch, models.Event{Type: models.EventLaunched, Pid: os.Getpid()})
}

// startAgent logs the event first, so that it comes before any of the agent's.
func (k *keeper) startAgent(req launchRequest, starting models.Event) error {
	env := proc.Without(req.Env, terminalVariables...)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(terminalVariables, name) {
			env = append(env, entry)
		}
	}
	if err := k.folder.Append(starting); err != nil {
		return err
	}
	agent, err := proc.StartAsReaper(proc.Cmd{Argv: req.Argv, Dir: req.Dir, Env: env})
	if err != nil {
		return err
	}
	ended := make(chan int, 1)
	go func() { ended <- proc.ReapUntil(agent.Pid()) }()
	k.agent, k.ended = agent.Pid(), ended
	return nil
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
