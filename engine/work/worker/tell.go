package worker

import (
	"context"
	"fmt"

	"jig/models"
)

// Tell is Send for news that can wait: it returns ErrNotNow unless the agent is
// between turns. It calls begin just before the first key, and stops if that fails.
func (m *Manager) Tell(ctx context.Context, id, text string, begin func() error) error {
	return m.tell(ctx, id, OwnStart, text, begin)
}

func (m *Manager) tell(ctx context.Context, id, start, text string, begin func() error) error {
	if _, _, err := m.running(id); err != nil {
		return fmt.Errorf("%w: %w", ErrNotNow, err)
	}
	return m.deliver(ctx, id, delivery{start: start, done: models.Event{Type: models.EventSent}, ready: func(l *Log) error {
		if l.Activity == models.Busy || len(l.Asks) > 0 || l.Origin.Agent == "" && l.Activity != models.Waiting {
			return fmt.Errorf("%w: it is at work", ErrNotNow)
		}
		return begin()
	}}, text)
}
