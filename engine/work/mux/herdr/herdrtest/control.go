package herdrtest

import (
	"fmt"
	"slices"
)

// Pane is what a test can see of one pane.
type Pane struct {
	ID, Terminal, Workspace, Label string
	// Command is nil for a shell.
	Command []string
	Focused bool
	// Received is all input that the socket has sent to it.
	Received string
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Panes returns the open panes, oldest first.
func (s *Server) Panes() (panes []Pane) {
	s.locked(func() {
		for _, p := range s.panes {
			seen := p.Pane
			seen.Focused = p == s.focused
			panes = append(panes, seen)
		}
	})
	return panes
}

// Calls returns the method of every request so far.
func (s *Server) Calls() (methods []string) {
	s.locked(func() { methods = slices.Clone(s.calls) })
	return methods
}

// Notices returns the body of every notification so far.
func (s *Server) Notices() (bodies []string) {
	s.locked(func() { bodies = slices.Clone(s.notices) })
	return bodies
}

// Break makes a method go wrong until it is set Healthy again.
// The method "terminal attach" stands for that command, which any fault fails.
func (s *Server) Break(method string, fault Fault) { s.locked(func() { s.faults[method] = fault }) }

// After runs do once, between the next call of a method and its answer.
func (s *Server) After(method string, do func()) { s.locked(func() { s.after[method] = do }) }

// SetSize sets the size of new panes, which is 120 by 40 at first.
func (s *Server) SetSize(cols, rows int) { s.locked(func() { s.cols, s.rows = cols, rows }) }

// SetProtocol sets the protocol number that the server reports.
func (s *Server) SetProtocol(number int) { s.locked(func() { s.protocol = number }) }

// ScrollBack scrolls a pane's view up by some rows, as a person would.
func (s *Server) ScrollBack(id string, rows int) { s.locked(func() { s.find(id).back = rows }) }

// Move moves a pane to a new workspace, which changes its id.
func (s *Server) Move(id string) {
	s.locked(func() {
		p := s.find(id)
		p.place = s.newWorkspace()
		p.ID, p.Workspace = p.place.pane(), p.place.workspace
	})
}

// Split opens a shell beside a pane, as a person would.
func (s *Server) Split(id string) {
	s.locked(func() {
		beside := s.find(id)
		at := beside.place
		at.number = s.lastNumber(at.workspace) + 1
		s.mustOpen(at, beside)
	})
}

// Stop ends the server and its programs, and leaves a socket that refuses.
func (s *Server) Stop() { s.locked(func() { s.stop() }) }

// Restart replaces the server. Like herdr, the new one brings every pane back
// under its old id, as a shell in a new terminal.
func (s *Server) Restart() {
	s.locked(func() {
		for _, old := range s.stop() {
			s.mustOpen(old.place, old)
		}
		s.listen()
	})
}

func (s *Server) stop() (closed []*pane) {
	if s.listener != nil {
		_ = s.listener.Close()
		s.listener = nil
	}
	closed = slices.Clone(s.panes)
	for _, p := range closed {
		s.close(p)
	}
	return closed
}

func (s *Server) mustOpen(at place, like *pane) {
	if _, err := s.open(at, like.Label, like.dir, nil); err != nil {
		s.t.Error(fmt.Errorf("open a shell: %w", err))
	}
}
