package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/engine"
	"jig/views/ui"
)

// startNotices returns the checks that run beside the app when it opens. They
// add their failures to the first notice, and none of it reaches a worker.
func startNotices(ctx context.Context, e *engine.Engine, first ui.Notice) func(context.Context, func(ui.Notice)) {
	unlock := func(ctx context.Context) []string {
		if err := e.Admin.UnlockSecrets(ctx); err != nil {
			return []string{"The password store was not unlocked: " + err.Error()}
		}
		return nil
	}
	// With GPG_TTY set, gpg may ask on this terminal, where the app would read the passphrase as keys.
	if os.Getenv("GPG_TTY") != "" {
		lines := unlock(ctx)
		unlock = func(context.Context) []string { return lines }
	}
	startChecks := func(ctx context.Context) (lines []string) {
		for _, f := range e.Admin.StartChecks(ctx) {
			lines = append(lines, fmt.Sprintf("%s: %s; %s", f.Subject, f.Detail, f.Fix))
		}
		return lines
	}
	doctor := func(ctx context.Context) (lines []string) {
		select {
		case <-time.After(300 * time.Millisecond): // the first frames have the processor to themselves
		case <-ctx.Done():
			return nil
		}
		failures := e.Admin.FirstFailures(ctx)
		if len(failures) > 0 {
			lines = []string{"`jig doctor` finds " + ui.Count(len(failures), "failure") + ":"}
		}
		for _, f := range failures {
			lines = append(lines, fmt.Sprintf("%s: %s; %s", f.Name(), abbreviate(f.Detail), f.Fix))
		}
		return lines
	}
	return func(ctx context.Context, show func(ui.Notice)) {
		var mu sync.Mutex
		var running sync.WaitGroup
		checks := []func(context.Context) []string{startChecks, unlock, doctor}
		// A notice replaces the one before it, and a small window shows only its start.
		told := make([][]string, len(checks))
		for i, check := range checks {
			running.Go(func() {
				lines := check(ctx)
				mu.Lock()
				defer mu.Unlock()
				if told[i] = lines; lines != nil && ctx.Err() == nil {
					show(ui.Notice{Text: strings.TrimSpace(first.Text + "\n" + strings.Join(slices.Concat(told...), "\n")), Bad: true})
				}
			})
		}
		running.Wait()
	}
}
