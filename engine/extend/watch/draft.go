package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"jig/engine/sys/chars"
	"jig/models"
)

// The defaults, in minutes.
const (
	DefaultTimeout = 60
	DefaultStall   = 30
)

const (
	maxTitle   = 200
	maxSpec    = 16 << 10
	maxMinutes = 30 * 24 * 60
	firstPoll  = 2 * time.Second
)

// Draft checks a request that is made in dir, and returns the watch as it would
// start now. It refuses whatever redact would change, since a watch is stored.
func (ks Kinds) Draft(ctx context.Context, n models.NewWatch, dir string, redact func(string) (string, error)) (w models.Watch, reach Reach, err error) {
	kind := ks.Find(n.Kind)
	if kind == nil {
		var names []string
		for _, k := range ks.Describe() {
			names = append(names, k.Name)
		}
		return w, reach, fmt.Errorf("there is no kind of watch %.40q; use one of %s", n.Kind, strings.Join(names, ", "))
	}
	spec, err := ReadSpec(n.Spec)
	if err = cmp.Or(withinLimits(n), err, spec.fits(kind.Describe())); err != nil {
		return w, reach, err
	}
	for _, text := range append(slices.Collect(maps.Values(spec)), n.Title) {
		if clean, err := redact(text); err != nil || clean != text {
			return w, reach, fmt.Errorf("a watch is stored as plain text, so it cannot hold a secret (%s); use a command that looks the secret up", chars.Clip(clean, 80))
		}
	}
	title, err := kind.Settle(ctx, spec, dir)
	if err != nil {
		return w, reach, err
	}
	now := time.Now().UTC()
	w = models.Watch{
		Kind: n.Kind, Title: chars.Clip(oneLine(cmp.Or(strings.TrimSpace(n.Title), title)), maxTitle), Dir: dir, Status: models.WatchOpen,
		Created: now, Changed: now, Next: now.Add(firstPoll),
		Deadline: now.Add(minutes(cmp.Or(n.TimeoutMinutes, DefaultTimeout))), StallMinutes: cmp.Or(n.StallMinutes, DefaultStall),
	}
	w.Spec, err = json.Marshal(spec)
	return w, kind.Reach(spec), err
}

func withinLimits(n models.NewWatch) error {
	switch {
	case len(n.Spec) > maxSpec:
		return fmt.Errorf("the spec is over %d KiB; put a long command in a script", maxSpec>>10)
	case utf8.RuneCountInString(n.Title) > maxTitle:
		return fmt.Errorf("the title is over %d characters; shorten it", maxTitle)
	case min(n.TimeoutMinutes, n.StallMinutes) < 0 || max(n.TimeoutMinutes, n.StallMinutes) > maxMinutes:
		return fmt.Errorf("the timeout and the stall time must be above zero, and at most 30 days (%d minutes)", maxMinutes)
	}
	return nil
}

func minutes(n float64) time.Duration { return time.Duration(n * float64(time.Minute)) }

// Span writes a duration to the second, without the units that are zero.
func Span(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
