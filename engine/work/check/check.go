// Package check runs a repository's test command on one exact tree.
//
// The tree is checked out in a scratch folder, which is a repository of its own
// that borrows the real one's objects. So git lists no new worktree, and a check
// can change nothing that lasts. Before each run the folder is brought back to the
// tree, so that nothing which one check left can make another pass.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
	"jig/engine/work/worker"
	"jig/models"
)

// Job names a tree to check.
type Job struct {
	Repo models.Repo
	// Commit is in the repository, or in its checkpoint store.
	Commit string
	// Worktrees are those of the workers whose work is in it. Their policy holds, and they lend their installed packages.
	Worktrees []string
	// Started has a file for each worker on a host whose work is in it, with the policy that it started from. That holds too.
	Started []string
	// Hosts are those whose code is in it. It gets the files of worktree.copy only if all of them may have those.
	Hosts []string
	// Output, if set, receives what the check prints: redacted, and with no escape sequence.
	Output io.Writer
	// Again runs the check even if the tree has a result.
	Again bool
	// Unasked is set if no person asked for the check. It then fails rather than run with no sandbox.
	Unasked bool
	// Begun, if set, is called once it is known that there is no result to reuse.
	Begun func()
}

func (job Job) lenders() []string { return append(slices.Clone(job.Worktrees), job.Repo.Checkout) }

// Result is how a check ended.
type Result struct {
	Passed bool `json:"passed"`
	// Cached is set if an earlier or simultaneous run gave it.
	Cached bool `json:"-"`
	// Code is the exit code. Why says how it failed, as in "exited with 2".
	Code int    `json:"code"`
	Why  string `json:"why,omitempty"`
	// Tail is the redacted end of the output.
	Tail string        `json:"tail"`
	Took time.Duration `json:"took"`
}

// Program is one program to run in a scratch folder.
type Program struct {
	Job  Job
	Argv []string
	Dir  string
	Env  []string
	// Keeper is the command that Argv, or the sandbox around it, is appended to. It reads Lifeline.
	Keeper   []string
	Lifeline *os.File
	// Unconfined is set if the machine has no sandbox.
	Unconfined bool
	// Output receives both of its streams, redacted.
	Output io.Writer
}

// Runner runs checks under one repository's config. Any number of processes may do so at once.
type Runner struct {
	Manager *worker.Manager
	Config  config.Config
	// Limit is how long the check, or a program of Confined, may take.
	Limit time.Duration
	// Confine runs a program in the sandbox. After an error it has not run to its end.
	Confine func(context.Context, Program) (code int, err error)
}

// Tree returns the result of a job's tree, and runs the check if there is none. An error
// means that it did not run to its end, which is neither a pass nor a failure.
func (r Runner) Tree(ctx context.Context, job Job) (Result, error) {
	tree, err := r.treeOf(ctx, job)
	if err != nil {
		return Result{}, err
	}
	results, asked, recipe := ResultsOf(r.Manager.Dirs, job.Repo), time.Now(), Recipe(r.Config)
	if r.withheldFrom(job) != "" {
		recipe += " without copies"
	}
	reusable := func() (Result, bool) {
		kept, found := results.read(tree)
		kept.Cached = true
		return kept.Result, found && kept.Recipe == recipe && results.holds(kept, r.Config) && (!job.Again || kept.Time.After(asked))
	}
	if res, ok := reusable(); ok {
		return res, nil
	}
	if job.Begun != nil {
		job.Begun()
	}
	unlock, err := results.lock(ctx, tree, func() { tell(job.Output, "waiting for a check of the same files that is under way") })
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	if res, ok := reusable(); ok {
		return res, nil
	}
	if job.Again {
		results.doubtFailures()
	}
	out := newOutput(job.Output, results.livePath(tree))
	defer out.close()
	kept, err := r.run(ctx, job, out)
	if err != nil {
		return Result{}, err
	}
	// With its escape sequences gone, a secret that they split is whole again.
	if kept.Tail, err = r.Manager.Redact(job.Repo.Checkout, kept.Tail); err != nil {
		return Result{}, err
	}
	kept.Recipe = recipe
	return kept.Result, results.write(tree, kept, r.Config)
}

func (r Runner) checkpoints(job Job) *checkpoint.Store {
	return checkpoint.Open(r.Manager.Dirs, r.Manager.Git, job.Repo)
}

func (r Runner) treeOf(ctx context.Context, job Job) (tree string, err error) {
	err = r.checkpoints(job).Read(ctx, func(h *git.Handle) (err error) {
		tree, err = h.Resolve(ctx, job.Commit+"^{tree}")
		return err
	})
	if err == nil && tree == "" {
		err = fmt.Errorf("there is no commit %q to check", job.Commit)
	}
	return tree, err
}

// run runs worktree.on_create and the check, each within its own time limit.
func (r Runner) run(ctx context.Context, job Job, out *output) (kept stored, err error) {
	err = r.inScratch(ctx, job, out, func(s *session) error {
		began := time.Now()
		kept.Lent = s.lent
		kept.Result, err = s.setUp(ctx)
		if err == nil && kept.Passed {
			kept.Result, err = s.shell(ctx, config.CheckKey, r.Config.Land.Check, r.Limit)
		}
		kept.Took, kept.Tail = time.Since(began), s.tail(out)
		if host := r.withheldFrom(job); host != "" && !kept.Passed {
			kept.Why += fmt.Sprintf(", and had no files of worktree.copy, since [hosts.%s] lacks copy = true", host)
		}
		return err
	})
	return kept, err
}

// Run runs a program in a scratch folder, within a check's time limit.
type Run func(argv []string) (code int, err error)

// Confined checks a job's commit out and sets it up as for a check. Then use can run programs
// there. It must not start a check meanwhile. tail is the end of all that was printed.
func (r Runner) Confined(ctx context.Context, job Job, use func(Run) error) (tail string, err error) {
	out := newOutput(job.Output, "")
	defer out.close()
	err = r.inScratch(ctx, job, out, func(s *session) error {
		defer func() { tail = s.tail(out) }()
		if res, err := s.setUp(ctx); err != nil {
			return err
		} else if !res.Passed {
			return errors.New("its copy " + res.Why)
		}
		return use(func(argv []string) (int, error) {
			res, err := s.run(ctx, argv, r.Limit)
			if res.Code == proc.CodeTimeout {
				tell(out, "it %s", res.Why)
			}
			return res.Code, err
		})
	})
	return tail, err
}

// session is a scratch folder that is ready for programs.
type session struct {
	Runner
	program Program
	scratch *scratch
	lent    lent
}

func (r Runner) inScratch(ctx context.Context, job Job, out *output, use func(*session) error) error {
	_, missing := r.Manager.Sandbox(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case missing != nil && job.Unasked:
		return fmt.Errorf("there is no sandbox to run it in: %w", missing)
	case missing != nil:
		tell(out, "this runs in no sandbox: %v", missing)
	}
	parent, host := Scratches(r.Manager.Dirs), r.withheldFrom(job)
	if host != "" {
		parent += withoutCopies
		tell(out, "this runs without the files of worktree.copy, since [hosts.%s] lacks copy = true", host)
	}
	s, err := claim(ctx, r.Manager.Dirs, parent, job.Repo, func() { tell(out, "waiting for other checks to end") })
	if err != nil {
		return err
	}
	defer s.release()
	var withheld func(path string) bool
	if host != "" {
		var policy string
		if withheld, policy, err = r.withhold(ctx, job, s); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("the files of worktree.copy could not be hidden: %w", err))
		}
		job.Started = append(slices.Clone(job.Started), policy)
	}
	lent, err := r.fill(ctx, job, s, withheld, out)
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("its files could not be checked out: %w", err))
	}
	env := r.Manager.CheckEnvironment(job.Repo, s.root, s.slot)
	return use(&session{r, Program{Job: job, Dir: s.root, Env: env, Unconfined: missing != nil, Output: out}, s, lent})
}

// tail leaves out the folder's path. It means nothing to a reader, and an agent would try to mend the files there.
func (s *session) tail(out *output) string {
	return strings.ReplaceAll(out.tail(), s.scratch.root+"/", "")
}

func (s *session) setUp(ctx context.Context) (Result, error) {
	if s.Config.Worktree.OnCreate == "" {
		return Result{Passed: true}, nil
	}
	tell(s.program.Output, "running %s", config.OnCreateKey)
	res, err := s.shell(ctx, config.OnCreateKey, s.Config.Worktree.OnCreate, worker.SetUpTimeout)
	if !res.Passed {
		res.Why = "could not be set up: " + config.OnCreateKey + " " + res.Why
	}
	return res, err
}

func (s *session) shell(ctx context.Context, key, line string, limit time.Duration) (Result, error) {
	res, err := s.run(ctx, []string{"/bin/sh", "-c", line}, limit)
	if hint := config.UnseenCharacter(key, line); err == nil && !res.Passed && hint != "" {
		tell(s.program.Output, "%s", hint)
	}
	return res, err
}

// run returns once the program, and all that it started, has ended.
func (s *session) run(ctx context.Context, argv []string, limit time.Duration) (Result, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	p := s.program
	p.Argv = argv
	if err := p.keep(limited, s.Manager.Dirs); err != nil {
		return Result{}, err
	}
	defer p.Lifeline.Close()
	code, err := s.Confine(limited, p)
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case limited.Err() != nil:
		return Result{Code: proc.CodeTimeout, Why: "was stopped after " + git.Plural(int(limit.Minutes()), "minute")}, nil
	case err != nil || code == 0:
		return Result{Passed: err == nil}, err
	}
	return Result{Code: code, Why: fmt.Sprint("exited with ", code)}, nil
}

func repoKey(repo models.Repo) string { return store.ShortHash(cmp.Or(repo.ID, repo.GitDir), 8) }
