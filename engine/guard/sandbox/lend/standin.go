package lend

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"jig/engine/sys/proc"
)

// passVariable tells the stand-ins of a lent program which lease they serve.
const passVariable = "JIG_LEND_PASS"

// The exit codes of a shell that cannot run, or cannot find, a program.
const (
	codeRefused  = 126
	codeNotFound = 127
)

var errDeclined = errors.New("declined")

// StandIn acts as the program that argv names, if jig was started through one
// of a Broker's links. If is comes back false, it has done nothing.
func StandIn(argv []string) (code int, is bool) {
	if len(argv) == 0 || filepath.Base(argv[0]) == "jig" {
		return 0, false
	}
	name, folder := filepath.Base(argv[0]), folderOf(argv[0])
	if folder == "" && accessOf(name) == nil && !isSigner(name) {
		return 0, false
	}
	argv = append([]string{name}, argv[1:]...)
	code, err := callBroker(folder, argv)
	if errors.Is(err, errDeclined) {
		code, err = codeNotFound, execReal(argv)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "jig: %s: %v\n", name, err)
	}
	return code, true
}

// folderOf finds the folder of stand-ins through which a program was started.
func folderOf(program string) string {
	folders := []string{filepath.Dir(program)}
	if !strings.Contains(program, "/") {
		folders = filepath.SplitList(os.Getenv("PATH"))
	}
	for _, folder := range folders {
		if strings.HasSuffix(folder, folderSuffix) && isProgram(filepath.Join(folder, filepath.Base(program))) {
			return folder
		}
	}
	return ""
}

// execReal replaces this process with the real program.
func execReal(argv []string) error {
	self, _ := os.Executable()
	for _, folder := range filepath.SplitList(cmp.Or(os.Getenv("PATH"), "/usr/local/bin:/usr/bin:/bin")) {
		path := filepath.Join(cmp.Or(folder, "."), argv[0])
		if !strings.HasSuffix(folder, folderSuffix) && isProgram(path) && resolve(path) != resolve(self) {
			return syscall.Exec(path, argv, os.Environ())
		}
	}
	return errors.New("command not found")
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// callBroker puts a call to the broker and waits for its end.
func callBroker(folder string, argv []string) (int, error) {
	dir, err := syscall.Getwd()
	if err != nil || folder == "" {
		return 0, errDeclined
	}
	conn, err := Dial(filepath.Dir(folder))
	if err != nil {
		return 0, errDeclined
	}
	defer conn.Close()
	c := call{argv: argv, env: os.Environ(), dir: dir, pass: os.Getenv(passVariable), streams: [3]*os.File{os.Stdin, os.Stdout, os.Stderr}}
	if c, err = signingByStreams(c); err != nil {
		return codeRefused, err
	}
	w := wire{conn}
	if w.send(message{kind: kindRun, call: c}) != nil {
		return 0, errDeclined
	}
	signals := make(chan os.Signal, 4)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		// Catching one that nohup ignores would undo that for the real program.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		for s := range signals {
			_ = w.send(message{kind: kindSignal, number: int(s.(syscall.Signal))})
		}
	}()
	return await(w)
}

// await runs what the broker hands back, until it reports the call's end.
func await(w wire) (int, error) {
	for {
		m, err := w.receive()
		switch {
		case err != nil:
			return codeRefused, errors.New("the command line that had the credentials has ended")
		case m.kind == kindDecline:
			return 0, errDeclined
		case m.kind == kindExit:
			return m.number, nil
		case m.kind == kindRun:
			go func() { _ = w.send(message{kind: kindExit, id: m.id, number: runHere(m.call)}) }()
		}
	}
}

// runHere runs a hook or a filter as if this process were git.
func runHere(c call) int {
	defer c.close()
	streams := proc.Streams{In: c.streams[0], Out: c.streams[1], Err: c.streams[2]}
	p, err := proc.OnStreams(proc.Cmd{Argv: c.argv, Dir: c.dir, Env: append(os.Environ(), c.env...)}, streams)
	if err != nil {
		fmt.Fprintf(c.streams[2], "jig: %v\n", err)
		return codeRefused
	}
	return p.Wait()
}
