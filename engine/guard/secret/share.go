package secret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"jig/config"
	"jig/engine/sys/store"
)

// flights holds this process's reads in progress, so that all who want one
// secret at once share one read.
var flights sync.Map

type flight struct {
	done  chan struct{}
	value string
	err   error
}

func (r Resolver) read(ctx context.Context, ref config.Reference) (string, error) {
	b := backends[ref.Backend]
	if !b.prompts {
		return b.read(r, ctx, ref.Name)
	}
	// Two companies may mean different things by one reference.
	key := fmt.Sprintf("%#v %#v", ref, r)
	for {
		mine := &flight{done: make(chan struct{})}
		other, joined := flights.LoadOrStore(key, mine)
		if !joined {
			mine.value, mine.err = r.inTurn(ctx, ref)
			flights.Delete(key)
			close(mine.done)
			return mine.value, mine.err
		}
		f := other.(*flight)
		select {
		case <-f.done:
		case <-ctx.Done():
			return "", ctx.Err()
		}
		// A caller that gave up does not speak for the others.
		if !errors.Is(f.err, context.Canceled) && !errors.Is(f.err, context.DeadlineExceeded) {
			return f.value, f.err
		}
	}
}

// inTurn lets one process at a time into a store. The first prompts; those that
// waited find the store unlocked, or take the person's refusal as theirs too.
func (r Resolver) inTurn(ctx context.Context, ref config.Reference) (string, error) {
	began, limit := time.Now(), cmp.Or(r.timeout, timeout)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	late := Finding{Locked, fmt.Sprintf("%s gave no secret within %s", ref.Backend, limit), "answer its prompt, or unlock it in a terminal, then try again"}

	name := ref.Backend
	if name == config.BackendCmd {
		name += "-" + store.ShortHash(ref.Name, 12)
	}
	turn := filepath.Join(r.Dirs.State, "unlock", name)
	unlock, err := lock(limited, turn+".lock")
	if err != nil && limited.Err() != nil {
		return "", cmp.Or[error](ctx.Err(), late)
	}
	if err != nil {
		return "", fmt.Errorf("cannot wait for a turn at the secret store: %w; make jig's state folder writable", err)
	}
	defer unlock()
	var last refusal
	if store.ReadJSON(turn+".json", 1, &last) == nil && last.Time.After(began) && !last.Time.After(time.Now()) {
		return "", last.Finding
	}

	value, err := backends[ref.Backend].read(r, limited, ref.Name)
	if err != nil && limited.Err() != nil {
		err = cmp.Or[error](ctx.Err(), late)
	}
	if f, ok := errors.AsType[Finding](err); ok && f.State == Locked {
		_ = store.WriteJSON(turn+".json", refusal{1, time.Now(), f}) // without it, the others only ask again
	}
	return value, err
}

// refusal is the last time that a store stayed locked.
type refusal struct {
	V       int       `json:"v"`
	Time    time.Time `json:"time"`
	Finding Finding   `json:"finding"`
}

func lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := store.MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return store.Lock(ctx, path)
}
