package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"jig/engine"
	"jig/engine/work"
	"jig/models"
	"jig/views/ui"
)

// target is a worker that a command acts on, or a name that means none.
type target struct {
	models.Worker
	// called is a name by which the person can reach it from here, and shown the one for results.
	called, shown string
	err           error
}

// named finds each worker once, however often it is named.
func named(e *engine.Engine, names []string, reach work.Reach) (targets []target) {
	for _, name := range names {
		w, err := e.Fleet.Workers.Find(name, reach)
		if err != nil || !slices.ContainsFunc(targets, func(t target) bool { return t.ID == w.ID }) {
			targets = append(targets, target{w, name, either(len(names) == 1, w.Name, name), err})
		}
	}
	return targets
}

// selector is a flag that chooses workers in place of names, with the -g that widens it.
type selector struct {
	flag       string
	on, global bool
}

func (s *selector) addTo(cmd *cobra.Command, help string) {
	cmd.Flags().BoolVar(&s.on, s.flag, false, help)
	cmd.Flags().BoolVarP(&s.global, "global", "g", false, "with --"+s.flag+", those of all repositories")
}

func (s *selector) checkGlobal() error {
	if s.global && !s.on {
		return usage("-g goes with --%s; for one worker elsewhere, say REPO/NAME", s.flag)
	}
	return nil
}

// orNames accepts names or the flag, and not both.
func (s *selector) orNames(cmd *cobra.Command, args []string) error {
	switch {
	case !s.on:
		return cmp.Or(s.checkGlobal(), takes(1, -1)(cmd, args))
	case len(args) > 0:
		return usage("give names or --%s, not both", s.flag)
	}
	return nil
}

// targets lists the wanted workers. If there is none, it says so in the words given.
func (s *selector) targets(e *engine.Engine, none string, wanted func(models.Worker) bool) (targets []target) {
	found, elsewhere, err := e.Fleet.Workers.Where(s.global, wanted)
	for i, names := range e.Workers.Names(found, work.ThisRepository) {
		targets = append(targets, target{Worker: found[i], called: names[0], shown: names[0]})
	}
	if err != nil { // a log that cannot be read may be a wanted worker's
		targets = append(targets, target{err: err})
	}
	if len(targets) == 0 {
		say("%s", none)
	}
	if elsewhere > 0 {
		say("-g would include %s in other repositories.", ui.Count(elsewhere, "worker"))
	}
	return targets
}

// actOn acts on some targets at a time. A failure is reported at once, and stops no other.
func actOn(ctx context.Context, targets []target, atOnce int, act func(target) error) error {
	if len(targets) == 1 && targets[0].err != nil {
		return targets[0].err
	}
	if len(targets) == 1 {
		return act(targets[0])
	}
	var failed atomic.Int32
	var jobs errgroup.Group
	jobs.SetLimit(atOnce)
	for _, t := range targets {
		jobs.Go(func() error {
			err := cmp.Or(t.err, ctx.Err())
			if err == nil {
				err = act(t)
			}
			if err != nil {
				failed.Add(1)
				say("jig: %s", ui.FailureOf(t.shown, failure(err)))
			}
			return nil
		})
	}
	_ = jobs.Wait() // no job returns an error
	if n := failed.Load(); n > 0 {
		return fmt.Errorf("%d of %d failed", n, len(targets))
	}
	return nil
}
