package ui

import (
	"io"

	tea "charm.land/bubbletea/v2"
)

// HandOver gives run the real terminal, and then shows its Outcome.
func HandOver(success string, run func() error) tea.Cmd {
	return tea.Exec(handover(run), func(err error) tea.Msg { return Outcome(success, err) })
}

type handover func() error

func (h handover) Run() error        { return h() }
func (handover) SetStdin(io.Reader)  {}
func (handover) SetStdout(io.Writer) {}
func (handover) SetStderr(io.Writer) {}
