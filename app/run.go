package app

import (
	"context"
	"errors"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// framesPerSecond is also how often the renderer wakes for half a second after a message.
const framesPerSecond = 30

// Source feeds the app with snapshots, one at a time, until ctx ends.
type Source func(ctx context.Context, show func(models.Snapshot)) error

// Run shows the app until the person quits or ctx ends. A notice, if given, is
// shown at the start.
func Run(ctx context.Context, engine Engine, source Source, options Options, notice ui.Notice) error {
	ctx, cancel := context.WithCancelCause(ctx)
	model := &quiet{Model: New(ctx, engine, options)}
	program := tea.NewProgram(model, tea.WithFilter(model.filter), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler())
	var feeds sync.WaitGroup
	// The program takes no message while someone is attached to a worker, and
	// the source must go on meanwhile: it may have to become the daemon.
	newest := make(chan models.Snapshot, 1)
	feeds.Go(func() {
		cancel(source(ctx, func(s models.Snapshot) {
			select {
			case <-newest:
			default:
			}
			newest <- s
		}))
	})
	feeds.Go(func() {
		program.Send(notice)
		if options.Later != nil {
			feeds.Go(func() { options.Later(ctx, func(n ui.Notice) { program.Send(n) }) })
		}
		clock := time.NewTicker(time.Second)
		defer clock.Stop()
		for {
			select {
			case s := <-newest:
				program.Send(s)
			case <-clock.C:
				program.Send(ui.Tick{})
			case <-ctx.Done():
				program.Quit()
				return
			}
		}
	})
	_, err := program.Run()
	cancel(err)
	feeds.Wait()
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}
