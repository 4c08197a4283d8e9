package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/work/mux"
)

// command is one tmux command and its arguments.
type command []string

// String returns c in tmux's own syntax, in which every word stays text.
func (c command) String() string {
	var b strings.Builder
	for _, word := range c {
		b.WriteByte('"')
		for _, char := range []byte(word) {
			switch {
			case char == '"' || char == '\\':
				b.Write([]byte{'\\', char})
			case char < ' ' || char >= '~' || char == '$':
				fmt.Fprintf(&b, `\%03o`, char)
			default:
				b.WriteByte(char)
			}
		}
		b.WriteString(`" `)
	}
	return b.String()
}

func join(commands []command, separator string) string {
	parts := make([]string, len(commands))
	for i, c := range commands {
		parts[i] = c.String()
	}
	return strings.Join(parts, separator)
}

// server is the path of a tmux socket. The empty one is the server that a plain
// tmux command would reach from here.
type server string

// enclosing returns the server that this process runs inside, if any.
func enclosing() server {
	socket, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	return server(socket)
}

func (s server) is(other server) bool { return fspath.Same(string(s), string(other)) }

// client describes a tmux process that gives s the commands. It gets the user's
// whole environment, because it may become their server.
func (s server) client(commands ...command) proc.Cmd {
	argv := []string{"tmux", "-u"}
	if s != "" {
		argv = append(argv, "-S", string(s))
	}
	for i, c := range commands {
		if i > 0 {
			argv = append(argv, ";")
		}
		for _, word := range c {
			if rest, ok := strings.CutSuffix(word, ";"); ok {
				word = rest + `\;`
			}
			argv = append(argv, word)
		}
	}
	return proc.Cmd{Argv: argv, Env: proc.Without(os.Environ(), "JIG_WORKER", "JIG_WORKER_ID"), Limit: 64 << 20}
}

// run returns what the commands print. The first that fails stops the rest. If
// the server is not running, the error is mux.ErrGone.
func (s server) run(ctx context.Context, stdin string, commands ...command) (string, error) {
	c := s.client(commands...)
	c.Stdin = strings.NewReader(stdin)
	res, err := proc.Run(ctx, c)
	var exit *proc.ExitError
	switch {
	case errors.Is(err, proc.ErrNotFound):
		err = fmt.Errorf("%w; %s", err, installHint)
	case errors.As(err, &exit) && saysNoServer(exit.Stderr):
		err = fmt.Errorf("%w (%s)", mux.ErrGone, exit.Stderr)
	case res.Truncated:
		err = errors.New("tmux printed more than jig reads at once")
	}
	return string(res.Stdout), err
}

// script is run for more commands than the 16 KB that tmux takes as arguments.
// One that fails does not stop the rest.
func (s server) script(ctx context.Context, commands ...command) (string, error) {
	return s.run(ctx, join(commands, "\n")+"\n", command{"source-file", "-"})
}

// saysNoServer tells a server that has ended from one that cannot be reached,
// whose agents may well be running.
func saysNoServer(stderr string) bool {
	return strings.HasPrefix(stderr, "no server running") || strings.HasPrefix(stderr, "server exited") ||
		strings.HasPrefix(stderr, "error connecting") && strings.HasSuffix(stderr, "(No such file or directory)")
}

// marked returns the rest of each line that starts with the word mark. The
// user's hooks may print lines of their own.
func marked(out, mark string) []string {
	var found []string
	for line := range strings.SplitSeq(out, "\n") {
		if rest, ok := strings.CutPrefix(line, mark+" "); ok {
			found = append(found, rest)
		}
	}
	return found
}
