package proc

import (
	"fmt"
	"os"
	"strconv"
)

// Tether kills a process group if this process dies before calling release.
// A command that runs in another session then still ends when someone kills
// this process's group.
func Tether(group int) (release func(), err error) {
	if err := checkPid(group); err != nil {
		return nil, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	argv := []string{"/bin/sh", "-c", `read -r _ || kill -s KILL -- "-$0"`, strconv.Itoa(group)}
	watcher, err := Attach(Cmd{Argv: argv, Dir: "/", Env: []string{}}, Streams{In: r})
	if err != nil {
		_ = w.Close()
		return nil, err
	}
	return func() {
		_, _ = fmt.Fprintln(w)
		_ = w.Close()
		go watcher.Wait()
	}, nil
}
