package mux_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"strconv"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/term"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
	"jig/engine/work/mux/herdr"
	"jig/engine/work/mux/pty"
	"jig/engine/work/mux/tmux"
)

// TestMain lets the test binary play every other process in these tests.
func TestMain(m *testing.M) {
	roles := map[string]func([]string) error{
		"holder": pty.Serve, "probe": playProbe, "attacher": playAttacher, "starter": playStarter,
	}
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		testkit.Main(m)
	}
	if err := roles[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func self(args ...string) []string {
	path, _ := os.Executable()
	return append([]string{path}, args...)
}

func backEnd(name, dir string) mux.Mux {
	switch name {
	case "tmux":
		return tmux.New()
	case "herdr":
		return herdr.New()
	}
	return pty.New(dir, self("holder"))
}

// playProbe stands in for an agent. It prints what is written to the pipe
// "output", and records its input, its size and a hang-up in its folder.
func playProbe([]string) error {
	if _, err := term.MakeRaw(0); err != nil {
		return err
	}
	input, err := os.Create("input")
	if err != nil {
		return err
	}
	output, err := os.OpenFile("output", os.O_RDWR, 0)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGHUP, syscall.SIGTERM)
	go func() { _, _ = io.Copy(input, struct{ io.Reader }{os.Stdin}) }()
	go func() { _, _ = io.Copy(os.Stdout, struct{ io.Reader }{output}) }()
	_ = store.WriteFile("pids", fmt.Append(nil, os.Getpid(), os.Getppid()))
	for {
		cols, rows, _ := term.GetSize(0)
		_ = store.WriteFile("size", fmt.Appendf(nil, "%dx%d", cols, rows))
		if s := <-signals; s != syscall.SIGWINCH {
			return store.WriteFile("signal", []byte(s.String()))
		}
	}
}

// playAttacher attaches as the app does, then takes the terminal back and
// reads one line from it. SIGUSR1 cancels the attachment.
func playAttacher(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGUSR1)
	defer stop()
	before, _ := term.GetState(0)
	err := backEnd(args[0], args[1]).Attach(ctx, args[2], os.Stdin, os.Stdout)
	after, _ := term.GetState(0)
	fmt.Printf("returned restored=%v failed=%v\n%v\n", reflect.DeepEqual(before, after), err != nil, err)
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		fmt.Println("then read " + strconv.Quote(lines.Text()))
	}
	return nil
}

// playStarter starts a probe, and is then killed with its whole process group.
func playStarter(args []string) error {
	handle, err := backEnd(args[0], args[1]).Start(context.Background(), mux.Spec{ID: "w", Dir: args[2], Argv: self("probe")})
	if err != nil {
		return err
	}
	fmt.Print(handle)
	return proc.SignalGroup(os.Getpid(), syscall.SIGKILL)
}
