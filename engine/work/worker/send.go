package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/engine/work/nudge"
	"jig/models"
)

const (
	// MaxText is the most bytes in a task or a message. A task is one argument
	// of the agent's, and Linux refuses one of 128 KiB.
	MaxText = 100_000
	// messageStart comes first, because agents run a line that starts with ! or /.
	messageStart = "Message: "
	// OwnStart begins what jig itself says, which must never pass for a person's words.
	OwnStart = messageStart + "[from jig] "
	// pasteSettles is how long agents take to tell a paste's end from an Enter.
	pasteSettles   = 300 * time.Millisecond
	deliveryPolled = 100 * time.Millisecond
	// dialogLooks is how often a dialog must be seen before a patient sender
	// gives up: a half-drawn screen can look like one.
	dialogLooks = 8
)

// CheckMessage refuses text that no worker could be sent.
func CheckMessage(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the message is empty; give some text")
	}
	if len(text) > MaxText {
		return fmt.Errorf("the message is over %d bytes; put it in a file and send its path", MaxText)
	}
	return nil
}

// Send types a message into a worker and submits it. It never types into an
// agent's dialog or into a line that someone has begun, and never types twice.
// It wakes an agent that is asleep, and posts the message if that fails.
func (m *Manager) Send(ctx context.Context, id, text string) error {
	if err := CheckMessage(text); err != nil {
		return err
	}
	kept := keptLetter(text)
	return m.deliver(ctx, id, delivery{start: messageStart, patient: true, kept: &kept, done: models.Event{Type: models.EventSent}, ready: func(l *Log) error {
		l.Folder.Withdraw(kept.Key)
		return nil
	}}, text)
}

// Nudge is Send for the daemon. It returns ErrNotNow, having typed nothing, when
// typing is not safe. It logs the attempt first, so a crash cannot repeat it.
func (m *Manager) Nudge(ctx context.Context, id string, due nudge.Due) error {
	return m.deliver(ctx, id, delivery{
		start:   OwnStart,
		attempt: &models.Event{Type: models.EventNudging, Nudge: due.Type, Comments: due.Comments},
		done:    models.Event{Type: models.EventNudged, Nudge: due.Type},
	}, due.Text)
}

// ErrNotNow is wrapped by the error for a message that was not typed.
var ErrNotNow = errors.New("nothing was typed")

type delivery struct {
	start string
	// patient waits for an agent that is still starting.
	patient bool
	// ready, if set, is called just before typing, and can refuse.
	ready   func(*Log) error
	attempt *models.Event
	done    models.Event
	// kept, if set, is posted when an agent that had to be roused cannot be typed into.
	kept   *Letter
	roused bool

	log   *Log
	mux   mux.Mux
	agent agent.Agent
}

func (m *Manager) deliver(ctx context.Context, id string, d delivery, text string) (err error) {
	if d.log, d.mux, err = m.running(id); err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, d.log.Folder.typingLock())
	if err != nil {
		return err
	}
	defer unlock()
	if d.log.Origin.Agent == "" {
		err = d.toProgram(ctx, text)
	} else if d.agent, err = m.agent(d.log.Origin.Agent); err == nil {
		if err = m.rouse(ctx, &d); err == nil {
			err = d.toAgent(ctx, text)
		}
	}
	if err == nil {
		return d.log.Folder.Append(d.done)
	}
	if d.roused && d.kept != nil && errors.Is(err, ErrNotNow) && ctx.Err() == nil {
		err = d.log.Folder.keep(*d.kept, err)
	}
	if d.attempt != nil && !errors.Is(err, ErrNotNow) {
		_ = d.log.Folder.Append(models.Event{Type: models.EventUnheard, Nudge: d.attempt.Nudge, Text: err.Error()})
	}
	return fmt.Errorf("%s: %w", d.log.Origin.Name, err)
}

// InUse reports whether an agent's screen shows a dialog, or text that someone
// has yet to submit.
func (m *Manager) InUse(ctx context.Context, id string) bool {
	var d delivery
	var err error
	if d.log, d.mux, err = m.running(id); err != nil || d.log.Origin.Agent == "" || d.log.Sleep.Asleep {
		return false
	}
	if d.agent, err = m.agent(d.log.Origin.Agent); err != nil {
		return true
	}
	now := d.look(ctx)
	return now.Typed || now.Activity == models.InDialog
}

func (d delivery) paste(ctx context.Context, text string) error {
	if d.ready != nil {
		if err := d.ready(d.log); err != nil {
			return err
		}
	}
	if d.attempt != nil {
		if err := d.log.Folder.Append(*d.attempt); err != nil {
			return fmt.Errorf("%w: %w", ErrNotNow, err)
		}
	}
	if err := d.mux.Paste(ctx, d.log.Terminal.Handle, text); err != nil {
		return err
	}
	return pause(ctx, pasteSettles)
}

// toProgram has no screen that it can read, so it goes by hooks, if there are any.
func (d delivery) toProgram(ctx context.Context, text string) error {
	if d.log.Activity == models.InDialog {
		return errDialog
	}
	if err := d.paste(ctx, text); err != nil {
		return err
	}
	return d.mux.Enter(ctx, d.log.Terminal.Handle)
}

var errDialog = fmt.Errorf("%w: it shows a dialog, which a message could answer by accident; attach and answer that first", ErrNotNow)

func (d delivery) toAgent(ctx context.Context, text string) error {
	var now agent.Reading
	dialogs := 0
	await(ctx, deliveryPolled, func() bool {
		now = d.look(ctx)
		if now.Activity == models.InDialog {
			dialogs++
			return !d.patient || dialogs >= dialogLooks
		}
		return !d.patient || now.Activity != models.Unclear && d.governed()
	})
	switch {
	case now.Activity == models.InDialog:
		return errDialog
	case now.Activity == models.Unclear || !d.governed():
		return fmt.Errorf("%w: it is not showing its input line; attach and look", ErrNotNow)
	case now.Typed:
		return fmt.Errorf("%w: its input line holds text that was not submitted; attach, and send or clear that first", ErrNotNow)
	}
	// Stopping from here on would leave the text in the agent's input line.
	ctx = context.WithoutCancel(ctx)
	if err := d.paste(ctx, d.start+d.agent.Plain(mux.CleanPaste(text))); err != nil {
		return err
	}
	await(ctx, deliveryPolled, func() bool {
		now = d.look(ctx)
		return now.Typed || now.Activity == models.InDialog
	})
	if !now.Typed {
		return errors.New("its screen changed while the message was typed, so Enter was not pressed; attach and look")
	}
	return d.submit(ctx)
}

func (d delivery) governed() bool { return d.log.Reported || d.agent.Traits().Quiet }

// submit presses Enter, and waits until the agent has taken the message.
func (d delivery) submit(ctx context.Context) error {
	prompts, pressed := d.log.Prompts, time.Now()
	if err := d.mux.Enter(ctx, d.log.Terminal.Handle); err != nil {
		return err
	}
	if !await(ctx, deliveryPolled, func() bool {
		now := d.look(ctx)
		// A busy agent queues the message, and reports it only when its turn comes.
		taken := d.log.Prompts > prompts || now.Activity == models.Busy && !now.Typed
		// An agent that waits opens no dialog, so this Enter can answer nothing.
		if !taken && now.Typed && now.Activity == models.Waiting && d.agent.Traits().MissesEnter && time.Since(pressed) > 2*time.Second {
			_ = d.mux.Enter(ctx, d.log.Terminal.Handle)
			pressed = time.Now()
		}
		return taken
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
