package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"jig/config"
	"jig/engine/approval"
	"jig/engine/ipc"
	"jig/engine/proc"
	"jig/models"
)

// Watch calls show with each new snapshot until ctx ends. It hosts the engine
// if nobody does, is the host's client otherwise, and takes over when that goes.
func (e *Engine) Watch(ctx context.Context, show func(models.Snapshot)) error {
	defer e.sitAt(nil)
	for ctx.Err() == nil {
		seat, err := ipc.Take(e.dirs)
		if err == nil {
			h := e.newHost()
			e.sitAt(h)
			go func() { _ = h.Watch(ctx, show) }()
			h.run(ctx, seat, h.supervisor.Run)
			break
		}
		if !errors.Is(err, ipc.ErrTaken) {
			return err
		}
		e.sitAt(e.client())
		if err := e.client().Watch(ctx, show); !errors.Is(err, ipc.ErrNoHost) {
			return err
		}
		time.Sleep(20 * time.Millisecond) // the seat is changing hands
	}
	return ctx.Err()
}

func (e *Engine) client() ipc.Client { return ipc.Client{Dirs: e.dirs, Admit: e.notWorkers} }

func (e *Engine) sitAt(desk ipc.Desk) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.desk = desk
}

func (e *Engine) currentDesk() ipc.Desk {
	e.mu.Lock()
	defer e.mu.Unlock()
	return cmp.Or[ipc.Desk](e.desk, e.client())
}

// Preview says what a waiting request would do.
func (e *Engine) Preview(ctx context.Context, request string) (models.Preview, error) {
	return e.currentDesk().Preview(ctx, request)
}

// Answer settles a request. No command calls it: only a key in the app does.
func (e *Engine) Answer(ctx context.Context, answer models.Answer) error {
	desk := e.currentDesk()
	if h, hosting := desk.(*host); hosting { // no socket stands between to ask this
		if err := h.Admit(os.Getpid()); err != nil {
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

// Browse serves a page on loopback until ctx ends, and opens it in the browser.
func (e *Engine) Browse(ctx context.Context, page string) (string, error) {
	url, err := approval.ServePage(ctx, page)
	if err != nil {
		return "", err
	}
	return url, e.Visit(url)
}

// Visit opens a web address in the user's browser.
func (e *Engine) Visit(url string) error {
	// It may come from a service, and an opener would also run a file or take a flag.
	if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
		return fmt.Errorf("%q is not a web address", url)
	}
	opener := map[bool]string{true: "open", false: "xdg-open"}[runtime.GOOS == "darwin"]
	browser, err := proc.Detach(proc.Cmd{Argv: []string{cmp.Or(os.Getenv("BROWSER"), opener), url}, Env: os.Environ()})
	if err == nil {
		// An opener fails at once or not at all; a browser may run for hours.
		code := make(chan int, 1)
		go func() { code <- browser.Wait() }()
		select {
		case c := <-code:
			if c != 0 {
				err = fmt.Errorf("exit code %d", c)
			}
		case <-time.After(500 * time.Millisecond):
		}
	}
	if err != nil {
		return fmt.Errorf("no browser opened (%w); set BROWSER, or go to %s", err, url)
	}
	return nil
}
