package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"

	"jig/engine/sys/chars"
	"jig/engine/sys/proc"
	"jig/engine/sys/socket"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/models"
)

// The requests that a keeper answers, with a problem or "". One from before
// there was sleep hangs up, and so its agent stays awake.
const (
	sleepRequest = "sleep" // a sleepOrder follows
	wakeRequest  = "wake"
)

// sleepOrder is void if the agent has made more than Reports reports.
type sleepOrder struct {
	Why     string
	Reports int
}

// order is a request on its way to the keeper's main goroutine. It asks for a wake if sleep is nil.
type order struct {
	sleep  *sleepOrder
	answer chan error
}

const (
	// keeperPatience is longer than an agent takes to stop, and then to be launched again.
	keeperPatience = proc.DefaultTimeout + 30*time.Second
	// blankTerminal also clears the screen. A sender would otherwise take the old input line for the new one.
	blankTerminal = mux.PlainModes + "\x1b]2;\a\x1b[H\x1b[2J"
	asleepBanner  = "This agent is asleep, to save memory.\r\nPress Enter to wake it.\r\n"
)

// askKeeper sends a request with its details, if any, and returns the keeper's answer.
func (f Folder) askKeeper(ctx context.Context, request string, details any) error {
	path, err := f.socket(stopSocket)
	if err != nil {
		return err
	}
	conn, err := socket.Dial(ctx, path)
	if err != nil {
		return fmt.Errorf("its keeper cannot be reached; run `jig kill` and `jig resume`: %w", err)
	}
	defer conn.CloseWith(ctx)()
	_ = conn.SetDeadline(time.Now().Add(keeperPatience))
	var problem string
	if errors.Join(conn.Send(request), conn.Send(details), conn.Receive(&problem)) != nil {
		return errors.New("its keeper did not answer")
	}
	if problem != "" {
		return errors.New(problem)
	}
	return nil
}

// serve takes one request.
func (k *keeper) serve(conn *socket.Conn) {
	_ = conn.SetDeadline(time.Now().Add(keeperPatience))
	var request string
	o := order{answer: make(chan error, 1)}
	switch err := conn.Receive(&request); {
	case err != nil:
	case request == stopRequest:
		k.stop()
	case (request == sleepRequest || request == wakeRequest) && conn.Receive(&o.sleep) == nil:
		select {
		case k.orders <- o:
			_ = conn.Send(problemOf(<-o.answer))
		case <-k.stopping.Done():
		}
	}
}

func problemOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// fallAsleep stops the agent, unless it has something going on.
func (k *keeper) fallAsleep(o sleepOrder) error {
	if k.launch.Wake == nil {
		return errors.New("an older jig started it")
	}
	table, err := proc.ReadTable()
	if err != nil {
		return err
	}
	l, err := load(k.folder.Log())
	if err != nil || l.Reports != o.Reports {
		return errors.New("it has just done something")
	}
	family := table.Below(os.Getpid())
	for _, p := range family {
		if p.Pid == k.agent || k.isServer(p.Pid) || k.isServer(p.Parent) && len(proc.Arguments(p.Parent)) > 2 {
			continue
		}
		if orphan := p.Parent == os.Getpid(); orphan || p.Started.After(l.Sleep.Settled) {
			return fmt.Errorf("it has left process %d running", p.Pid)
		}
	}
	// This comes first, so that what the agent reports on its way out changes nothing.
	if err := k.folder.Append(models.Event{Type: models.EventAsleep, Text: o.Why}); err != nil {
		return err
	}
	// The keeper's own group is not hung up, since it would take that for a closed terminal.
	_ = proc.Signal(k.agent, syscall.SIGHUP)
	for _, p := range family {
		if group, err := unix.Getpgid(p.Pid); err == nil && group == unix.Getpgrp() && p.Pid != k.agent {
			_ = proc.Signal(p.Pid, syscall.SIGHUP)
		}
	}
	k.awaitEnd()
	k.agent = 0
	return nil
}

// isServer matches jig's MCP server. While it is parked it is a shell, which has a child of its own.
func (k *keeper) isServer(pid int) bool {
	argv := proc.Arguments(pid)
	return len(argv) >= 2 && slices.Equal(argv[len(argv)-2:], []string{k.launch.Wake.Argv[0], "mcp"})
}

// sleep returns once the agent runs again, or reports false if the keeper is to stop.
func (k *keeper) sleep() (woken bool) {
	defer k.folder.dropLastScreen()
	for problem := ""; ; {
		_, _ = term.MakeRaw(os.Stdin.Fd())
		fmt.Print(blankTerminal, asleepBanner, problem)
		o := k.awaitWake()
		if k.terminal != nil {
			_ = term.Restore(os.Stdin.Fd(), k.terminal)
		}
		if o == nil {
			return false
		}
		fmt.Print(blankTerminal)
		err := k.wake()
		if err == nil {
			o.answer <- nil
			return true
		}
		problem = chars.Clip(firstLine(err), 300)
		_ = k.folder.Append(models.Event{Type: models.EventWakeFailed, Text: problem})
		o.answer <- err
	}
}

// awaitWake returns the order to wake, which a person gives by pressing Enter, or nil if the keeper is to stop.
func (k *keeper) awaitWake() *order {
	pressed, stopReading := awaitEnter()
	defer stopReading()
	for {
		select {
		case <-k.stopping.Done():
			return nil
		case <-pressed:
			return &order{answer: make(chan error, 1)}
		case o := <-k.orders:
			if o.sleep == nil {
				return &o
			}
			o.answer <- nil
		}
	}
}

// awaitEnter drops the terminal's input until it holds an Enter. Once stop has returned, it reads no more.
func awaitEnter() (pressed <-chan struct{}, stop func()) {
	stopped, stopper, err := os.Pipe()
	if err != nil {
		return nil, func() {}
	}
	enter, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer stopped.Close()
		for keys, other := make([]byte, 256), int(stopped.Fd()); ; {
			// On macOS, poll does not work on a terminal.
			var ready unix.FdSet
			ready.Set(0)
			ready.Set(other)
			if _, err := unix.Select(other+1, &ready, nil, nil, nil); errors.Is(err, unix.EINTR) {
				continue
			} else if err != nil || !ready.IsSet(0) {
				return
			}
			n, _ := unix.Read(0, keys)
			if n <= 0 {
				return
			}
			if bytes.ContainsRune(keys[:n], '\r') {
				close(enter)
				return
			}
		}
	}()
	return enter, func() {
		_ = stopper.Close()
		<-done
	}
}

// wake starts the agent again, in its conversation.
func (k *keeper) wake() error {
	call := k.launch.Wake
	res, err := proc.Run(k.stopping, proc.Cmd{Argv: call.Argv, Dir: "/", Env: call.Env, Stdin: bytes.NewReader(store.Marshal(call.WorkerEnv))})
	if said := strings.TrimSpace(string(res.Stderr)); err != nil && said != "" {
		return errors.New(strings.TrimPrefix(said, "jig: "))
	} else if err != nil {
		return err
	}
	var req launchRequest
	if err := json.Unmarshal(res.Stdout, &req); err != nil {
		return err
	}
	return k.startAgent(req, models.Event{Type: models.EventWoke, Activity: req.Opens})
}
