package herdrtest

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// command is the herdr program. It lends its terminal to the server and waits
// for an exit code. A signal leaves that terminal in a mess, which is the worst
// that the real one could do.
const command = `#!/bin/sh
case "$#:$1 $2:$4" in
"3:terminal attach:" | "4:terminal attach:--takeover") ;;
*) echo "usage: herdr terminal attach <terminal_id> [--takeover]" >&2; exit 2 ;;
esac
dir=${HERDR_SOCKET_PATH%/*}
[ -p "$dir/viewers" ] || { echo "no server" >&2; exit 1; }
saved=$(stty -g) && mkfifo "$dir/exit.$$" || exit 1
exec 3<>"$dir/exit.$$"
stty raw -echo
printf '\033[?1049h\033[?1000h\033[?1006h\033[?2004h\033[?25l'
echo "$3 $(tty) $$" >"$dir/viewers"
read -r code <&3
printf '\033[?1049l\033[?1000l\033[?1006l\033[?2004l\033[?25h'
stty "$saved"
exit "$code"
`

const detachKeys = "\x02q"

func (s *Server) program() string { return filepath.Join(s.dir, "bin/herdr") }

func (s *Server) serveViewers() (stop func()) {
	program, path := s.program(), filepath.Join(s.dir, "viewers")
	// Another process writes the program: one that we had open for writing could
	// be inherited by a parallel fork, and would then be too busy to run.
	testkit.Write(s.t, program+".txt", command)
	_, err := proc.Run(s.t.Context(), proc.Cmd{Argv: []string{"install", "-m", "700", program + ".txt", program}})
	testkit.Must(s.t, err)
	testkit.Must(s.t, syscall.Mkfifo(path, 0o600))
	viewers, err := os.OpenFile(path, os.O_RDWR, 0)
	testkit.Must(s.t, err)
	s.running.Go(func() {
		defer viewers.Close()
		for lines := bufio.NewScanner(viewers); lines.Scan() && lines.Text() != ""; {
			var terminal, tty string
			var pid int
			if _, err := fmt.Sscan(lines.Text(), &terminal, &tty, &pid); err != nil {
				s.t.Errorf("herdr was attached without a terminal: %s", lines.Text())
				continue
			}
			s.running.Go(func() {
				code := s.relay(terminal, tty, pid)
				if exit, err := os.OpenFile(filepath.Join(s.dir, "exit."+strconv.Itoa(pid)), os.O_RDWR, 0); err == nil {
					_, _ = fmt.Fprintln(exit, code)
					_ = exit.Close()
				}
			})
		}
	})
	return func() { _, _ = viewers.WriteString("\n") }
}

// relay shows a terminal to a viewer until they detach, and returns the exit code.
func (s *Server) relay(terminal, tty string, pid int) int {
	var p *pane
	s.locked(func() {
		for _, one := range s.panes {
			if one.Terminal == terminal && s.faults["terminal attach"] == Healthy {
				p = one
			}
		}
	})
	fd, err := syscall.Open(tty, syscall.O_RDWR|syscall.O_NOCTTY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return 1
	}
	defer syscall.Close(fd)
	if p == nil {
		return 1
	}
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	var shown, now, held string
	for buffer := make([]byte, 4096); proc.Alive(pid); {
		s.locked(func() { now = strings.TrimRight(strings.Join(p.rows(p.screen.Height(), 0), "\r\n"), "\r\n") })
		if now != shown {
			_, _ = syscall.Write(fd, []byte("\x1b[H\x1b[2J"+now))
			shown = now
		}
		if n, _ := syscall.Read(fd, buffer); n > 0 {
			typed, _, detached := strings.Cut(held+string(buffer[:n]), detachKeys)
			whole := strings.TrimSuffix(typed, detachKeys[:1])
			held = typed[len(whole):]
			select {
			case p.input <- whole:
			case <-p.closed:
			}
			if detached {
				return 0
			}
		}
		select {
		case <-p.closed:
			return 1
		case <-tick.C:
		}
	}
	return 1
}
