package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/ipc"
	"jig/models"
)

// Watch calls show with each new snapshot until ctx ends. It hosts the engine
// if nobody does, is the host's client otherwise, and takes over when that goes.
func (e *Engine) Watch(ctx context.Context, show func(models.Snapshot)) error {
	defer e.sitAt(nil)
	for ctx.Err() == nil {
		seat, err := ipc.Listen(e.dirs)
		if err == nil {
			h := e.newHost()
			e.sitAt(h)
			go func() { _ = h.Watch(ctx, show) }()
			h.run(ctx, seat, h.supervisor.Run)
			break
		}
		if !errors.Is(err, ipc.ErrRunning) {
			return err
		}
		e.sitAt(e.client())
		if err := e.client().Watch(ctx, show); !errors.Is(err, ipc.ErrNoDaemon) {
			return err
		}
		time.Sleep(20 * time.Millisecond) // the seat is changing hands
	}
	return ctx.Err()
}

func (e *Engine) client() ipc.Client { return ipc.Client{Dirs: e.dirs, Admit: e.notWorkers} }

func (e *Engine) sitAt(desk desk) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.desk = desk
}

func (e *Engine) currentDesk() desk {
	e.mu.Lock()
	defer e.mu.Unlock()
	return cmp.Or[desk](e.desk, e.client())
}

// Preview says what a waiting request would do.
func (e *Engine) Preview(ctx context.Context, request string) (models.Preview, error) {
	return e.currentDesk().Preview(ctx, request)
}

// Answer settles a request. No command calls it: only a key in the app does.
func (e *Engine) Answer(ctx context.Context, answer models.Answer) error {
	desk := e.currentDesk()
	if h, hosting := desk.(*host); hosting { // no socket stands between to ask this
		if err := h.CheckPerson(os.Getpid()); err != nil {
			return err
		}
	}
	return desk.Answer(ctx, answer)
}

// RuleText returns what an "allow always" would write, and where.
func (e *Engine) RuleText(rules []models.Rule) (text, file string) {
	texts := make([]string, len(rules))
	for i, rule := range rules {
		texts[i] = strings.TrimSpace(config.FormatRule(rule))
	}
	return strings.Join(texts, "\n\n"), filepath.Join(e.dirs.Config, config.AlwaysFile)
}

type desk interface {
	Preview(ctx context.Context, request string) (models.Preview, error)
	Answer(ctx context.Context, answer models.Answer) error
}
