package program

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"time"

	"jig/engine/sys/proc"
	"jig/models"
)

const (
	// maxBytes bounds a call's arguments, and its result.
	maxBytes = proc.DefaultLimit
	// stderrKept is how much of the end of stderr an error quotes.
	stderrKept = 4 << 10
)

// Tool is a command that has just been found to be as approved.
type Tool struct {
	name, dir string
	argv, env []string
	timeout   time.Duration
	// In a conversation, more follows the arguments on stdin, and sift takes
	// lines out of what has been printed so far.
	more io.Reader
	sift func(stdout []byte) ([]byte, error)
}

// CheckArgs returns an error unless args is one JSON document, or empty.
func CheckArgs(args []byte) error {
	if len(args) > maxBytes {
		return fmt.Errorf("the arguments are over %d MiB; pass the name of a file instead", maxBytes>>20)
	}
	if len(args) == 0 || json.Valid(args) {
		return nil
	}
	return fmt.Errorf(`the arguments are not JSON (%w); write one document, such as {"number": 7}`, json.Unmarshal(args, new(struct{})))
}

// Call gives the tool args on stdin, and returns what it printed. It fails, with
// the end of stderr, if the tool does, takes too long or prints too much.
func (t Tool) Call(ctx context.Context, args json.RawMessage) (models.ToolResult, error) {
	if err := CheckArgs(args); err != nil {
		return models.ToolResult{}, err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var stdout, stderr []byte
	t.timeout = cmp.Or(t.timeout, proc.DefaultTimeout)
	code, err := t.Stream(running, args, writer(func(p []byte) {
		if len(stdout)+len(p) > maxBytes {
			stop(fmt.Errorf("printed more than %d MiB; print less, or run it as a job", maxBytes>>20))
		} else if stdout = append(stdout, p...); t.sift != nil {
			var err error
			if stdout, err = t.sift(stdout); err != nil {
				stop(err)
			}
		}
	}), writer(func(p []byte) {
		stderr = append(stderr, p...)
		stderr = stderr[:copy(stderr, stderr[max(0, len(stderr)-stderrKept):])]
	}))
	if err == nil && code != 0 {
		err = fmt.Errorf("exited with code %d", code)
	}
	if len(stderr) == stderrKept {
		// The cut may have split a secret, and a part of one cannot be redacted.
		stderr = stderr[max(0, bytes.IndexAny(stderr, " \n")):]
	}
	switch said := strings.TrimSpace(strings.ToValidUTF8(string(stderr), "")); {
	case ctx.Err() != nil:
		return models.ToolResult{}, ctx.Err()
	case err != nil && said != "":
		return models.ToolResult{}, fmt.Errorf("tool %s %w:\n%s", t.name, err, said)
	case err != nil:
		return models.ToolResult{}, fmt.Errorf("tool %s %w", t.name, err)
	}
	return resultOf(stdout), nil
}

func resultOf(stdout []byte) models.ToolResult {
	switch document := bytes.TrimSpace(bytes.TrimPrefix(stdout, []byte("\ufeff"))); {
	case !json.Valid(document):
		return models.ToolResult{Text: string(stdout)}
	case document[0] == '{':
		return models.ToolResult{JSON: document}
	default:
		return models.ToolResult{JSON: slices.Concat([]byte(`{"value":`), document, []byte("}"))}
	}
}

// Stream gives the tool args on stdin, passes on its output as it comes, and
// returns its exit code. Only a declared timeout applies. An error says why the
// tool was ended or did not start, worded to follow the tool's name.
func (t Tool) Stream(ctx context.Context, args json.RawMessage, stdout, stderr io.Writer) (int, error) {
	late := fmt.Errorf("timed out after %s; raise its timeout if it needs longer", t.timeout)
	if t.timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, t.timeout, late)
		defer cancel()
	}
	// One line, so that a shell's `read` takes it whole.
	var stdin bytes.Buffer
	if json.Compact(&stdin, args) != nil {
		stdin.WriteString("{}")
	}
	stdin.WriteByte('\n')
	var in io.Reader = &stdin
	if t.more != nil {
		in = io.MultiReader(in, t.more)
	}
	env := append(proc.Without(t.env, "PWD"), "PWD="+t.dir)
	code, err := proc.Stream(ctx, proc.Cmd{Argv: t.argv, Dir: t.dir, Env: env, Stdin: in, Stdout: stdout}, stderr)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, late):
		return proc.CodeTimeout, late
	case cause != nil:
		return cmp.Or(code, 128+int(syscall.SIGTERM)), cause
	case errors.Is(err, syscall.ENOEXEC):
		return 126, fmt.Errorf("did not start: %s is not a program; begin it with a line such as #!/bin/sh", t.argv[0])
	case errors.Is(err, fs.ErrNotExist):
		return 127, fmt.Errorf("did not start: the working directory, or the interpreter on the #! line of %s, is missing; "+
			"check that line, and that it does not end in CRLF", t.argv[0])
	case err != nil:
		return 126, fmt.Errorf("did not %w", err)
	}
	return code, nil
}

// writer takes all that it is given.
type writer func([]byte)

func (w writer) Write(p []byte) (int, error) {
	w(p)
	return len(p), nil
}
