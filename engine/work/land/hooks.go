package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/work/check"
	"jig/models"
)

// The hooks that can refuse a commit.
const (
	preCommit = "pre-commit"
	commitMsg = "commit-msg"
)

// runCommitMsg gives the hook a file with the message. It makes that in the sandbox, since the folder is the worker's.
const runCommitMsg = `file=$(git rev-parse --git-path COMMIT_EDITMSG) && printf '%s\n' "$1" > "$file" && exec git hook run --ignore-missing commit-msg -- "$file"`

// runHooks asks git's hooks about an entry's commits, which follow parent.
func (r *run) runHooks(ctx context.Context, e *entry, parent string, commits []draft) (*refusal, error) {
	job := hookJob{worker: e.Candidate, parent: parent, commit: commits[len(commits)-1].hash}
	for _, d := range commits {
		job.messages = append(job.messages, d.Message)
	}
	hook, output, err := r.askHooks(ctx, r.Handle, job, r.report)
	if err != nil || hook == "" {
		return nil, err
	}
	refused := &refusal{entry: e, why: "is refused by the " + hook + " hook", output: output}
	// Only a rebase lands the agent's own messages. A host has no such hook, and is not sent its output.
	if e.Host == "" && (hook == preCommit || r.target.Strategy == models.Rebase) {
		refused.mend = "Run {rebase}, mend what the hook reports, and commit."
	}
	return refused, nil
}

// hookJob is a change from parent to commit, and the messages that it would land with.
type hookJob struct {
	worker         models.Candidate
	parent, commit string
	messages       []string
}

// askHooks returns the hook that refuses, if one does, and what it printed. They run
// in the sandbox, on a copy with the change staged, and whatever they edit is thrown away.
func (ld *Lander) askHooks(ctx context.Context, h *git.Handle, job hookJob, report models.Reporter) (refusing, output string, err error) {
	if !ld.hasHooks(ctx, h, job.commit) {
		return "", "", nil
	}
	if _, missing := ld.Workers.Sandbox(ctx); missing != nil {
		report.Tell(models.StepWarning, "git's hooks are not run for %s, since there is no sandbox; `jig doctor` says why.", job.worker.Name)
		return "", "", ctx.Err()
	}
	report.Tell(models.StepBegun, "running git's hooks for %s", job.worker.Name)
	type call struct {
		hook string
		argv []string
	}
	calls := []call{
		{"", []string{"git", "-c", "core.hooksPath=/dev/null", "reset", "--quiet", "--soft", job.parent}},
		{preCommit, []string{"git", "hook", "run", "--ignore-missing", preCommit}},
	}
	for _, message := range job.messages {
		calls = append(calls, call{commitMsg, []string{"/bin/sh", "-c", runCommitMsg, "sh", message}})
	}
	confined := check.Job{
		Repo: h.Repo, Commit: job.commit, Output: lastLines{report},
		Unasked: true, // so never outside the sandbox
	}
	done, err := ld.admit(ctx, h, &confined, job.worker)
	if err != nil {
		return "", "", err
	}
	defer done()
	output, err = ld.Checks.Confined(ctx, confined, func(run check.Run) error {
		for _, c := range calls {
			switch code, err := run(c.argv); {
			case err != nil:
				return err
			case code != 0 && c.hook == "":
				return errors.New("their files could not be prepared")
			case code != 0:
				refusing = c.hook
				return nil
			}
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("git's hooks could not run for %s: %w%s", job.worker.Name, err, strings.TrimSuffix("\n"+ld.redactOutput(h.Repo, output), "\n"))
	}
	return refusing, output, cmp.Or(ctx.Err(), err)
}

// hasHooks reports whether the main checkout has a hook to ask, or else the commit.
func (ld *Lander) hasHooks(ctx context.Context, h *git.Handle, commit string) bool {
	named, folder := h.Settings.Get("core.hookspath"), ld.hookFolder(h)
	if isProgram(filepath.Join(folder, preCommit)) || isProgram(filepath.Join(folder, commitMsg)) {
		return true
	}
	// Newer versions of git also take hooks from their config.
	if slices.ContainsFunc(h.Settings, func(s git.Setting) bool {
		return matches("hook.*.event", s.Key) && (s.Value == preCommit || s.Value == commitMsg)
	}) {
		return true
	}
	if !filepath.IsLocal(named) {
		return false
	}
	found, err := h.Entries(ctx, commit, []string{filepath.Join(named, preCommit), filepath.Join(named, commitMsg)})
	return err != nil || len(found) > 0
}
