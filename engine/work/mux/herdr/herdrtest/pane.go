package herdrtest

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"jig/engine/sys/proc"
)

// hangUpGrace is how long the program of a closed pane has before it is killed.
const hangUpGrace = 2 * time.Second

// place is where a pane is. Its ids are made from it.
type place struct {
	workspace   string
	tab, number int
}

func (at place) tabID() string { return fmt.Sprintf("%s:t%d", at.workspace, at.tab) }
func (at place) pane() string  { return fmt.Sprintf("%s:p%d", at.workspace, at.number) }

// pane is guarded by the server's lock.
type pane struct {
	Pane
	place      place
	dir, title string
	screen     *vt.Emulator
	brackets   bool
	back       int
	input      chan string
	closed     chan struct{}
}

func (s *Server) newWorkspace() place {
	s.workspaces++
	return place{fmt.Sprint("w", s.workspaces), 1, 1}
}

func (s *Server) lastNumber(workspace string) (last int) {
	for _, p := range s.panes {
		if p.Workspace == workspace {
			last = max(last, p.place.number)
		}
	}
	return last
}

func (s *Server) find(id string) *pane {
	if i := slices.IndexFunc(s.panes, func(p *pane) bool { return p.ID == id }); i >= 0 {
		return s.panes[i]
	}
	return nil
}

// open runs a command, or else the user's shell.
func (s *Server) open(at place, label, dir string, command []string) (*pane, error) {
	argv := command
	if argv == nil {
		argv = []string{cmp.Or(s.getenv("SHELL"), "/bin/sh")}
	}
	env := append(s.Env(), "TERM=xterm-256color", "COLORTERM=truecolor", "HERDR_ENV=1", "HERDR_BIN_PATH="+s.program(),
		"HERDR_WORKSPACE_ID="+at.workspace, "HERDR_TAB_ID="+at.tabID(), "HERDR_PANE_ID="+at.pane())
	program, master, err := proc.OnPTY(proc.Cmd{Argv: argv, Dir: dir, Env: env}, s.cols, s.rows)
	if err != nil {
		return nil, err
	}
	s.terminals++
	p := &pane{
		Pane: Pane{
			ID: at.pane(), Terminal: fmt.Sprintf("term_%x%x", time.Now().UnixMicro(), s.terminals),
			Workspace: at.workspace, Label: label, Command: command,
		},
		place: at, dir: dir, screen: vt.NewEmulator(s.cols, s.rows), input: make(chan string, 64), closed: make(chan struct{}),
	}
	p.screen.SetCallbacks(vt.Callbacks{
		EnableMode:  func(m ansi.Mode) { p.brackets = p.brackets || m == ansi.ModeBracketedPaste },
		DisableMode: func(m ansi.Mode) { p.brackets = p.brackets && m != ansi.ModeBracketedPaste },
	})
	s.panes = append(s.panes, p)
	go s.draw(p, master)
	go p.write(master)
	s.running.Go(func() { s.keep(p, program, master) })
	return p, nil
}

func (s *Server) draw(p *pane, master *os.File) {
	go func() { // vt blocks on a query until its reply has been read
		_, _ = io.Copy(master, p.screen)
		_, _ = io.Copy(io.Discard, p.screen)
	}()
	defer p.screen.InputPipe().(io.Closer).Close()
	buffer, unfinished := make([]byte, 32<<10), ""
	for {
		n, err := master.Read(buffer)
		if err != nil {
			return
		}
		s.locked(func() { unfinished = p.feed(unfinished + string(buffer[:n])) })
	}
}

// feed draws output, and returns the end of it that must wait for more. Titles
// are kept from vt, which takes a byte inside "✳" for the end of one.
func (p *pane) feed(output string) (unfinished string) {
	defer func() { _ = recover() }() // vt panics on some sequences
	for {
		text, command, found := strings.Cut(output, "\x1b]")
		if !found {
			text = strings.TrimSuffix(text, "\x1b")
		}
		_, _ = p.screen.WriteString(text)
		end := strings.IndexAny(command, "\a\x1b")
		if end < 0 {
			return output[len(text):]
		}
		if kind, title, _ := strings.Cut(command[:end], ";"); kind == "0" || kind == "2" {
			p.title = title
		}
		output = command[end:] // a bell or a string terminator draws nothing
	}
}

func (p *pane) write(master *os.File) {
	for {
		select {
		case text := <-p.input:
			_, _ = master.WriteString(text)
		case <-p.closed:
			return
		}
	}
}

// keep ends the program with its pane, and the pane with its program.
func (s *Server) keep(p *pane, program *proc.Process, master *os.File) {
	defer master.Close()
	ended := make(chan struct{})
	go func() {
		program.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		s.locked(func() { s.close(p) })
		return
	case <-p.closed:
	}
	_ = proc.SignalGroup(program.Pid(), syscall.SIGHUP)
	force := time.AfterFunc(hangUpGrace, func() { _ = proc.SignalGroup(program.Pid(), syscall.SIGKILL) })
	<-ended
	force.Stop()
}

// close removes a pane. Tabs and workspaces exist only through their panes.
func (s *Server) close(p *pane) {
	if i := slices.Index(s.panes, p); i >= 0 {
		s.panes = slices.Delete(s.panes, i, i+1)
		close(p.closed)
	}
}

// rows returns count rows that end back rows above the bottom.
func (p *pane) rows(count, back int) []string {
	var rows []string
	history := p.screen.Scrollback().Lines()
	for _, line := range history[max(0, len(history)-count-back):] {
		rows = append(rows, line.Render())
	}
	rows = append(rows, strings.Split(p.screen.Render(), "\n")...)
	rows = rows[:max(0, len(rows)-back)]
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	return rows[max(0, len(rows)-count):]
}
