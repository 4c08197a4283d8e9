package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// WakeCommand is the hidden jig command that calls PrintLaunch. A keeper outlives
// an upgrade, so its arguments and input never change, and its output only gains fields.
const WakeCommand = "_wake"

const (
	// wakeRetry is how long after a failed wake only a person tries again.
	wakeRetry = time.Minute
	// wakePatience is how long a sender that tries again later waits for a wake.
	wakePatience = 25 * time.Second
)

// PrintLaunch writes the launchRequest that continues a sleeping agent's conversation. It reads
// the worker's environment from in. Only the keeper may ask, since this writes the agent's settings anew.
func (m *Manager) PrintLaunch(ctx context.Context, id string, unconfined bool, in io.Reader, out io.Writer) error {
	l, err := m.Load(id)
	if err != nil {
		return err
	}
	if parent := proc.Arguments(os.Getppid()); !l.Sleep.Asleep || !isKeeper(parent) || Folder(parent[2]).ID() != id {
		return fmt.Errorf("only the keeper of a sleeping agent runs this; `jig resume %s` wakes it", proc.Quote(l.Origin.Name))
	}
	var environ []string
	if err := json.NewDecoder(in).Decode(&environ); err != nil {
		return err
	}
	dir, err := l.Worktree()
	if err != nil {
		return err
	}
	jig, err := m.Jig()
	if err != nil {
		return err
	}
	start, err := m.command(ctx, l, jig, unconfined, environ)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(launchRequest{Argv: start.Argv, Dir: dir, Env: withVariables(environ, start.Env), Opens: start.Opens})
}

// wake has the keeper start a sleeping agent. However many ask at once, it starts one.
func (l *Log) wake(ctx context.Context) error {
	if err := l.Refresh(); err != nil || !l.Sleep.Asleep {
		return err
	}
	if err := l.Folder.askKeeper(ctx, wakeRequest, nil); err != nil {
		return fmt.Errorf("it is asleep, and could not be woken: %w", err)
	}
	return l.Refresh()
}

// rouse returns once an agent that was asleep can be typed into.
func (m *Manager) rouse(ctx context.Context, d *delivery) error {
	l := d.log
	if err := l.Refresh(); err != nil || !l.Sleep.Asleep && (!l.Sleep.Woken || l.Reported) {
		return err
	}
	if !d.patient {
		if time.Since(l.Sleep.Tried) < wakeRetry {
			return fmt.Errorf("%w: it could not be woken: %s", ErrNotNow, l.Sleep.Problem)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, wakePatience)
		defer cancel()
	}
	d.roused = true
	if err := l.wake(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrNotNow, err)
	}
	if err := m.awaitStart(ctx, l.Folder.ID()); err != nil {
		return fmt.Errorf("%w: it was woken, but %w", ErrNotNow, err)
	}
	d.patient = true
	return nil
}

// wakeByName is wake with an error that names the worker.
func (l *Log) wakeByName(ctx context.Context) error {
	if err := l.wake(ctx); err != nil {
		return fmt.Errorf("%s: %w", l.Origin.Name, err)
	}
	return nil
}

// keptLetter holds a message whose sender could not wake the agent. Its key comes
// from its text, so that the agent gets it once however often the person tries.
func keptLetter(text string) Letter {
	return Letter{Key: "kept-" + store.ShortHash(text, 16), Text: text, FromPerson: true}
}

// keep posts a message that a failed wake has held back, and adds that to the error.
func (f Folder) keep(letter Letter, cause error) error {
	if err := f.Post(letter); err != nil {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%w. The message is kept, and the app or the daemon types it once the agent is ready", cause)
}
