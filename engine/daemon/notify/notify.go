// Package notify tells a person of an event outside the app: in a log, on the
// desktop, through their own program and through a webhook.
package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/config"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	defaultTimeout = 5 * time.Second
	// maxLog is the size at which the log replaces the one before it.
	maxLog = 1 << 20
	// maxOutput is how much of a program's complaint goes into an error.
	maxOutput = 400
)

// Sender sends notifications. It is safe for concurrent use.
type Sender struct {
	Run proc.Runner
	// File is the log, which gets every notification whatever the targets are.
	File string
	// Stored, if set, holds the webhook's address, and config.Notify only a reference to it.
	Stored Secret

	// Tests set these.
	goos    string
	timeout time.Duration
}

// Send logs notifications of one event, then delivers them to all targets at once
// and waits a few seconds at most. The desktop gets them as one. No failure, not
// even the log's, keeps them from another target. It fills in V and Time where they are unset.
func (s Sender) Send(ctx context.Context, to config.Notify, all ...models.Notification) error {
	s.goos, s.timeout = cmp.Or(s.goos, runtime.GOOS), cmp.Or(s.timeout, defaultTimeout)
	var problems []error
	for i, n := range all {
		all[i].V, all[i].Time = cmp.Or(n.V, 1), cmp.Or(n.Time, time.Now().UTC().Format(time.RFC3339))
		if err := s.log(ctx, all[i]); err != nil {
			problems = append(problems, fmt.Errorf("log the notification: %w", err))
		}
	}
	if to.Events != nil && !slices.Contains(to.Events, all[0].Event) {
		return errors.Join(problems...)
	}
	var wg sync.WaitGroup
	var mu sync.Mutex
	deliver := func(key string, send func() error) {
		wg.Go(func() {
			err := failure(to, key, send())
			mu.Lock()
			defer mu.Unlock()
			problems = append(problems, err)
		})
	}
	if to.Desktop {
		deliver("notify.desktop", func() error { return s.desktop(ctx, Summary(all)) })
	}
	for _, n := range all {
		// Turns end too often for a channel that has not asked for them.
		wanted := to.Events != nil || n.Event != models.NotifyTurnDone
		payload, _ := json.Marshal(n)
		if wanted && len(to.Exec) > 0 {
			deliver("notify.exec", func() error { return s.exec(ctx, to.Exec, payload) })
		}
		if wanted && to.Webhook != "" {
			deliver("notify.webhook", func() error { return s.webhook(ctx, to.Webhook, payload) })
		}
	}
	wg.Wait()
	return errors.Join(problems...)
}

// Summary is one notification that stands for several of one event.
func Summary(all []models.Notification) models.Notification {
	if len(all) == 1 {
		return all[0]
	}
	var each []string
	for _, n := range all {
		each = append(each, n.Worker+" "+n.Text)
	}
	return models.Notification{V: all[0].V, Time: all[0].Time, Event: all[0].Event, Worker: fmt.Sprint(len(all), " workers"), Text: strings.Join(each, "; ")}
}

// failure names the target. Even a program's complaint may quote the webhook.
func failure(to config.Notify, key string, err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if to.Webhook != "" {
		text = strings.ReplaceAll(text, to.Webhook, "[webhook]")
	}
	if text = plain(text, maxOutput); text != err.Error() {
		err = errors.New(text)
	}
	return fmt.Errorf("%s: %w", key, err)
}

func (s Sender) log(ctx context.Context, n models.Notification) error {
	if err := store.MakeDir(filepath.Dir(s.File)); err != nil {
		return err
	}
	var rotated error
	if s.full() {
		rotated = s.rotate(ctx)
	}
	return errors.Join(rotated, store.Append(s.File, n))
}

func (s Sender) full() bool {
	info, err := os.Stat(s.File)
	return err == nil && info.Size() >= maxLog
}

// rotate looks again under a lock: a second rename would put an almost empty
// log in place of the full one.
func (s Sender) rotate(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	unlock, err := store.Lock(ctx, s.File+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if !s.full() {
		return nil
	}
	return os.Rename(s.File, s.File+".1")
}

// exec starts from the home folder, never from a repository that the app was
// opened in, where an agent could supply the script.
func (s Sender) exec(ctx context.Context, argv []string, payload []byte) error {
	home := cmp.Or(os.Getenv("HOME"), "/")
	if argv = slices.Clone(argv); strings.Contains(argv[0], "/") && !filepath.IsAbs(argv[0]) {
		argv[0] = filepath.Join(home, strings.TrimPrefix(argv[0], "~/"))
	}
	_, err := s.Run(ctx, proc.Cmd{
		Argv: argv, Dir: home, Env: proc.BaseEnv(sessionNames()...),
		Stdin: strings.NewReader(string(payload) + "\n"), Timeout: s.timeout, Limit: 64 << 10,
	})
	return err
}
