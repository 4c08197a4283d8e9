package command

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"jig/engine/guard/gate"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/work"
	"jig/engine/work/check"
	"jig/engine/work/worker"
)

// Check runs one program of a check, and returns its exit code. Nobody is asked
// anything on its behalf, and it is lent no credentials.
func (r Runner) Check(ctx context.Context, p check.Program) (code int, err error) {
	spec, err := r.checkSpec(p)
	if err != nil {
		return 0, err
	}
	from, pipe, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer from.Close()
	r.Cwd, p.Keeper = p.Job.Repo.Checkout, proc.Yielding(p.Keeper)
	f := &filter{from: from, to: p.Output}
	out := &output{Streams: proc.Streams{In: p.Lifeline, Out: pipe, Err: pipe}, filters: []*filter{f}}
	out.running.Go(func() { f.pump(r.Cleaner()) })
	if p.Unconfined {
		defer out.finish()
		process, err := proc.Attach(proc.Cmd{Argv: slices.Concat(p.Keeper, p.Argv), Dir: p.Dir, Env: spec.Environ(p.Env)}, out.Streams)
		if err != nil {
			return 0, err
		}
		return process.Wait(), nil
	}
	outcome, err := sandbox.Run(ctx, spec, sandbox.Command{
		Argv: p.Argv, Around: p.Keeper, Dir: p.Dir, Env: p.Env, Stdin: out.In, Stdout: pipe, Stderr: pipe, Signals: make(chan os.Signal),
	})
	tail := out.finish()
	if err != nil {
		return 0, fmt.Errorf("the sandbox did not start: %w\n%s", err, strings.TrimSpace(tail))
	}
	if note, _ := spec.Explain(tail); outcome.Code != 0 {
		outcome.Notes = append(outcome.Notes, note)
	}
	for _, note := range outcome.Notes {
		if note, bad := r.Cleaner().Text(note); bad == nil && note != "" {
			fmt.Fprintln(p.Output, "[jig]", note)
		}
	}
	return outcome.Code, nil
}

// checkSpec allows no more than the repository's policy does, nor than that of any worker whose work is checked.
func (r Runner) checkSpec(p check.Program) (sandbox.Spec, error) {
	repo := p.Job.Repo
	spec := sandbox.Spec{
		Home: r.Dirs.Home, Temp: os.TempDir(), Root: p.Dir, Checkout: repo.Checkout, Disposable: true, Sockets: r.Sockets,
		Guarded: append([]string{r.Dirs.Worktrees(), repo.GitDir}, p.Job.Worktrees...), Repositories: r.Dirs.Checkouts(), Self: r.Self, Scratch: r.Dirs.Sandbox(),
	}
	places := []work.Place{{Checkout: repo.Checkout}}
	for _, w := range worker.Origins(r.Dirs) {
		if !fspath.Within(w.Worktree, r.Dirs.Worktrees()) {
			spec.Guarded = append(spec.Guarded, w.Worktree)
		}
		if slices.ContainsFunc(p.Job.Worktrees, func(root string) bool { return fspath.Same(root, w.Worktree) }) {
			places = append(places, work.Place{Checkout: repo.Checkout, Root: w.Worktree, Worker: worker.FolderOf(r.Dirs, w.ID)})
		}
	}
	for _, file := range p.Job.Started {
		places = append(places, work.Place{Checkout: repo.Checkout, Started: file})
	}
	for i, place := range places {
		cfg, rules := r.Policy.At(place)
		if cfg.Policy.Broken != nil {
			return spec, fmt.Errorf("the policy is broken, so nothing may run: %s", cfg.Policy.Broken)
		}
		limits := rules.Confinement(gate.Place{Root: p.Dir, Checkout: repo.Checkout}, nil)
		if i == 0 {
			spec.Config, spec.Writable = cfg.Sandbox, limits.Opened
		} else {
			spec.Config.Tighten(cfg.Sandbox)
			spec.Writable = slices.DeleteFunc(spec.Writable, func(dir string) bool { return !slices.Contains(limits.Opened, dir) })
		}
		spec.Secret, spec.Guarded = union(spec.Secret, limits.Secret), union(spec.Guarded, limits.Guarded)
		spec.GuardedNames = union(spec.GuardedNames, limits.GuardedNames)
	}
	return spec, nil
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
