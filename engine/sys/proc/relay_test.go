package proc

import (
	"strings"
	"testing"
	"time"
)

// slowStart takes longer over its first write than Run waits for a pipe.
type slowStart struct{ taken strings.Builder }

func (s *slowStart) Write(data []byte) (int, error) {
	if s.taken.Len() == 0 {
		time.Sleep(1500 * time.Millisecond)
	}
	return s.taken.Write(data)
}

func TestASlowWriterGetsAllTheOutput(t *testing.T) {
	t.Parallel()
	out := &slowStart{}
	_, err := Run(t.Context(), Cmd{Argv: []string{"sh", "-c", "echo first; sleep 0.1; echo last"}, Env: []string{"PATH=/usr/bin:/bin"}, Stdout: out})
	if got := out.taken.String(); err != nil || got != "first\nlast\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
