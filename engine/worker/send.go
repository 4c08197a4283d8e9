package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/mux"
	"jig/engine/store"
	"jig/models"
)

const (
	// MaxText is the most bytes in a task or a message. A task is one argument
	// of the agent's, and Linux refuses one of 128 KiB.
	MaxText = 100_000
	// messageStart comes first, because agents run a line that starts with ! or /.
	messageStart = "Message: "
	// pasteSettles is how long agents take to tell a paste's end from an Enter.
	pasteSettles   = 300 * time.Millisecond
	deliveryPolled = 100 * time.Millisecond
)

// Send types a message into a worker and submits it. It never types into an
// agent's dialog or into a line that someone has begun, and never types twice.
func (m *Manager) Send(ctx context.Context, id, text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the message is empty; give some text")
	}
	if len(text) > MaxText {
		return fmt.Errorf("the message is over %d bytes; put it in a file and send its path", MaxText)
	}
	l, x, err := m.running(id)
	if err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, l.Folder.typingLock())
	if err != nil {
		return err
	}
	defer unlock()
	d := delivery{log: l, mux: x}
	if l.Origin.Agent == "" {
		err = d.toProgram(ctx, text)
	} else if d.agent, err = m.agent(l.Origin.Agent); err == nil {
		err = d.toAgent(ctx, text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", l.Origin.Name, err)
	}
	return l.Folder.Append(models.Event{Type: models.EventSent})
}

type delivery struct {
	log   *Log
	mux   mux.Mux
	agent agent.Agent
}

func (d delivery) paste(ctx context.Context, text string) error {
	if err := d.mux.Paste(ctx, d.log.Terminal.Handle, text); err != nil {
		return err
	}
	return pause(ctx, pasteSettles)
}

// toProgram has no screen that it can read, so it goes by hooks, if there are any.
func (d delivery) toProgram(ctx context.Context, text string) error {
	if d.log.activity == models.InDialog {
		return errDialog
	}
	if err := d.paste(ctx, text); err != nil {
		return err
	}
	return d.mux.Enter(ctx, d.log.Terminal.Handle)
}

var errDialog = errors.New("it shows a dialog, which a message could answer by accident; attach and answer that first")

func (d delivery) toAgent(ctx context.Context, text string) error {
	var now agent.Reading
	await(ctx, deliveryPolled, func() bool {
		now = d.look(ctx)
		return now.Activity == models.InDialog || now.Activity != models.Unclear && d.log.reported
	})
	switch {
	case now.Activity == models.InDialog:
		return errDialog
	case now.Activity == models.Unclear || !d.log.reported:
		return errors.New("it is not showing its input line; attach and look")
	case now.Typed:
		return errors.New("its input line holds text that was not submitted; attach, and send or clear that first")
	}
	if err := d.paste(ctx, messageStart+d.agent.Plain(mux.CleanPaste(text))); err != nil {
		return err
	}
	await(ctx, deliveryPolled, func() bool {
		now = d.look(ctx)
		return now.Typed || now.Activity == models.InDialog
	})
	if !now.Typed {
		return errors.New("its screen changed while the message was typed, so Enter was not pressed; attach and look")
	}
	prompts := d.log.Prompts
	if err := d.mux.Enter(ctx, d.log.Terminal.Handle); err != nil {
		return err
	}
	// A busy agent queues the message, and reports it only when its turn comes.
	if !await(ctx, deliveryPolled, func() bool {
		now = d.look(ctx)
		return d.log.Prompts > prompts || now.Activity == models.Busy && !now.Typed
	}) {
		return errors.New("it did not take the message, which may still be in its input line; attach and press Enter")
	}
	return nil
}

// look catches up with the log, and reads the screen.
func (d delivery) look(ctx context.Context) agent.Reading {
	_ = d.log.Refresh()
	screens, _ := d.mux.Screens(ctx, d.log.Terminal.Handle)
	if screen := screens[d.log.Terminal.Handle]; !screen.Dead {
		return d.agent.Read(screen)
	}
	return agent.Reading{}
}
